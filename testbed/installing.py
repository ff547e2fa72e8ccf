"""Building the wheel and installing it as users do."""

import os
import subprocess
import sys
from pathlib import Path

from testbed.machine import SCRIPTS

CHECKOUT = Path(__file__).parent.parent


def build_wheel(into):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", into]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    return next(into.glob("*.whl"))


def install(installer, source, into):
    """Installers need the machine's package index, so they alone keep its environment."""
    command = {
        "uv": [SCRIPTS / "uv", "tool", "install", "--compile-bytecode", "--python", sys.executable, source],
        "pipx": [SCRIPTS / "pipx", "install", "--python", sys.executable, source],
    }[installer]
    places = {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "PIPX_HOME": "pipx", "PIPX_BIN_DIR": "bin"}
    env = os.environ | {name: str(into / folder) for name, folder in (places | {"PIPX_MAN_DIR": "man"}).items()}
    done = subprocess.run(command, cwd=into, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return into / "bin"
