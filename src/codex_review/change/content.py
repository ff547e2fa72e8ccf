"""Telling text from binary data, and reading text as well as can be."""

import codecs
import posixpath
import re

_CONTROLS = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_BINARY_ENDING = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|heic|bmp|ico|icns|tiff?|psd|pdf|zip|gz|bz2|xz|zst|7z|tar|jar|whl|woff2?|[ot]tf|eot"
    r"|mp[34]|wav|ogg|flac|mov|webm|exe|dll|so|dylib|[ao]|class|pyc|wasm|bin|sqlite3?|parquet|npy|pkl)"
)
_SOURCE_ENDING = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kts?|scala|groovy|swift|mm?|[ch](c|h|pp|xx)?|cs|fs|vb|dart"
    r"|lua|p[lm]|r|jl|exs?|erl|hs|ml|clj|zig|(ba|z)?sh|psm?1|bat|cmd|sql|html?|s?css|xml|json|ya?ml|toml|ini|tf|md)"
)


def decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether all of it could be decoded. What could not is spelled out, as in `caf\\xe9`."""
    try:
        text, is_whole = _by_mark(data, "strict"), True
    except UnicodeError:
        text, is_whole = _by_mark(data, "backslashreplace"), False
    if _is_padded(text):
        return text.replace("\0", ""), False
    return text.replace("\0", "\\x00"), is_whole


def is_binary(path: str, start: bytes) -> bool:
    """Git goes by one NUL, which would hide UTF-16 and any source file that holds one."""
    text = _by_mark(start, "replace")
    if _is_padded(text):
        text = text.replace("\0", "")
    controls = len(_CONTROLS.findall(text))
    # The last character may have been cut in two.
    undecodable = text[:-1].count("\ufffd")
    ending = posixpath.splitext(path)[1].lower()
    if text.startswith("#!"):
        return False
    if _BINARY_ENDING.fullmatch(ending):
        return bool(controls or undecodable or b"\0" in start)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Noise in UTF-16 has few controls.
        controls += undecodable
    is_noisy = controls > max(2, len(text) / 50)
    if _SOURCE_ENDING.fullmatch(ending):  # `.ts` is also a kind of video.
        return is_noisy and undecodable > len(text) / 4
    return is_noisy or bool(controls and undecodable and len(text) < 100)


def _by_mark(data: bytes, errors: str) -> str:
    import webencodings

    text: str = webencodings.decode(data, "utf-8", errors=errors)[0]
    return text


def _is_padded(text: str) -> bool:
    """UTF-32, and UTF-16 without a byte order mark, read as ASCII with NULs between the letters."""
    return text.count("\0") > max(3, len(text) / 3) and "\0" * 5 not in text
