"""The environment variables that hold a credential."""

import re
from collections.abc import Mapping

from codex_review.secrets.detection import holds_credential
from codex_review.secrets.names import HINT, Certainty, certainty_of, words_of
from codex_review.secrets.randomness import looks_generated

# An agent signs with the user's keys for whoever reaches it.
_AGENTS = ("SSH_AUTH_SOCK", "GPG_AGENT_INFO")
_ORDINARY = ("PWD", "OLDPWD", "PATH", "LS_COLORS", "CODEX_PASS_ENV")
_SWITCHES = ("", "0", "1", "true", "false", "yes", "no", "on", "off")
_ENDINGS = ("ACCESS_KEY_ID", "WEBHOOK", "WEBHOOK_URL", "__AUTH")
_GIT_SETTING = ("GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")


def credential_names(environ: Mapping[str, str]) -> set[str]:
    """The variables that the reviewer's commands do not get."""
    passed = {name.strip().upper() for name in environ.get("CODEX_PASS_ENV", "").split(",")}
    names = {name for name, value in environ.items() if is_credential_variable(name, value) or _is_opaque(name, value)}
    names |= environ.keys() & _AGENTS
    names = {name for name in names if name.upper() not in passed}
    # Git refuses to run when a setting that the count promises is missing.
    if "GIT_CONFIG_COUNT" in environ and any(name.startswith(_GIT_SETTING) for name in names):
        names.add("GIT_CONFIG_COUNT")
    return names


def _is_opaque(name: str, value: str) -> bool:
    """Random text under a name that says nothing. It may only be an id, which few commands miss."""
    if re.search(r"(?i)(?:sha\d*|commit|hash|digest|revision|version|branch|ref|_id|_env)$", name):
        return False
    has_path = re.search(r"(?:^|[\s:;=,]|-[A-Za-z])[~.]*[/\\]{1,2}[\w .-]{1,20}(?:[/\\:]|$)", value)
    words = [word for word in re.split(r"[\s,;=]", value) if not word.startswith("-")]
    return not has_path and any(map(looks_generated, words))


def is_credential_variable(name: str, value: str) -> bool:
    if name in _ORDINARY or value.lower() in _SWITCHES:
        return False
    if "@" in value and re.search(r"://[^\s/:@]*:[^\s/@]+@", value):
        return True
    return has_credential_name(name, value) or (len(value) >= 12 and holds_credential(value))


def has_credential_name(name: str, value: str) -> bool:
    if name.startswith(_GIT_SETTING):
        return False
    if name.upper().endswith(_ENDINGS) or re.match(r"(?:BW|OP)_SESSION", name):
        return True
    if not re.search(HINT, name.lower()) and name.upper() != "PAT":
        return False
    certainty = certainty_of(name)
    if certainty is Certainty.POSSIBLE or name.upper() == "KEY":
        is_named_so = {"password", "secret", "token"} & set(words_of(name)) and not value.isdigit()
        return bool(is_named_so) or name.upper().endswith("KEY") or looks_generated(value)
    return certainty > Certainty.NONE
