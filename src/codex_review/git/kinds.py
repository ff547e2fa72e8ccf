"""Files that count as content but whose text is not put in front of the reviewer."""

import re
from pathlib import Path

LARGE_BYTES = 1024 * 1024

SECRET = "may hold secrets"
LARGE = "over 1 MiB"
BINARY = "binary"
GENERATED = "generated"
LOCK = "lock file"

_SECRET_NAME = re.compile(
    r"(\.env([._-].+)?|.+\.env|\.envrc|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?"
    r"|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate)"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|credentials"
    r"|(credentials|secrets?)\.(json|ya?ml|toml))(~|\.bak|\.old|\.orig)?"
)
_ORDINARY_NAME = re.compile(
    r".*\b(example|sample|template|dist|defaults|schema)(\.env)?|.*\.(py|[cm]?[jt]s|go|rs|rb|md)"
)
_KEY_FILE = re.compile(
    rb"\s*(\xef\xbb\xbf)?(#[^\n]*\n\s*)*("
    rb"(Bag Attributes|-----BEGIN ).*?PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-"
    rb'|\{.*?"private_key"\s*:\s*"-----BEGIN)',
    re.DOTALL,
)
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.{0,16000}?(-----END|\Z)", re.DOTALL)
_LOCK_NAME = re.compile(
    r".+\.(lock|lockb|lockfile)|(package|packages)[-.]lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml"
    r"|go\.sum|package\.resolved|pylock(\..+)?\.toml|\.terraform\.lock\.hcl"
)
_GENERATED_NAME = re.compile(r".+(\.min\.(js|css)|\.(js|css)\.map|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h))")


def has_secret_name(path: str) -> bool:
    name = _name(path)
    return bool(_SECRET_NAME.fullmatch(name)) and not _ORDINARY_NAME.fullmatch(name)


def is_secret(path: Path) -> bool:
    """Judge a regular file on disk by its name and by how it starts."""
    if has_secret_name(path.name):
        return True
    with path.open("rb") as file:
        return bool(_KEY_FILE.match(file.read(16_384)))


def kind_by_name(path: str) -> str | None:
    if has_secret_name(path):
        return SECRET
    if _LOCK_NAME.fullmatch(_name(path)):
        return LOCK
    return GENERATED if _GENERATED_NAME.fullmatch(_name(path)) else None


def mask_keys(text: str) -> str:
    """Blank the body of a private key inside ordinary text. The reviewer still sees that one is there."""
    return _KEY_BLOCK.sub(lambda block: re.sub(r"[A-Za-z0-9+/=]{40,}", "[key withheld]", block[0]), text)


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()
