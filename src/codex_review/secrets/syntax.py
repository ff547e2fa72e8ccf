"""What kind of text a file holds, and what surrounds a place in it."""

import re
from enum import Enum

Span = tuple[int, int]

# How far to look around a place. A bound keeps the time linear on a line of any length.
REACH = 300


class Syntax(Enum):
    SOURCE = "source, where a word without quotes is code"
    YAML = "YAML"
    SETTINGS = "lines of key=value"
    TABLE = "CSV"
    TEXT = "anything else: prose, output, shell scripts"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SOURCE = word_set("""
    py pyi pyx js mjs cjs jsx ts mts cts tsx vue svelte astro go rs rb rake erb php java kt kts scala groovy gradle
    c h cc cpp cxx hpp hh cs fs vb swift m mm dart lua pl pm r jl ex exs erl hs ml clj elm zig nim sol sql tf hcl nix
    bicep proto graphql jsonnet cue rego css scss ipynb ps1 psm1
""")
_SCRIPTS_AND_DOCUMENTS = word_set("""
    sh bash zsh fish bat cmd mk cmake dockerfile md mdx rst adoc html htm j2 jinja jinja2 tpl tmpl hbs ejs mustache
    liquid twig patch diff
""")
_PROGRAM_NAMES = word_set("makefile dockerfile containerfile jenkinsfile gemfile rakefile justfile vagrantfile build")
_SETTINGS = word_set("env ini cfg cnf conf properties npmrc pypirc flaskenv vars credentials s3cfg boto")


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower()


def extension(path: str) -> str:
    """The whole name, where it has no dot."""
    return file_name(path).rpartition(".")[2]


def is_hand_written(path: str) -> bool:
    _, dot, ending = file_name(path).rpartition(".")
    if not dot:
        return ending in _PROGRAM_NAMES
    return ending in _SOURCE or ending in _SCRIPTS_AND_DOCUMENTS


def syntax_of(path: str) -> Syntax:
    ending = extension(re.sub(r"\.(example|sample|template|dist|j2|tpl|tmpl)$", "", path))
    if ending in _SOURCE:
        return Syntax.SOURCE
    if ending in ("yaml", "yml"):
        return Syntax.YAML
    if ending in ("csv", "tsv"):
        return Syntax.TABLE
    if ending in _SETTINGS or (file_name(path).startswith(".env.") and not is_hand_written(path)):
        return Syntax.SETTINGS
    return Syntax.TEXT


def line_before(text: str, position: int) -> str:
    return text[max(0, position - REACH) : position].rpartition("\n")[2]


def line_after(text: str, position: int) -> str:
    return text[position : position + REACH].partition("\n")[0].removesuffix("\r")


def is_in_string_or_comment(text: str, position: int) -> bool:
    before = line_before(text, position)
    if before.lstrip("+- \t").startswith(("# ", "//", "/*", "* ")):
        return True
    # An open brace may be an interpolation, which is code.
    if before.rfind("{") > max(before.rfind("}"), before.rfind('"'), before.rfind("'")):
        return False
    return re.sub(r""""[^"]*"|'[^']*'|[^"']+""", "", before) != ""
