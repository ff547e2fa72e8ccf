"""Literals that are given to a name like `password`, in source, settings, markup and commands."""

import re
from collections.abc import Iterator

from codex_review.secrets.names import HINT, Certainty, certainty_of
from codex_review.secrets.randomness import is_random, looks_generated
from codex_review.secrets.syntax import Span, Syntax, is_in_string_or_comment, line_after, line_before
from codex_review.secrets.values import is_code, is_credential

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
    rf"[ \t]*+(?:[(\\]?{_NEXT_LINE})?{_WRAPPER}?[bfruN@]?"
    r"""(?P<quote>"{3}|'{3}|["'`])(?P<value>(?:(?!(?P=quote))[^\\\r\n]|\\.)*+)(?P=quote)(?!\w)"""
)
_BARE = (
    rf"(?P<link>:(?: +[|>]-?)?{_NEXT_LINE}(?=[^\s:]+\r?(?:\n|$))|{_VALUE_FIELD}[ \t]*+|:-|[ \t]*+[:?]?=[ \t]*+"
    rf'|(?::\*\*|\*\*:|: &\w+) |:[ \t]*+|"?>|</key>[-+\s]*<string>|{_IN_WORDS}|[ \t]++)'
    r"""(?P<value>[^\s"']\S{0,4000})"""
)
# The next command, the next parameter of a URL or a connection string, or the end of the text that quotes it.
_NEXT_PART = r"(?:;|&&|\|\|?)(?:\./[a-z]{2}|[a-z]{5,}$|sh$)|(?<=.{6})[;&][A-Z]?[a-z_]{4,}=|\\n"
_SUBSTITUTION = r"(?:\$[({]|\{[{%]|<%=?|`)[\w./{-]* .*[)}>`]"
_CALL = r"([A-Za-z_][\w.]{2,})[(\[](?:$|.*\s|.*[()\][,;:{]$)"
# In quotes; or else after a space, in a table, or as the default in `${NAME:…}`.
_LITERAL = r"""(?<=["'])([^\s"']{12,})(?=["'])|(?<=[ :`])([^\s"'`]{12,}?)(?=[;}]?(?:["'`\s]|$))"""
_NEARBY = 160
_SETTER = r"(?i)(?:define|env\w*|environ\.\w+|set\w*|put|fetch|config|\.add\w*)\(\s*[\"']\S*$"


def assignment_spans(text: str, lowered: str, syntax: Syntax) -> Iterator[Span]:
    done_until = 0
    for hint in re.finditer(rf"""(?:{HINT})[a-z0-9_-]{{0,40}}+(?=["'\]):=<>(\[\s?*])""", lowered):
        if hint.start() < done_until:
            continue
        start = _name_start(lowered, hint.start())
        name = text[start : hint.end()]
        certainty = certainty_of(name)
        if not certainty:
            continue
        match = re.compile(_QUOTED).match(text, hint.end())
        if certainty is Certainty.LIKELY and not (match and is_code(match["value"])):
            yield from _generated_nearby(text, hint.end())
        if match:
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


def _generated_nearby(text: str, position: int) -> Iterator[Span]:
    """Whatever the syntax, a generated value soon after the name is its value: `env.str("SECRET_KEY", "…")`."""
    end = position + len(line_after(text, position)[:_NEARBY])
    for match in re.compile(_LITERAL).finditer(text, position, end):
        is_quoted, between = bool(match[1]), text[position : match.start()]
        # As in `token=token, id="…"`.
        has_own_name = re.search(r""",.*\w["']?\s*[:=]\s*\w?["']$""", between)
        is_placed = (is_quoted or re.fullmatch(r"[ :]|`? *\| *`?", between)) and not has_own_name
        if is_placed and is_credential(match[0], Certainty.POSSIBLE):
            yield match.span()


def _name_start(lowered: str, position: int) -> int:
    before = lowered[max(0, position - 60) : position]
    start = position - len(before) + len(before.rstrip(_NAME_CHARACTERS))
    # `api.key` and `API key` are one name, and `self.key` is not.
    owner = re.search(r"(?:api|secret|access|private)[. ]$", lowered[max(0, start - 8) : start])
    return start - len(owner[0]) if owner else start


