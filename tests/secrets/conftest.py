import os
from unittest.mock import patch

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """The code under test reads the environment and the home directory, so both are made from nothing."""
    folder = tmp_path_factory.mktemp("home")
    with patch.dict(os.environ, {"HOME": str(folder), "PATH": os.environ["PATH"]}, clear=True):
        yield folder


@pytest.fixture
def plant():
    def write(folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return {folder / name for name in files}

    return write
