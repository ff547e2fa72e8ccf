import subprocess

import pytest

from codex_review.secrets.environment import credential_names
from tests.secrets.made_up import BASIC, GITHUB, HEX, KEY, WORD

CREDENTIALS = {
    **dict.fromkeys(("DB_PASSWORD", "PGPASSWORD", "MYSQL_PWD", "GITHUB_TOKEN", "npm_config__authToken"), WORD),
    **dict.fromkeys(("STRIPE_KEY", "AWS_ACCESS_KEY_ID", "TF_VAR_db_pass", "SECRET_KEY_BASE", "AZURE_PAT"), WORD),
    **dict.fromkeys(("TF_TOKEN_app_terraform_io", "BW_SESSION", "OPENAI_API_KEY_2", "SSHPASS"), HEX),
    "DATABASE_URL": f"postgres://app:{WORD}@db/app",
    "TEST_DATABASE_URL": "postgres://postgres:postgres@db/app",
    "SENTRY_DSN": f"https://{HEX}@errors.example/1",
    "JAVA_OPTS": f"-Xmx1g -Ddb.password={HEX}",
    "DEPLOY": KEY,
    "GH": GITHUB,
    "BLOB": f"/{HEX}+a",
    **dict.fromkeys(("JWT", "SONAR_LOGIN", "NPM_CONFIG__AUTH"), HEX),
    "OTEL_EXPORTER_OTLP_HEADERS": f"x-team={HEX}",
    "BUNDLE_GEMS__EXAMPLE__COM": "1a2b3c4d:5e6f7a8b",
    "SSH_AUTH_SOCK": "/tmp/agent",
}
ORDINARY = {
    **dict.fromkeys(("PATH", "PWD", "OLDPWD", "SSH_ASKPASS", "XAUTHORITY", "PASSWORD_STORE_DIR"), "/usr/bin/x1"),
    "KEYBOARD_LAYOUT": "de",
    "TOKENIZERS_PARALLELISM": "false",
    "MAX_THINKING_TOKENS": "31999",
    "GIT_AUTHOR_NAME": "Ann",
    "GITHUB_SHA": HEX,
    "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
    "REDIS_URL": "redis://localhost:6379/0",
    "LDFLAGS": f"-L/nix/store/{HEX}-zlib/lib",
    "JAVA_TOOL_OPTIONS": "-XX:G1HeapRegionSize=16M -Dlog4j2.formatMsgNoLookups=true -DQt6Core5Compat=ON",
    "CONDA_DEFAULT_ENV": "py311Torch2Cuda118",
    "USE_AUTH": "true",
}


def test_credentials_are_known_by_name_or_by_value():
    assert credential_names(CREDENTIALS | ORDINARY) == set(CREDENTIALS)


def test_the_user_names_exceptions():
    passed = {"CODEX_PASS_ENV": "DATABASE_URL, github_token"}
    assert credential_names(CREDENTIALS | passed) == set(CREDENTIALS) - {"DATABASE_URL", "GITHUB_TOKEN"}


@pytest.mark.parametrize(
    ("key", "value", "is_kept"),
    [
        ("safe.directory", "/srv/*", True),
        ("http.extraheader", f"AUTHORIZATION: basic {BASIC}", False),
        (f"url.https://{GITHUB}@git.example/.insteadOf", "https://git.example/", False),
    ],
    ids=["ordinary", "header", "address"],
)
def test_git_still_runs_without_a_setting_that_held_a_credential(tmp_path, key, value, is_kept):
    environ = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": value}
    environ |= {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}
    left = {name: environ[name] for name in environ.keys() - credential_names(environ)}
    listed = subprocess.check_output(["git", "config", "--list"], cwd=tmp_path, env=left, text=True)
    assert (value in listed) == is_kept
