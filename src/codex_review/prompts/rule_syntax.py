"""What Claude Code's rule files can say about other files: `@path` imports and `paths:` patterns."""

import posixpath
import re
from collections.abc import Callable, Iterable

from codex_review import globs

_IMPORT = r"(?<![\w@/.\\])@((?:\\ |[^\s#`])+)"
_FRONT_MATTER = r"(?s)\s*---[ \t]*\n(.*?\n)---"
_PATHS = r"(?m)^paths[ \t]*:(.*(?:\n(?:[ \t#\]-].*|$))*)"
_PATTERN = r"""#.*|"([^"\n]+)"|'([^'\n]+)'|((?:\{[^}\n]*\}|[^\s,])+)"""


def imports(path: str, text: str, exists: Callable[[str], bool]) -> list[str]:
    """The files that the one at `path` imports. As in Claude Code, an `@` in a code span or block imports nothing."""

    def found_in(prose: str) -> list[str]:
        written = (name.replace("\\ ", " ").rstrip(".,;:!?)]*\"'") for name in re.findall(_IMPORT, prose))
        targets = (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in written if name)
        return list(filter(exists, targets))

    if not found_in(text):
        return []
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("zero").enable(["backticks", "blockquote", "code", "fence", "heading", "list"]).parse(text)
    spans = (span for block in blocks for span in block.children or ())
    return found_in("\n".join(span.content for span in spans if span.type == "text"))


def path_patterns(text: str) -> list[str]:
    """The `paths:` of the front matter. People leave `**/*.ts` unquoted, which a YAML parser would refuse."""
    front = re.match(_FRONT_MATTER, text)
    value = front and re.search(_PATHS, front[1])
    if not value:
        return []
    listed = re.sub(r"(?s)\A\s*\[(.*)\]\s*(#.*)?\Z", r"\1", value[1])
    items = ("".join(groups) for groups in re.findall(_PATTERN, listed))
    patterns = (each for item in items for each in re.findall(r"(?:\{[^}]*\}|[^,])+", item))
    return [each.strip().removeprefix("./").strip("/") for each in patterns if each != "-"]


def any_matches(patterns: list[str], paths: Iterable[str]) -> bool:
    matches = globs.matcher(globs.with_contents(patterns), ignore_case=True, as_a_shell=True)
    return any(map(matches, paths))
