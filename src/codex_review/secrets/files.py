"""Files that are nothing but credentials. They are listed, and never sent or copied."""

import re
from pathlib import Path

START_BYTES = 16_384

_KEY_ENDINGS = "pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx"
_SECRET_NAME = re.compile(
    r"#?(\.env([^a-z].*)?|.+\.env|(.+\.)?env\.(local|dev|development|test|staging|prod|production)|\.envrc|\.flaskenv"
    rf"|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?|.+\.({_KEY_ENDINGS}|tfstate)"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|credentials|\.vault-token|kubeconfig"
    r"|client_secret.*\.json|token\.json|credentials\.(json|csv))(~|\.bak|\.backup|\.old|\.orig)?"
)
_SECRET_PLACE = re.compile(r"(^|/)(\.envs/|\.docker/config\.json$|\.kube/config$)")
_ORDINARY_NAME = re.compile(
    rf"(?!.*\.({_KEY_ENDINGS})\Z).*\b(example|sample|template|dist|defaults|schema)\b.*"
    r"|.*\.(py|[cm]?[jt]sx?|go|rs|rb|php|sh|md)"
)
_KEY_FILE = re.compile(
    rb"\s*(\xef\xbb\xbf)?(#[^\n]*\n\s*)*("
    rb"(Bag Attributes|-----BEGIN ).*?PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-"
    rb'|\{.*?"private_key"\s*:\s*"-----BEGIN)',
    re.DOTALL,
)


def has_secret_name(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if path.endswith(".codex-review/config.env") or _ORDINARY_NAME.fullmatch(name):
        return False
    return bool(_SECRET_NAME.fullmatch(name) or _SECRET_PLACE.search(path))


def is_secret_file(path: str, start: bytes) -> bool:
    return has_secret_name(path) or bool(_KEY_FILE.match(start))


def is_secret(file: Path) -> bool:
    with file.open("rb") as stream:
        return is_secret_file("/".join(file.parts[-3:]), stream.read(START_BYTES))
