"""Reading text from outside, and keeping it inert when it is shown."""

import re

from codex_review.errors import ReviewError

# Terminal controls, line separators, bidirectional overrides and undecodable bytes.
_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_FRAME_LOOKALIKE = r"(?i)(status)(:\W*(?:APPROVED|CHANGES_REQUESTED|ERROR|ESCALATE|NO_SESSION))"


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    import webencodings

    refusal = ReviewError(f"{name} is not UTF-8 text.", "Save the file as UTF-8 and run the command again.")
    try:
        text: str = webencodings.decode(data, "utf-8", errors=errors)[0]
    except UnicodeError:
        raise refusal from None
    if "\0" in text:
        raise refusal
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def digest_of(text: str) -> str:
    """The same for a text however an editor saves it."""
    import hashlib

    return hashlib.sha256(unix_lines(text.removeprefix("\ufeff")).encode(errors="replace")).hexdigest()


def printable(text: str) -> str:
    """Spell out every character that a terminal would obey rather than show."""
    return re.sub(_UNPRINTABLE, lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def inert(text: str) -> str:
    """Printable text in which a search for the result's status or end finds nothing."""
    text = re.sub(_FRAME_LOOKALIKE, r"\1 \2", printable(text))
    return re.sub(r"=== (CODEX|END) REVIEW ===", r"= \1 REVIEW =", text)


def one_line(text: str, limit: int = 300) -> str:
    return clip(inert(" ".join(text[: limit * 20].split())), limit)


def file_name(path: str) -> str:
    """A path on one line, with its spaces as they are."""
    return inert(path.replace("\r", "\\r").replace("\n", "\\n").replace("\t", "\\t"))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], total: int | None = None, limit: int = 8) -> str:
    """The first few of a list of file names, and how many more there are."""
    listed = [clip(file_name(name), 200) for name in names[:limit]]
    rest = (len(names) if total is None else total) - len(listed)
    return ", ".join(listed) + (f" and {rest:,} more" if rest > 0 else "")


def as_sentence(text: str) -> str:
    """For another program's words, where more of ours follow."""
    return text if text.endswith((".", "!", "?")) else f"{text}."
