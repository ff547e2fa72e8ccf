"""What a file is for, by its path."""

import re

_TEST = re.compile(
    r"(^|/)(?i:tests?|__tests__|specs?|e2e)/|(^|/)(test_[^/]*|conftest\.py)$|([._-](test|spec)|Tests?)\.[^/.]+$"
)


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_document(path: str) -> bool:
    return path.lower().endswith((".md", ".rst", ".adoc"))
