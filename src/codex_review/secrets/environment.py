"""The environment variables that hold a credential."""

import re
from collections.abc import Mapping

_NAME = r"(?i)(^|_)(password|passwd|secret|token|api_?key|access_key|private_key)(_|$)"


def credential_names(environ: Mapping[str, str]) -> set[str]:
    passed = {name.strip() for name in environ.get("CODEX_PASS_ENV", "").split(",")}
    found = {name for name, value in environ.items() if re.search(_NAME, name) or re.search(r"://[^/:]*:[^/]+@", value)}
    return found - passed
