"""Files that count as content but whose text is not put in front of the reviewer."""

import re
from pathlib import Path

LARGE_BYTES = 1024 * 1024
KEY_START_BYTES = 16_384

SECRET = "may hold secrets"
LARGE = "over 1 MiB"
BINARY = "binary"
GENERATED = "generated"
LOCK = "lock file"

_SECRET_NAME = re.compile(
    r"#?(\.env([^a-z].*)?|.+\.env(\..+)?|env\.(local|dev|development|staging|prod|production)|\.envrc|\.flaskenv"
    r"|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?|.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|credentials"
    r"|(credentials|secrets?)\.(json|ya?ml|toml))(~|\.bak|\.backup|\.old|\.orig)?"
)
_SECRET_PLACE = re.compile(r"(^|/)(\.envs/|\.docker/config\.json$|\.kube/config$)")
_ORDINARY_NAME = re.compile(
    r".*\b(example|sample|template|dist|defaults|schema)(\.env)?|.*\.(py|[cm]?[jt]s|go|rs|rb|md)"
)
_KEY_FILE = re.compile(
    rb"\s*(\xef\xbb\xbf)?(#[^\n]*\n\s*)*("
    rb"(Bag Attributes|-----BEGIN ).*?PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-"
    rb'|\{.*?"private_key"\s*:\s*"-----BEGIN)',
    re.DOTALL,
)
_KEY_HEADER = rb"-----BEGIN [A-Z ]*PRIVATE KEY"
_KEY_BLOCK = re.compile(r"""(PRIVATE KEY[A-Z ]*-----)([\w\s+/="'`\\,:.-]{40,16000}?)(?=-----END)""")
# A hunk or a quote can hold a key's lines without its header.
_KEY_LINE = re.compile(
    r"""(?m)^([-+ ]?[ \t"'`]*)(?=\S*[g-z])(?=\S*[G-Z])(?=\S*\d)[A-Za-z0-9+/]{62,76}=*(?=(\\n)?[ \t\r"'`,+;\\]*$)"""
)
_WITHHELD = "[key withheld]"
_LOCK_NAME = re.compile(
    r".+\.(lock|lockb|lockfile)|(package|packages)[-.]lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml"
    r"|go\.sum|package\.resolved|pylock(\..+)?\.toml|\.terraform\.lock\.hcl"
)
_GENERATED_NAME = re.compile(r".+(\.min\.(js|css)|\.(js|css)\.map|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h))")


def has_secret_name(path: str) -> bool:
    name = _name(path)
    return bool(_SECRET_NAME.fullmatch(name) or _SECRET_PLACE.search(path)) and not _ORDINARY_NAME.fullmatch(name)


def is_key_file(path: str, start: bytes) -> bool:
    """Source code that holds a key is no key file: it is reviewed, with the key masked."""
    is_plain_text = "." not in _name(path)[1:] or path.lower().endswith((".txt", ".asc"))
    return bool(_KEY_FILE.match(start) or (is_plain_text and re.search(_KEY_HEADER, start)))


def is_secret(path: Path) -> bool:
    """Judge a regular file on disk by its name and by how it starts."""
    if has_secret_name(f"{path.parent.parent.name}/{path.parent.name}/{path.name}"):
        return True
    with path.open("rb") as file:
        return is_key_file(path.name, file.read(KEY_START_BYTES))


def kind_by_name(path: str) -> str | None:
    if has_secret_name(path):
        return SECRET
    if _LOCK_NAME.fullmatch(_name(path)):
        return LOCK
    return GENERATED if _GENERATED_NAME.fullmatch(_name(path)) else None


def mask_keys(text: str) -> str:
    """Blank the body of a private key inside ordinary text. The reviewer still sees that one is there."""
    text = _KEY_BLOCK.sub(lambda block: block[1] + re.sub(r"[A-Za-z0-9][A-Za-z0-9+/=]{7,}", _WITHHELD, block[2]), text)
    return _KEY_LINE.sub(rf"\1{_WITHHELD}", text)


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()
