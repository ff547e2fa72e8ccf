"""Markdown from outside as HTML: no raw HTML, no images, no link but to a web page, and no lost characters."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup

from codex_review.text import clip, printable

_CHARACTERS = 100_000


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://"))


def _adjust(state: StateCore) -> None:
    for token in state.tokens:
        # A heading of the text must not pass for one of the page.
        if token.type in ("heading_open", "heading_close"):
            token.tag = "p"
            if token.nesting == 1:
                token.attrSet("class", "heading")
        _keep_operators([each for each in token.children or () if each.content or each.type != "text"])


def _keep_operators(tokens: list[Token]) -> None:
    """In a text about code, `__init__` and `2*3*4` are no emphasis."""
    is_literal = []
    before = ""
    for token in tokens:
        if token.type in ("em_open", "strong_open"):
            is_literal.append("_" in token.markup or bool(re.search(r"[\w/.*]\Z", before)))
        if token.tag in ("em", "strong") and (is_literal[-1] if token.nesting == 1 else is_literal.pop()):
            token.type, token.content, token.nesting = "text", token.markup, 0
        before = token.content


# Each of these rules would swallow characters that were meant as they stand.
_BLOCKS = _Parser("js-default", {"breaks": True}).disable(["image", "reference", "escape", "entity", "strikethrough"])
_BLOCKS.core.ruler.push("adjust", _adjust)
_INLINE = MarkdownIt("zero").enable("backticks")


def prose(text: str) -> Markup:
    return Markup(_BLOCKS.render(printable(clip(text, _CHARACTERS))))


def inline(text: str) -> Markup:
    """One line, with only its code marked."""
    return Markup(_INLINE.renderInline(printable(clip(text, _CHARACTERS))))
