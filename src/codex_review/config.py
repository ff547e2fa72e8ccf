"""Settings from `config.env` and the environment. The file is parsed, never run."""

import io
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from codex_review.errors import ReviewError
from codex_review.model.reviewers import DEFAULT, NAMES
from codex_review.text import clip, decode, unix_lines

MAX_BYTES = 1024 * 1024
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
INSTRUCTING = (
    "CODEX_PLAN_GUIDE",
    "CODEX_CODE_GUIDE",
    "CODEX_REVIEWER_PROMPT",
    "CODEX_SEVERITY_CALIBRATION",
    "CODEX_CHECK",
)
ENVIRONMENT_ONLY = ("CODEX_YOLO", "CODEX_BIN", "CLAUDE_BIN", "CODEX_PASS_ENV", "CODEX_READ_PATHS")


def _flag(value: str) -> bool:
    if value.lower() not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise ValueError("true or false")
    return value.lower() in ("true", "1", "yes", "on")


def _number(value: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", value) or not int(value):
        raise ValueError("a whole number from 1 up")
    return int(value)


def parse_word(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][!#-&(-~]*", value):
        raise ValueError("one word of ASCII characters, without quotes in it")
    return value


def _branch(value: str) -> str:
    if not re.fullmatch(r"[^\s~^:?*\[\\-][^\s~^:?*\[\\]*", value):
        raise ValueError("the name of a branch, such as develop")
    return value


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return value.lower()

    return parse


def parse_reviewers(value: str) -> tuple[str, ...]:
    names = [name.strip().lower() for name in value.split(",")]
    if not set(names) <= set(NAMES) or len(set(names)) < len(names):
        raise ValueError(f"{', '.join(NAMES)}, or several with a comma between them")
    return tuple(names)


class Config:
    session_id: str = ""
    base_branch: str = ""
    model: str = ""
    effort: str = "high"
    fast_mode: bool = False
    max_iterations: int = 5
    reviewer_prompt: str = ""
    plan_guide: str = ""
    code_guide: str = ""
    calibrated: bool = True
    auto_review: bool | None = None
    timeout: int = 30 * 60
    reconnect_timeout: int = 60
    proof_timeout: int = 120
    check: str = ""
    check_timeout: int = 300
    build_cache_mb: int = 4096
    depth: str = "normal"
    reviewers: tuple[str, ...] = (DEFAULT,)
    claude_model: str = ""
    yolo: bool = False
    codex_bin: str = "codex"
    claude_bin: str = "claude"
    pass_env: str = ""
    read_paths: str = ""

    def __init__(self) -> None:
        self.notices: list[str] = []


KEYS: dict[str, tuple[str, Callable[[str], object]]] = {
    "CODEX_SESSION_ID": ("session_id", parse_word),
    "CODEX_BASE_BRANCH": ("base_branch", _branch),
    "CODEX_MODEL": ("model", parse_word),
    "CODEX_REASONING_EFFORT": ("effort", _one_of(*EFFORTS)),
    "CODEX_FAST_MODE": ("fast_mode", _flag),
    "CODEX_MAX_ITERATIONS": ("max_iterations", _number),
    "CODEX_REVIEWER_PROMPT": ("reviewer_prompt", str),
    "CODEX_PLAN_GUIDE": ("plan_guide", str),
    "CODEX_CODE_GUIDE": ("code_guide", str),
    "CODEX_SEVERITY_CALIBRATION": ("calibrated", _flag),
    "AUTO_REVIEW": ("auto_review", _flag),
    "CODEX_TIMEOUT": ("timeout", _number),
    "CODEX_RECONNECT_TIMEOUT": ("reconnect_timeout", _number),
    "CODEX_PROOF_TIMEOUT": ("proof_timeout", _number),
    "CODEX_CHECK": ("check", str),
    "CODEX_CHECK_TIMEOUT": ("check_timeout", _number),
    "CODEX_BUILD_CACHE_MB": ("build_cache_mb", _number),
    "CODEX_DEPTH": ("depth", _one_of("normal", "deep")),
    "CODEX_REVIEW_WITH": ("reviewers", parse_reviewers),
    "CODEX_CLAUDE_MODEL": ("claude_model", parse_word),
    "CODEX_YOLO": ("yolo", _flag),
    "CODEX_BIN": ("codex_bin", str),
    "CLAUDE_BIN": ("claude_bin", str),
    "CODEX_PASS_ENV": ("pass_env", str),
    "CODEX_READ_PATHS": ("read_paths", str),
}


def load_config(path: Path, published: bytes | None = None) -> Config:
    """`published` is the file as the base has it, where git tracks it. The reviewer's instructions come from that."""
    config = Config()
    values = {key: (os.environ[key], "the environment") for key in KEYS if key in os.environ}
    # Codex gives the commands that it runs its own session under both names. An author is no reviewer.
    if os.environ.get("CODEX_SESSION_ID") == os.environ.get("CODEX_THREAD_ID"):
        values.pop("CODEX_SESSION_ID", None)
    bindings = list(_bindings(_read(path), path))
    if published is not None:
        at_base = _bindings(unix_lines(decode(published, f"{path} in the base")), path)
        bindings = [each for each in bindings if each[0] not in INSTRUCTING]
        bindings += [each for each in at_base if each[0] in INSTRUCTING]
    for key, value, where in bindings:
        if value is None:
            raise ReviewError(
                f"{where} cannot be parsed: {key!r}.",
                "Write it as KEY=value, close its quotes, or start it with # to make it a comment.",
            )
        if key in ENVIRONMENT_ONLY:
            config.notices.append(f"{key} in config.env is ignored: only the environment can set it.")
        elif key in KEYS:
            values[key] = (value, where)
        else:
            config.notices.append(_unknown(key))
    for key, (value, where) in values.items():
        _apply(config, key, value.strip(), where)
    return config


def auto_review(path: Path) -> bool | None:
    """The one setting that hooks need. A fault elsewhere in the file neither turns them on nor off."""
    value = os.environ.get("AUTO_REVIEW", "")
    try:
        text = _read(path, errors="replace")
        # Loading the parser would take half of an idle hook's time, and most files leave no doubt.
        mentions = text.upper().count("AUTO_REVIEW")
        plain = re.match(r"(?:[^'\"]*\n)?AUTO_REVIEW=(\w+)(\n|\Z)", text) if mentions == 1 else None
        if plain:
            value = plain[1]
        elif mentions:
            value = {key: value or "" for key, value, _ in _bindings(text, path)}.get("AUTO_REVIEW", value)
    except (ReviewError, OSError):
        pass
    try:
        return _flag(value.strip())
    except ValueError:
        return None


def _read(path: Path, errors: str = "strict") -> str:
    if not os.path.exists(path) or os.path.islink(path) or os.path.islink(path.parent):
        return ""
    if path.stat().st_size > MAX_BYTES:
        raise ReviewError(f"{path} is over 1 MiB.", "Keep only settings in it.")
    return unix_lines(decode(path.read_bytes(), str(path), errors))


def _bindings(text: str, path: Path) -> Iterator[tuple[str, str | None, str]]:
    """Key, value and place. A line that is no setting comes as its own text and None."""
    if not text:
        return
    from dotenv.parser import parse_stream

    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
        where = f"{path}, line {line}"
        if binding.error or (binding.key and binding.value is None):
            yield clip(source.strip(), 80), None, where
        elif binding.key:
            yield binding.key.upper(), _as_a_shell_reads(source) or binding.value, where


def _as_a_shell_reads(line: str) -> str | None:
    """A quoted value. The parser would turn the `\\n` of `"C:\\new"` into a line break."""
    quoted = re.match(r"""[^=]*=[ \t]*(["'])((?:\\.|[^\\])*?)\1""", line, re.DOTALL)
    if quoted is None:
        return None
    return re.sub(r'\\(?:([$`"\\])|\n)', r"\1", quoted[2]) if quoted[1] == '"' else quoted[2]


def _apply(config: Config, key: str, value: str, where: str) -> None:
    attribute, parse = KEYS[key]
    try:
        if value:
            setattr(config, attribute, parse(value))
        elif attribute == "effort":
            config.effort = ""
    except ValueError as wanted:
        raise ReviewError(f"{key} has a bad value, {clip(value, 80)!r} ({where}).", f"Set it to {wanted}.") from None


def _unknown(key: str) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(key[:80], KEYS, n=1, cutoff=0)[0]
    return f"{clip(key, 80)} in config.env is not a known key. The nearest one is {nearest}."
