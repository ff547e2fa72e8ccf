"""Literals that are given to a name like `password`, in source, settings, markup and commands."""

import re
from collections.abc import Iterator

from codex_review.secrets.names import HINT, Certainty, certainty_of
from codex_review.secrets.syntax import Span, Syntax, is_in_string_or_comment, line_after, line_before
from codex_review.secrets.values import is_credential, looks_generated

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_NEXT_LINE = r"\r?\n[-+]?[ \t]*+"
# Kubernetes, .NET and others give the name and the value as two fields.
_VALUE_FIELD = rf"""["']?(?:,|: ?\{{)?(?:{_NEXT_LINE}| )?["']?[vV]alue["']?[ \t]*[:=]"""
_TYPE = r"(?::[\w&.\[\]|? ]{1,30}| string |\[\d*\] ?| \{ get; \w+; \} )"
_WRAPPER = r"(?:(?:Secret\w*|Some|String::from|Buffer\.from|\[\]byte)\(|Field\((?:default=)?|\{)"
_TERRAFORM_DEFAULT = r'" \{[^{}]{0,300}?\sdefault *='
_IN_WORDS = r" (?:is|was|to) "
_QUOTED = (
    rf"(?:(?P<assigned>{_VALUE_FIELD}|{_TERRAFORM_DEFAULT}|{_IN_WORDS}|{_TYPE}="
    r"""|["']?[\])]?[ \t]*+(?:=>|[:?!=]?==?|:\*\*|\*\*:|:|<-|\|\||\?\?|or\b))"""
    r"""|(?P<argument>["'],(?: default=)?)|(?P<called>\()|[ \t])"""
    rf"[ \t]*+(?:[(\\]?{_NEXT_LINE})?{_WRAPPER}?[bruN@]?"
    r"""(?P<quote>"{3}|'{3}|["'`])(?P<value>(?:(?!(?P=quote))[^\\\r\n]|\\.)*+)(?P=quote)(?!\w)"""
)
_BARE = (
    rf"(?P<link>:(?: +[|>]-?)?{_NEXT_LINE}(?=[^\s:]+\r?(?:\n|$))|{_VALUE_FIELD}[ \t]*+|:-|[ \t]*+[:?]?=[ \t]*+"
    rf'|(?::\*\*|\*\*:|: &\w+) |:[ \t]*+|"?>|</key>[-+\s]*<string>|{_IN_WORDS}|[ \t]++)'
    r"""(?P<value>[^\s"'`=>]\S{0,4000})"""
)
_SETTER = r"(?i)(?:define|env\w*|environ\.\w+|set\w*|put|fetch|config|\.add\w*)\(\s*[\"']\S*$"


def assignment_spans(text: str, lowered: str, syntax: Syntax, limit: Certainty) -> Iterator[Span]:
    """No name counts for more than `limit`."""
    done_until = 0
    for hint in re.finditer(rf"""(?:{HINT})[a-z0-9_-]{{0,40}}+(?=["'\]):=<>(\[\s?*])""", lowered):
        if hint.start() < done_until:
            continue
        start = _name_start(lowered, hint.start())
        name = text[start : hint.end()]
        certainty = min(certainty_of(name), limit)
        if not certainty:
            continue
        if match := re.compile(_QUOTED).match(text, hint.end()):
            span = _quoted(match, name, certainty)
        elif match := re.compile(_BARE).match(text, hint.end()):
            span = _bare(match, name, certainty, syntax)
            # A short value may hold another assignment. Reading a long one again and again would take too long.
            if len(match["value"]) > 200:
                done_until = match.end() - 200
        else:
            continue
        if span:
            done_until = span[1]
            yield span


def _name_start(lowered: str, position: int) -> int:
    before = lowered[max(0, position - 60) : position]
    start = position - len(before) + len(before.rstrip(_NAME_CHARACTERS))
    # `api.key` and `API key` are one name, and `self.key` is not.
    owner = re.search(r"(?:api|secret|access|private)[. ]$", lowered[max(0, start - 8) : start])
    return start - len(owner[0]) if owner else start


def _quoted(match: re.Match[str], name: str, certainty: Certainty) -> Span | None:
    text, value = match.string, match["value"]
    before = line_before(text, match.start())
    if match["argument"] and not re.search(_SETTER, before[-100:]):
        return None
    if match["quote"] == "`" and not match["assigned"]:
        return None
    if match["called"] and not re.match(r"(?i)set|with|password$", name):
        return None
    if not (match["assigned"] or match["argument"] or match["called"]):
        is_statement = re.search(r"(?i)(?:define|env|set|with|role|user|login) |--[\w-]+$|^\W*\w+$", before[-80:])
        if not is_statement or "\n" in match[0]:
            return None
    # `ready ? "password" : "text"`, and `case "password": "text"`
    if match[0].lstrip("\"' ").startswith(":") and re.search(r"""(?:\? |\bcase )["']?[\w.-]+$""", before[-80:]):
        return None
    if _is_between_strings(match):
        return None
    # Shells and Ruby run what is assigned between backticks.
    if match["quote"] == "`" and "=" in match["assigned"] and not (looks_generated(value) and "/" not in value):
        return None
    if (match["quote"] == "`" or re.fullmatch(_IN_WORDS, match["assigned"] or "")) and not _is_no_word(value):
        return None
    # Nothing is interpolated between single quotes, so there a random key may hold `$(`.
    if match["quote"] == "'" and len(value) >= 40 and looks_generated(value):
        value = value.replace("$(", "$")
    return match.span("value") if is_credential(value, certainty, name) else None


