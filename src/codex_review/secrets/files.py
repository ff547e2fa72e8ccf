"""Files that are nothing but credentials. They are listed, and never sent or copied."""

import os
import re
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.secrets.detection import credential_spans, holds_credential
from codex_review.secrets.names import Certainty, certainty_of
from codex_review.secrets.records import settings
from codex_review.secrets.syntax import extension, file_name, is_hand_written, word_set
from codex_review.secrets.values import is_credential
from codex_review.text import decode

START_BYTES = 16_384

_KEY_ENDINGS = word_set("pem key p8 p12 pfx pkcs12 ppk jks keystore kdbx keytab ovpn tfstate publishsettings")
_NAMES = word_set("""
    .envrc .flaskenv .dev.vars .netrc _netrc .pypirc .pgpass pgpass.conf .htpasswd .git-credentials .vault-token
    .vault_pass .vault-pass .vault_password .s3cfg .boto .dockercfg .my.cnf .mylogin.cnf .authinfo .secrets .secret
    .passwd-s3fs .smbcredentials .renviron credentials kubeconfig rclone.conf
""")
_PLACES = (".docker/config.json", ".kube/config")
_TEMPLATE_WORDS = word_set("example examples sample template dist defaults schema")
_STAGES = word_set("local dev development test staging prod production secret secrets private")
_NAMED_FOR_SECRETS = ("secret", "credential", "creds")
# Beside the names above, these are files of credentials if they hold one.
_HINTS = (
    *_NAMED_FOR_SECRETS,
    *word_set("""
        token passw apikey api_key api-key accesskey keys. auth.json auth.toml kubeconfig .tfvars .npmrc .yarnrc
        .terraformrc .tfrc cookies key.properties keystore.properties local.settings.json .sentryclirc .databrickscfg
    """),
)
# The path of every suspect file holds one of these.
_MARKS = (*_HINTS, *_NAMES, *(f".{ending}" for ending in _KEY_ENDINGS), ".env", "env.", "id_", ".docker/", ".kube/")
# The usual ones among the names that `has_secret_name` takes, for git's attributes.
SECRET_NAME_GLOBS = (
    ".env",
    ".env.*.local",
    *(f".env.{stage}" for stage in sorted(_STAGES)),
    "*.key",
    "id_*sa",
    ".netrc",
)
_DATA_ENDINGS = word_set("json yaml yml toml ini cfg conf properties txt csv xml")
_TEMPLATE = r"\{\{|\{%|<%"
_PROGRAM = (
    r"(?m)^(?:kind: (?!Secret\b|Config\b)|(?:jobs|steps|services|Resources|openapi|paths|sops|tasks):)"
    r'|^- (?:name|hosts):|"\$(?:schema|ref)"|"(?:scripts|dependencies)":'
)
_ONE_KEY = rb"-----BEGIN [A-Z ]*PRIVATE KEY-----\s+(?:[\w+/=]{40,}\s+)++[\w+/=]*\s*-----END [A-Z ]+-----\s*"
_LOGIN_MARKS = ("client_id", "_token", "private_key", "auths", "AccessKey")
_LOGIN_JSON = (
    r'\{\s*"(?:auths|AccessKey|Credentials)"|\{\s*"(?:installed|web)":\s*\{\s*"client_id"'
    r'|\{[^{}]*"(?:private_key|refresh_token|access_token)":'
)
_SHELL = r"(?m)^[ \t]*(?:if|for|case|source|\.|eval|use|layout|function|PATH_add|dotenv\w*|curl|echo|cd)\s|\$\(|`"


def has_secret_name(path: str) -> bool:
    """The name alone marks it. Only the content can tell about others, such as `secret.yaml`."""
    name = _original_name(path)
    if _is_never_secret(path):
        return False
    if "." in name and extension(name) in _KEY_ENDINGS:
        return True
    if is_template_name(name):
        return False
    if name in _NAMES or name.endswith(".kubeconfig") or _is_dotenv(name):
        return True
    if name.startswith(("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")):
        return "." not in name
    return path.endswith(_PLACES) or "/.envs/" in f"/{path}"


def suspect_paths(folder: str, names: list[str]) -> list[str]:
    """Those of a folder's files that are worth reading in any case. Most folders are done after one quick look."""
    listing = "\n".join([folder, *names]).lower()
    marks = [mark for mark in _MARKS if mark in listing]
    if not marks:
        return []
    paths = (folder + name for name in names)
    return [path for path in paths if any(mark in path.lower() for mark in marks) and _has_suspect_name(path)]


def _has_suspect_name(path: str) -> bool:
    name = file_name(path)
    if any(hint in name for hint in _HINTS) or _is_in_secrets_folder(path):
        return has_secret_name(path) or not (_is_never_secret(path) or is_template_name(name))
    return has_secret_name(path)


