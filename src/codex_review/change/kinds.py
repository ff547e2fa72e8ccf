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

_KEY_ENDINGS = "pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx"
_SECRET_NAME = re.compile(
    r"#?(\.env([^a-z].*)?|.+\.env|(.+\.)?env\.(local|dev|development|test|staging|prod|production)|\.envrc|\.flaskenv"
    rf"|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?|.+\.({_KEY_ENDINGS}|tfstate|tfvars)"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|credentials"
    r"|(credentials|secrets?)\.(json|ya?ml|toml))(~|\.bak|\.backup|\.old|\.orig)?"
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
_WHOLE_KEY = rb"(?m)^-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s+[A-Za-z0-9+/]{40}"
_KEY_BLOCK = re.compile(r"PRIVATE KEY[A-Z ]*-----(?:(?!PRIVATE KEY).){0,16000}?-----END", re.DOTALL)
_BASE64 = re.compile(r"(?<![A-Za-z0-9])(?<!sha384-)[A-Za-z0-9][A-Za-z0-9+/]{39,}=*")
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
    return bool(_KEY_FILE.match(start) or (is_plain_text and start[:2] != b"#!" and re.search(_WHOLE_KEY, start)))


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
    has_header = "PRIVATE KEY" in text
    if has_header:
        text = _KEY_BLOCK.sub(lambda block: _without_last_line(_BASE64.sub(_WITHHELD, block[0])), text)

    # A hunk or a quote can hold a key's lines without its markers. They are 64 or 70 characters wide.
    def mask(run: re.Match[str]) -> str:
        return _WITHHELD if (has_header or 60 <= len(run[0]) <= 76) and _looks_random(run[0]) else run[0]

    return _BASE64.sub(mask, text)


def _without_last_line(block: str) -> str:
    """A key's last line is too short to be recognised alone."""
    body, mark, rest = block.rpartition(_WITHHELD)
    return body + mark + re.sub(r"[A-Za-z0-9][A-Za-z0-9+/]{11,}=*", _WITHHELD, rest) if mark else block


def _looks_random(run: str) -> bool:
    """Base64 changes between upper case, lower case and digits all the time. Names and paths do not."""
    stretches = re.findall(r"[A-Z]+|[a-z]+|[0-9]+", run)
    return len(stretches) > 0.4 * len(run) and run not in (run.lower(), run.upper())


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()
