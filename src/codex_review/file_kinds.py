"""What a file is for, by its path."""

import re
from pathlib import Path

_TEST = re.compile(
    r"(^|/)(?i:tests?|__tests__|specs?|e2e)/|(^|/)(test_[^/]*|conftest\.py)$|([._-](test|spec)|Tests?)\.[^/.]+$"
)

_BUILD_OUTPUT = re.compile(r"dist([-_].*)?|_?build|out|lib|es|esm|cjs|umd|bin|obj|target|classes|compiled")


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_build_output(path: Path) -> bool:
    return _BUILD_OUTPUT.fullmatch(path.name) is not None
