"""The same Codex and the same settings for every mode."""

import os
import shutil
from pathlib import Path

from codex_cli_bin import bundled_codex_path

from codex_review.config import KEYS, Config, load_config
from codex_review.sandbox.programs import find_program

CHECKOUT = Path(__file__).resolve().parent.parent

# Any other setting, such as a guide or CODEX_DEPTH, would change one mode and not the next.
_SHARED = {"CODEX_MODEL", "CODEX_REASONING_EFFORT", "CODEX_FAST_MODE", "CODEX_TIMEOUT", "CODEX_RECONNECT_TIMEOUT"}
# The reviewer's commands inherit the environment, and these name the checkout or the chosen cases.
_TELLING = {"PWD", "OLDPWD", "_", "VIRTUAL_ENV", "PYTHONPATH", "MAKEFLAGS", "ARGS"}


def prepare() -> Config:
    """Rewrite this process's environment, which every review inherits, and return the settings in it."""
    named = os.environ.get("CODEX_BIN") or shutil.which("codex") or str(bundled_codex_path())
    codex = find_program(named, "Codex", "Correct CODEX_BIN, or unset it.")
    for name in (KEYS.keys() - _SHARED) | _TELLING:
        os.environ.pop(name, None)
    outside = [folder for folder in os.get_exec_path() if not Path(folder).resolve().is_relative_to(CHECKOUT)]
    os.environ.update(CODEX_BIN=codex, PATH=os.pathsep.join(outside))
    return load_config(Path(os.devnull))


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
