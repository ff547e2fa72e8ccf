"""Where programs keep the user's credentials, outside any repository."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from codex_review.secrets.detection import holds_credential
from codex_review.secrets.files import read_start, text_of

_SETTINGS_BYTES = 256 * 1024

_IN_HOME = """
    .ssh .gnupg .aws .azure .kube .oci .gsutil .boto .s3cfg .aliyun .mc .minikube/profiles .docker/config.json
    .dockercfg
    .netrc _netrc .authinfo .git-credentials .git-credential-cache .pgpass .my.cnf .mylogin.cnf .vault-token .pypirc
    .gem/credentials .cargo/credentials .cargo/credentials.toml .composer/auth.json .m2/settings-security.xml
    .ivy2/.credentials .sbt/.credentials .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json
    .databrickscfg .dbt/profiles.yml .snowflake .kaggle .huggingface/token .fly/config.yml .wrangler/config
    .sentryclirc .password-store .pki .env .secrets .gemini/oauth_creds.json .claude.json .claude.json.backup
    .bash_history .zsh_history .python_history .psql_history .mysql_history .node_repl_history .mozilla .thunderbird
    .Trash
"""
_IN_CONFIG = """
    gh hub glab-cli gcloud git/credentials doctl hcloud op rclone sops stripe netlify configstore github-copilot
    containers/auth.json helm/registry composer/auth.json pypoetry/auth.toml google-chrome chromium BraveSoftware
"""
_IN_DATA = "keyrings kwalletd python_keyring uv/credentials gem/credentials com.vercel.cli fish/fish_history Trash"
_IN_CODEX = (
    "auth.json .credentials.json .env secrets config.toml shell_snapshots history.jsonl sessions archived_sessions"
)
_IN_CLAUDE = ".credentials.json .claude.json settings.json backups shell-snapshots history.jsonl projects file-history"
_IN_MAC_LIBRARY = (
    "Keychains",
    "Cookies",
    "Safari",
    "Preferences/netlify",
    "Mail",
    "Messages",
    "Mobile Documents",
    "CloudStorage",
)
_IN_MAC_SUPPORT = ("Google/Chrome", "Firefox", "BraveSoftware", "com.vercel.cli", "pypoetry/auth.toml", "sops", "doctl")
_IN_ROAMING = (
    "GitHub CLI",
    *("gcloud", "gnupg", "rclone", "doctl", "sops", "Mozilla", "postgresql/pgpass.conf", "Composer/auth.json"),
    *("pypoetry/auth.toml", "terraform.rc", "terraform.d/credentials.tfrc.json"),
    *("Microsoft/Credentials", "Microsoft/Protect", "Microsoft/UserSecrets"),
    "Microsoft/Windows/PowerShell/PSReadLine",
)
_IN_LOCAL = ("Microsoft/Credentials", "Microsoft/Vault", "Google/Chrome/User Data", "Microsoft/Edge/User Data")

# Variables that move a place, each with what is secret inside the folder that it names.
_MOVED = {
    **dict.fromkeys(("GNUPGHOME", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR"), ""),
    **dict.fromkeys(("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "NETRC"), ""),
    **dict.fromkeys(("GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "PGPASSFILE", "PASSWORD_STORE_DIR"), ""),
    **dict.fromkeys(("SOPS_AGE_KEY_FILE", "ANSIBLE_VAULT_PASSWORD_FILE", "REGISTRY_AUTH_FILE", "RCLONE_CONFIG"), ""),
    "DOCKER_CONFIG": "config.json",
    "CARGO_HOME": "credentials credentials.toml",
    "COMPOSER_HOME": "auth.json",
    "HF_HOME": "token stored_tokens",
    "XDG_CACHE_HOME": "huggingface/token huggingface/stored_tokens",
    "XDG_CONFIG_HOME": _IN_CONFIG,
    "XDG_DATA_HOME": _IN_DATA,
    "XDG_RUNTIME_DIR": "containers/auth.json",
    "CODEX_HOME": _IN_CODEX,
    "CLAUDE_CONFIG_DIR": _IN_CLAUDE,
}
_DEFAULTS = {
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "CODEX_HOME": ".codex",
    "CLAUDE_CONFIG_DIR": ".claude",
}

# Tools need these, so they are hidden only if they hold a credential.
_SETTINGS = """
    .npmrc .yarnrc .yarnrc.yml .bunfig.toml .condarc .pip/pip.conf .config/pip/pip.conf .config/uv/uv.toml
    .bundle/config .m2/settings.xml .gradle/gradle.properties .nuget/NuGet/NuGet.Config .curlrc .wgetrc .Renviron
    .profile .bashrc .bash_profile .zshrc .zshenv .zprofile .config/fish/config.fish .config/fish/fish_variables
"""
_MOVED_SETTINGS = ("NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "PIP_CONFIG_FILE")


def credential_places(home: Path, environ: Mapping[str, str], platform: str) -> Iterator[Path]:
    """They need not exist."""
    yield from (home / name for name in _IN_HOME.split())
    # A default place keeps its old logins when a variable points elsewhere.
    folders = [(home / default, _MOVED[variable]) for variable, default in _DEFAULTS.items()]
    for variable, names in _MOVED.items():
        values = environ.get(variable, "").split(";" if platform == "win32" else ":")
        folders += [(Path(os.path.expanduser(value)), names) for value in values if value]
    for folder, names in folders:
        yield from (folder / name for name in names.split() or [""])
    if platform == "darwin":
        yield from (home / "Library" / name for name in _IN_MAC_LIBRARY)
        yield from (home / "Library/Application Support" / name for name in _IN_MAC_SUPPORT)
    if platform == "win32":
        yield from (Path(environ.get("APPDATA") or home / "AppData/Roaming", name) for name in _IN_ROAMING)
        yield from (Path(environ.get("LOCALAPPDATA") or home / "AppData/Local", name) for name in _IN_LOCAL)


def settings_with_credentials(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    moved = [Path(environ[variable]) for variable in _MOVED_SETTINGS if environ.get(variable)]
    for file in [*(home / name for name in _SETTINGS.split()), *moved]:
        data = read_start(file, _SETTINGS_BYTES)
        if data and holds_credential(text_of(data), file.name):
            yield file
