"""The one masker: everything that is sent, stored or printed goes through it."""

import os
import re
from pathlib import Path

from codex_review.secrets.environment import credential_names

MASK = "[secret masked]"
_TOKEN = r"gh[pousr]_[A-Za-z0-9]{36,}|AKIA[A-Z0-9]{16}|MII[A-Za-z0-9+/]{61}"


class Masker:
    def __init__(self, root: Path | None = None) -> None:
        self._root = root

    def mask(self, text: str, path: str = "") -> str:
        for name in credential_names(os.environ):
            if len(os.environ[name]) >= 8 and "\n" not in os.environ[name]:
                text = text.replace(os.environ[name], MASK)
        return re.sub(_TOKEN, MASK, text)

    def lines_with_secrets(self, text: str, path: str = "") -> list[int]:
        """Line numbers, from 1."""
        pairs = zip(text.split("\n"), self.mask(text, path).split("\n"), strict=True)
        return [number for number, (line, masked) in enumerate(pairs, 1) if line != masked]