def _quoted(match: re.Match[str], name: str, certainty: Certainty) -> Span | None:
    value = match["value"]
    before = line_before(match.string, match.start())
    if match["argument"] and not re.search(_SETTER, before[-100:]):
        return None
    if match["called"] and not re.match(r"(?i)set|with|password$", name):
        return None
    if not (match["assigned"] or match["argument"] or match["called"]):
        is_statement = re.search(r"(?i)(?:define|env|set|with|role|user|login) |--[\w-]+$|^\W*\w+$", before[-80:])
        if not is_statement or "\n" in match[0]:
            return None
    # In `"password=" + word + "&"`, what stands between the middle quotes is code. So it is in a shell's backticks.
    is_closing = line_before(match.string, match.start("quote")).count(match["quote"]) % 2 == 1
    if is_closing and re.search(r"\s|^[,;)\]}]|^([+.&]).*\1$", value) and not is_credential(value, Certainty.POSSIBLE):
        return None
    if match["quote"] == "`" and "/" in value and "=" in match[0].partition("`")[0]:
        return None
    return match.span("value") if is_credential(value, certainty, name) else None


def _bare(match: re.Match[str], name: str, certainty: Certainty, syntax: Syntax) -> Span | None:
    text, link, start = match.string, match["link"], match.start("value")
    before = line_before(text, match.start() - len(name))
    if link.endswith(">"):
        value, closed, _ = line_after(text, start).partition("</")
        if not (closed and re.search(r'(?:<[\w.:]*|<key>|name=")$', before)):
            return None
    elif _is_assignment(before, name, link) and not _begins_code(line_after(text, start)):
        is_alone = re.fullmatch(r"[-+#;\s]*(?:export |ENV |name: )?[\w./:@]*", before[-100:]) is not None
        value = _bare_value(match["value"], is_alone and not link.isspace())
        # In source, a word without quotes is code. No variable has a generated name, though.
        is_in_code = syntax is Syntax.SOURCE and not is_in_string_or_comment(text, start)
        if is_in_code and not (
            is_alone and len(value) >= 20 and looks_generated(value) and not re.search(r"\w[(\[]", value)
        ):
            return None
        if link.strip().isalpha() and re.search(r"-[a-z]{3,}$", value):  # "The password is sha256-hashed."
            return None
        # A shell empties the variable, and runs the next word.
        if link == "= " and name.isupper() and syntax is not Syntax.SETTINGS and not is_random(value):
            return None
        if _is_a_login(before, name, link) and (link != ": " or re.fullmatch("[a-z]+", value)):
            certainty = Certainty.CERTAIN
    else:
        return None
    return (start, start + len(value)) if is_credential(value, certainty, name) else None


def _is_assignment(before: str, name: str, link: str) -> bool:
    if not link.isspace():
        return link != ":" or not before.endswith((":", "${"))
    # A space assigns in `--password VALUE`, Docker's `ENV`, a .netrc and redis.conf.
    if name.startswith("--"):
        return not name.startswith("--no-")
    return name.endswith(("password", "requirepass")) or before.endswith(("ENV ", "setenv "))


def _begins_code(rest: str) -> bool:
    if not re.fullmatch(r"\S*[#@^$%]\S*", rest) and (call := re.match(_CALL, rest)):
        return re.fullmatch(r"[a-z_.]+", call[1]) is not None or not is_random(call[1])
    return re.match(_SUBSTITUTION, rest) is not None


def _is_a_login(before: str, name: str, link: str) -> bool:
    """A .netrc, a connection string, or a variable of the environment. A word there is no label and no code."""
    if link.isspace():
        return re.search(r"\blogin \S+ +$", before[-80:]) is not None and not name.startswith("--")
    is_a_variable = name.isupper() and link in ("=", ": ")
    return name.lower().endswith(("password", "pwd")) and (is_a_variable or (link == "=" and before.endswith(";")))


def _bare_value(rest: str, is_alone: bool) -> str:
    """A generated password holds any symbol. Any other value ends where a shell, a URL or a sentence ends a word."""
    whole = re.split(_NEXT_PART, rest, maxsplit=1)[0]
    if is_alone and not whole.endswith((",", ";")):
        return whole
    word = re.split(r"""[;&|<>(),\\"'`\[\]{}]""", whole, maxsplit=1)[0]
    tail = whole[len(word) :].rstrip("""),;"'`]}""")
    is_text = re.search(r"""["']|^\(\w*\)?:?$|.{64}""", tail)
    if tail and is_random(whole) and not (is_text or is_code(whole) or is_code(whole.rstrip(";,:\"')"))):
        return word + tail
    if whole.startswith(("(", "[", "{"), len(word)):
        return ""
    return word.rstrip(".:")
