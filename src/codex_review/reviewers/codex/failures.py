"""From Codex's own error messages to a cause and a fix. The reviewer's prose never comes here."""

import re

from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.reviewers.protocol import InstructionsRefused, SessionLost
from codex_review.sandbox.installation import INSTALL
from codex_review.sandbox.process import RETRY
from codex_review.text import one_line

_OTHER_SESSION = (
    "Correct or remove CODEX_SESSION_ID in .codex-review/config.env, or the id given to `codex-state set`; "
    f"or start a new session with `{commands.INIT}`."
)
_WAYS_OUT = (
    "Ask the user: wait and run the same command again; add `--reviewer claude` to it; "
    f"or, in a cycle, give up with `{commands.STOP}`."
)
_OTHER_MODEL = (
    "Have the user correct --model, or CODEX_MODEL in .codex-review/config.env, or, if neither is set, `model` in "
    "Codex's config.toml"
)
# What the service keeps of a session cannot be read any more, or cannot be shortened.
_DEAD_SESSION = (
    r"(?i)invalid_encrypted_content|encrypted content.{0,200}could not be (verified|decrypted)|remote compact"
)
_REFUSAL = (
    r"flagged (for|as)|invalid[ _]prompt|cyber_policy|limited access to this content|content (management )?policy"
)
# A new session would meet these too.
_ACCOUNT = (
    (r"usage limit", "Codex's usage limit is reached.", _WAYS_OUT),
    (
        r"quota exceeded|insufficient_quota|out of credits|spend(ing)? (cap|limit)|upgrade to (plus|pro)"
        r"|usage_not_included|billing_(hard_limit|not_active)",
        "The OpenAI account's quota is spent, or its plan does not include Codex.",
        "Ask the user: add credits or raise the cap, and run the same command again; add `--reviewer claude` to it; "
        f"or, in a cycle, give up with `{commands.STOP}`.",
    ),
    (
        r"status:? 401|401 unauthorized|not logged in|(log|sign) ?in again|missing environment variable",
        "Codex is not logged in, or its login was refused.",
        f"Have the user run `codex login` (or set the provider's key), then {RETRY}.",
    ),
    (r"status:? 429|rate limit", "The service is rate limiting Codex.", f"Wait a minute, then {RETRY}."),
)
_KNOWN = (
    (
        r"high demand|at capacity|status:? 5\d\d",
        "The model service has a fault or is overloaded.",
        f"Wait a few minutes, then {RETRY}.",
    ),
    (
        r"reasoning.effort|unsupported value: '(none|minimal|low|medium|x?high|max|ultra)'",
        "The model does not take this effort.",
        f"Have the user correct --effort, or CODEX_REASONING_EFFORT in .codex-review/config.env, then {RETRY}.",
    ),
    (r"requires a newer version of codex", "The model needs a newer Codex.", INSTALL),
    (
        r"unknown configuration field.*(-c|--config)",
        "This Codex no longer has a setting that codex-review gives it.",
        f"Have the user upgrade codex-review, or set CODEX_BIN to an older Codex, then {RETRY}.",
    ),
    (
        r"not supported when using codex with a chatgpt account",
        "A ChatGPT login cannot use this model.",
        f"{_OTHER_MODEL}, then {RETRY}.",
    ),
    (
        r"model_not_found|\bmodel\b.{0,80}(does not exist|not found|not supported)|(unknown|invalid) model",
        "The service does not offer this model.",
        f"{_OTHER_MODEL}, then {RETRY}.",
    ),
    (
        r"stream disconnected|connection failed",
        "The connection to the model service was cut.",
        f"Check the network, then {RETRY}.",
    ),
    (
        r"already has an active writer",
        "The Codex session is busy in another program.",
        f"Close it there, then {RETRY}.",
    ),
    (
        r"config\.toml|load(ing)? config",
        "Codex cannot load its own configuration.",
        f"Correct Codex's config.toml, then {RETRY}.",
    ),
)


def classify(said: str, session_id: str) -> ReviewError:
    quoted = f"Codex said: {one_line(said[-1500:], 700)}"
    if re.search(r"no rollout found|is archived|failed to read (session metadata|thread)", said):
        return unknown_session(session_id)
    if "Instructions are not valid" in said:
        return InstructionsRefused(
            f"The model service accepts only Codex's own base instructions. {quoted}", f"Please {RETRY}."
        )
    if re.search(_REFUSAL, said, re.IGNORECASE):
        return ReviewError(
            f"The model service refused the content of the review, and would refuse it again. {quoted}",
            "Ask the user: add `--reviewer claude` to the same command; "
            f"or, in a cycle, give up with `{commands.STOP}`.",
        )
    if "ran out of room" in said:
        return SessionLost(
            f"The Codex session is too full to go on. {quoted}",
            "Run the same command again, or with less of the work if it happens twice.",
        )
    is_dead = re.search(_DEAD_SESSION, said)
    known = _ACCOUNT if is_dead else _ACCOUNT + _KNOWN
    for pattern, cause, fix in known:
        if re.search(pattern, said, re.IGNORECASE):
            return ReviewError(f"{cause} {quoted}", fix)
    if is_dead:
        return SessionLost(f"The model service cannot go on with the Codex session. {quoted}", _OTHER_SESSION)
    return ReviewError(f"Codex failed. {quoted}", f"Run `{commands.DOCTOR}`, then {RETRY}.")


def unknown_session(session_id: str) -> SessionLost:
    return SessionLost(
        f"Codex does not know the session {session_id}: it is deleted, archived or damaged.", _OTHER_SESSION
    )


def no_code_mode(said: str) -> ReviewError:
    return ReviewError(
        f"Codex can run no command, because its installation lacks codex-code-mode-host. {one_line(said, 400)}",
        f"Codex must be installed again. {INSTALL}",
    )


def unreachable(seconds: int, said: str) -> ReviewError:
    return ReviewError(
        f"The model service is unreachable: Codex tried to reconnect for {seconds} seconds. "
        f"Codex said: {one_line(said)}",
        f"Check the network and any proxy, then {RETRY}.",
    )
