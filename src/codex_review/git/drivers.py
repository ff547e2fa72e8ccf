"""Telling git which language a file is in, so that `--function-context` finds its functions."""

from pathlib import Path

_BUILT_IN = {
    "python": "py pyi pyx",
    "golang": "go",
    "rust": "rs",
    "java": "java groovy",
    "kotlin": "kt kts",
    "csharp": "cs",
    "cpp": "c h cc cpp cxx hpp hh",
    "objc": "m mm",
    "ruby": "rb rake",
    "php": "php",
    "perl": "pl pm",
    "elixir": "ex exs",
    "bash": "sh bash zsh",
    "css": "css scss",
}
# Git has none for JavaScript. This takes whatever starts at the margin, and a class's methods.
_JAVASCRIPT = (
    "!^[[:space:]]+(if|for|while|switch|catch|return|else|do|with|await|function)[ (]\n"
    "^[A-Za-z_$].*\n"
    "^( {2}| {4}|\t)((static|async|public|private|protected|get|set) )*"
    "[*#]?[A-Za-z_$][A-Za-z0-9_$]* ?\\([^()]*\\)[^()=]*\\{"
)
_DRIVERS = _BUILT_IN | {"javascript": "js mjs cjs jsx ts mts cts tsx"}


def function_options(attributes: Path) -> list[str]:
    """Options for git itself. `attributes` is a free path. A project's own `.gitattributes` outranks it."""
    rows = [f"*.{ending} diff={driver}\n" for driver, endings in _DRIVERS.items() for ending in endings.split()]
    attributes.write_text("".join(rows))
    return ["-c", f"core.attributesFile={attributes}", "-c", f"diff.javascript.xfuncname={_JAVASCRIPT}"]