def _is_between_strings(match: re.Match[str]) -> bool:
    """In `"password=" + word + "&"`, what stands between the middle quotes is code."""
    value = match["value"]
    if re.match(r"[,;)\]}]|([+.&]).*\1$", value):
        return True
    is_closing = line_before(match.string, match.start("quote")).count(match["quote"]) % 2 == 1
    return is_closing and not re.fullmatch(r"\w[\w@#!$%^*/+=-]*", value)


def _bare(match: re.Match[str], name: str, certainty: Certainty, syntax: Syntax) -> Span | None:
    text, link, start = match.string, match["link"], match.start("value")
    before = line_before(text, match.start() - len(name))
    if link.endswith(">"):
        value = line_after(text, start).partition("</")[0]
        is_literal = before.endswith(("<", "<key>", 'name="')) and text.startswith("</", start + len(value))
        if not is_literal:
            return None
    elif _is_no_assignment(before, name, link, syntax):
        return None
    elif _is_setting(before, link, syntax):
        value, is_literal = _setting(match, name, certainty), True
        if value.endswith((",", ";")):
            return None
    else:
        value = _word(match["value"], is_alone=link.startswith(": ") and _is_indent(before))
        is_literal = _is_plain_word(before, name, link, value, line_after(text, start + len(value)))
        if re.fullmatch(_IN_WORDS, link) and re.search(r"-[a-z]{3,}$", value):
            return None
        is_code = syntax is Syntax.SOURCE and not is_in_string_or_comment(text, start)
        if is_code and not _is_line_of_long_string(before, link, match["value"]):
            return None
    if not is_credential(value, certainty, name) or not (is_literal or _is_no_word(value)):
        return None
    return start, start + len(value)


def _is_no_assignment(before: str, name: str, link: str, syntax: Syntax) -> bool:
    if link.startswith((":\n", ":\r")):
        return syntax is not Syntax.YAML
    if link == "= " and name.isupper():  # A shell empties the variable, and runs the next word.
        return syntax is not Syntax.SETTINGS
    if not link.isspace():
        return link == ":" and before.endswith((":", "${"))
    # A space assigns in `--password VALUE`, Docker's `ENV`, a .netrc and redis.conf.
    if name.startswith("--") or re.search(r"(?:\bENV|\bsetenv|\blogin \S+) +$", before[-80:]):
        return False
    return syntax is Syntax.SOURCE or not name.endswith(("password", "requirepass")) or not _is_indent(before)


def _is_indent(before: str) -> bool:
    return before.strip("+- \t") in ("", "export")


def _is_setting(before: str, link: str, syntax: Syntax) -> bool:
    """The rest of the line is the value, in a format that needs no quotes."""
    if not re.fullmatch(r"[-+#;\s]*(?:export |name: )?[\w./:@]*", before[-100:]):
        return False
    if syntax is Syntax.YAML:
        return "=" not in link and link[-1].isspace()
    return syntax is Syntax.SETTINGS and not link.isspace()


def _setting(match: re.Match[str], name: str, certainty: Certainty) -> str:
    # A shell may read the file, and run what follows the value.
    if match["link"] == "=" and name.isupper():
        return re.split(r"[;|&]{1,2}(?:\.?/|[a-z]{2,}$)", match["value"])[0]
    line = line_after(match.string, match.start("value")).partition(" #")[0].rstrip()
    if len(match["value"]) > len(line) or ("=" in match["link"] and not is_credential(line, certainty, name)):
        return match["value"]
    return line


def _word(rest: str, is_alone: bool) -> str:
    """As much as a shell, a URL or a sentence takes as one word. Empty where it is a call or an index."""
    if is_alone and not re.search(r"""[(\[<"'\\]""", rest):
        return rest.rstrip(",;.")
    word = re.split(r"""[;&|<>(),\\"'`\[\]{}]""", rest, maxsplit=1)[0]
    if rest.startswith(("(", "[", "{"), len(word)):
        return ""
    return word.rstrip(".:")


def _is_no_word(value: str) -> bool:
    """Where a value may as well be prose or a variable, it needs a digit or a symbol."""
    if looks_generated(value):
        return True
    is_variable = re.fullmatch(r"[$*&]?[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)+|[ui]\d+|u?int\d+", value)
    if is_variable or (value.isidentifier() and value.islower() and re.search(rf"(?:{HINT})[a-z]*$", value)):
        return False
    return len(value) >= 6 and re.search(r"\d|\w[@#!%^*]|[a-z]-[a-z]+-[a-z]", value) is not None


def _is_plain_word(before: str, name: str, link: str, value: str, after: str) -> bool:
    """In a shell's `NAME=word`, a connection string or a .netrc, even a word of letters is the value itself."""
    if link.isspace():
        return not name.startswith("--") and (name == "requirepass" or not _is_indent(before))
    if _is_indent(before) and not after:
        is_long_word = link == ": " and len(value) >= 10 and value.isalpha() and value.islower()
        return link == "=" or name.isupper() or is_long_word
    return link == "=" and not after.startswith((",", ")")) and (name.isupper() or before.endswith((";", "?", "&")))


def _is_line_of_long_string(before: str, link: str, value: str) -> bool:
    """Settings inside source, as a here-document has them. No variable has such a name."""
    if link not in ("=", ": ") or not _is_indent(before):
        return False
    return len(value) >= 20 and re.fullmatch(r"[A-Za-z0-9+/_-]+=*", value) is not None and looks_generated(value)
