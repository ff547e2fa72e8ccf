"""The text that the author sends, and the task label."""

import hashlib
import os
import re
import sys
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import ReviewError
from codex_review.secrets.files import is_secret
from codex_review.secrets.masker import Masker
from codex_review.text import decode, digest_of

MAX_BYTES = 16 * 1024 * 1024
MAX_LABEL = 200


class Text(Struct, frozen=True):
    data: bytes = b""
    text: str = ""
    path: Path | None = None
    # Both name the text as it was given, also once it is masked.
    digest: str = ""
    sha256: str = ""

    def masked(self, masker: Masker) -> "Text":
        text = masker.mask(self.text)
        if text == self.text:
            return self
        return replace(self, data=text.encode(), text=text)

    def left_out(self, root: Path) -> dict[str, str]:
        """This file's place in the repository and its hash, to keep it out of the change it describes."""
        if self.path is None or not self.path.is_relative_to(root):
            return {}
        return {self.path.relative_to(root).as_posix(): self.sha256}


def inline(text: str) -> Text:
    if re.search("[\ud800-\udfff]", text):
        raise ReviewError("The text on the command line is not UTF-8.", "Give it in a file that is saved as UTF-8.")
    return _checked(text.encode(), "The text on the command line", None)


def from_file(name: str) -> Text:
    if name == "-":
        return _checked(sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b"", "Standard input", None)
    path = Path(os.path.abspath(os.path.expanduser(name)))
    try:
        if path.is_file() and is_secret(path.resolve()):
            raise ReviewError(f"{path} looks like a file of secrets.", "Give the plan or description instead.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ReviewError(
            f"{path} cannot be read: {error.strerror}.", "Give the path of a readable text file."
        ) from None
    return _checked(data, str(path), path.parent.resolve() / path.name if path.is_file() else None)


def _checked(data: bytes, name: str, path: Path | None) -> Text:
    if len(data) > MAX_BYTES:
        raise ReviewError(f"{name} is over 16 MiB.", "Shorten it, and refer to large material by its path.")
    text = decode(data, name)
    if not text.strip():
        raise ReviewError(f"{name} is blank.", "Write the text first, then run the command again.")
    return Text(data, text, path, digest_of(text), hashlib.sha256(data).hexdigest())


def task_label(task: Text, given: str | None, from_a_file: bool) -> str:
    if given is not None:
        if broken := _label_fault(given):
            raise ReviewError(f"The task label {broken}.", "Give another --task-label.")
        return given
    line = re.sub(r"(\r\n|\n|\r)\Z", "", task.text) if from_a_file else task.text
    if broken := _label_fault(line):
        raise ReviewError(
            f"The description cannot serve as the task label, which {broken}.",
            'Add --task-label "a short name for the task".',
        )
    return line


def _label_fault(label: str) -> str | None:
    if not label:
        return "must not be empty"
    if re.search("[\r\n\u2028\u2029]", label):
        return "must be one line"
    if len(label) > MAX_LABEL:
        return f"must be at most {MAX_LABEL} characters, not {len(label)}"
    if label != label.strip() and not value_fault(label):
        return "must not start or end with a space"
    return value_fault(label)


def value_fault(value: str) -> str | None:
    """The rule for every text in `state.json`, which people's scripts read with simple tools."""
    if '"' in value:
        return "must not contain a double quote"
    if "\\" in value:
        return "must not contain a backslash"
    if re.search("[\x00-\x1f\x7f-\x9f\u2028\u2029]", value):
        return "must not contain a control character"
    return "must be UTF-8 text" if re.search("[\ud800-\udfff]", value) else None