def is_secret_file(path: str, start: bytes) -> bool:
    """`path` is relative to the repository, and `start` is the first `START_BYTES` of the file."""
    if _is_never_secret(path) or start.startswith(b"#!"):
        is_whole_key = start.startswith(b"-----BEGIN ") and len(start) < START_BYTES
        return is_whole_key and re.fullmatch(_ONE_KEY, start) is not None
    text = text_of(start)
    if has_secret_name(path):
        return not _belies_its_name(_original_name(path), text)
    if _has_credential_format(text):
        return not re.search(_TEMPLATE, text)
    return _has_suspect_name(path) and _confirms_its_name(path, text)


def is_secret(file: Path) -> bool:
    """Judge a file on disk. One that cannot be read is judged by its name."""
    return is_secret_file("/".join(file.parts[-3:]), read_start(file))


def read_start(file: Path | str, size: int = START_BYTES) -> bytes:
    # Opening a named pipe would wait for ever.
    if not os.path.isfile(file):
        return b""
    try:
        with open(file, "rb") as stream:
            return stream.read(size)
    except OSError:
        return b""


def text_of(data: bytes) -> str:
    """Empty for a binary."""
    try:
        return decode(data, "", "replace")
    except ReviewError:
        return ""


def _original_name(path: str) -> str:
    """Without what editors and people add to a copy."""
    name = file_name(path).strip("#~").removesuffix(" copy")
    if name.endswith((".bak", ".backup", ".old", ".orig", ".save", ".swp")):
        return name.rpartition(".")[0]
    return name


def _is_never_secret(path: str) -> bool:
    return is_hand_written(_original_name(path)) or path.endswith(".codex-review/config.env")


def is_template_name(name: str) -> bool:
    """`.env.example` and `secrets-sample.yaml`, but not `sample-shop.env`."""
    return not _TEMPLATE_WORDS.isdisjoint(name.replace("_", ".").replace("-", ".").split(".")[-2:])


def _is_dotenv(name: str) -> bool:
    if name.endswith(".env") or (name.startswith(".env") and not name[4].isalpha()):
        return True
    stem, _, stage = name.rpartition(".")
    return stage in _STAGES and ".env." in f".{stem}."


def _is_in_secrets_folder(path: str) -> bool:
    return path.lower().rpartition("/")[0].rpartition("/")[2] in ("secrets", ".secrets", "credentials", ".credentials")


def _belies_its_name(name: str, text: str) -> bool:
    if name.endswith((".pem", ".key")):
        return (
            "PRIVATE KEY" not in text
            and re.search(r"BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC|PARAMETERS|CRL)", text) is not None
        )
    if name == ".envrc" or (name.endswith(".env") and name != ".env"):
        return re.search(_SHELL, text) is not None or re.search(_TEMPLATE, text) is not None
    return False


def _has_credential_format(text: str) -> bool:
    """The formats in which programs keep keys and logins, under any name."""
    body = text.lstrip()
    if body.startswith("#"):
        body = re.sub(r"\A(?:#.*\n\s*)*+", "", body)
    if body.startswith(("-----BEGIN ", "---- BEGIN ", "Bag Attributes")):
        return "PRIVATE KEY" in body
    if body.startswith(("PuTTY-User-Key-File", "AGE-SECRET-KEY-")) or text.startswith("# Netscape HTTP Cookie File"):
        return True
    if _is_login(body):
        return holds_credential(body)
    # One token, and nothing else.
    word = body.rstrip()
    return len(word) >= 20 and len(word.split(maxsplit=1)) == 1 and (0, len(word)) in credential_spans(word)


def _is_login(text: str) -> bool:
    if text.startswith("{"):
        return any(mark in text for mark in _LOGIN_MARKS) and re.match(_LOGIN_JSON, text) is not None
    if "kind: Config" in text:
        return "\nclusters:" in f"\n{text}" and "\nusers:" in text
    if text.startswith("["):
        return "\naws_secret_access_key" in text
    return "Secret access key" in text.partition("\n")[0] and "," in text


def _confirms_its_name(path: str, text: str) -> bool:
    name = _original_name(path)
    if re.search(_TEMPLATE, text) or re.search(_PROGRAM, text):
        return False
    is_data = extension(name) in _DATA_ENDINGS or "." not in name[1:] or name.endswith((".tfvars", ".token"))
    if not is_data:
        return False
    is_named_for_secrets = _is_in_secrets_folder(path) or any(word in name for word in _NAMED_FOR_SECRETS)
    words = text.split()
    if len(words) == 1 and not re.search(r"[:{]|=[^=]", words[0]):
        is_named_so = is_named_for_secrets or certainty_of(name.removesuffix(".txt")) > Certainty.NONE
        return is_named_so and is_credential(words[0], Certainty.CERTAIN)
    # A message is no reason to withhold a whole file.
    if any(re.fullmatch(r"[!-~]+", text[start:end]) for start, end in credential_spans(text, path)):
        return True
    return is_named_for_secrets and any(_is_listed_secret(key, text[slice(*span)]) for key, span in settings(text))


def _is_listed_secret(name: str, value: str) -> bool:
    """In a file that is named for secrets, a plain word is a password too. A label has a capital or another script."""
    is_plain = certainty_of(name) is Certainty.LIKELY and value.islower()
    return value.isascii() and is_credential(value, Certainty.CERTAIN if is_plain else Certainty.LIKELY, name)
