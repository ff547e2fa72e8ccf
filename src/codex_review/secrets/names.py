"""How surely the name of a variable, key or column says that its value is a credential."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from codex_review.secrets.syntax import word_set

# Every name that `certainty_of` accepts holds one of these, in lower case.
HINT = r"pass|pwd|secret|token|key|auth|cred|psk|cookie|salt|_pw\b|_pat\b"


class Certainty(IntEnum):
    NONE = 0
    POSSIBLE = 1  # `STRIPE_KEY`: only a long random value is a credential.
    LIKELY = 2  # `password`, `token`: so is any value but words, which may be a label, a type or a rule.
    CERTAIN = 3  # The password's place in a URL or a login command: so is a word.


_ENDINGS = ("password", "passwd", "passphrase", "secret", "token", "requirepass", "sshpass", "dbpass", "storepass")
_LIKELY = word_set("pass pwd pw psk auth authorization credential credentials creds pat")
_POSSIBLE = word_set("passwords secrets apikeys cookie salt")
_SECRET_KINDS = word_set("""
    api secret access private auth master encryption signing app client license licence account shared preshared
    refresh admin service subscription consumer jwt hmac deploy webhook
""")
# These may follow the word that decides: `API_KEY_PROD`, `secret_key_base`, `client-key-data`.
_QUALIFIERS = word_set("""
    prod production dev development staging stage test live local old new value base data b hex str string raw plain
    text default v db admin root
""")
# What is about a credential, but is none: `TOKEN_URL`, `password_field`, `publicKey`, `existingSecret`.
_ABOUT_AFTER = word_set("""
    id ids url uri endpoint host name names file path dir env var field label hash digest sha checksum fingerprint type
    length len size count limit ttl regex re pattern header prefix suffix param format algorithm arn ref version
    sock socket helper command cmd store provider method mode policy chars alphabet error message address user username
""")
_ABOUT_BEFORE = word_set("""
    public pub publishable site cache primary foreign sort partition idempotency object row etag hashed existing
    pull request lock page next continuation cancellation csrf xsrf config is has host no ask skip max min
    show hide forgot reset change require
""")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name)]


@lru_cache(maxsize=4096)
def certainty_of(name: str) -> Certainty:
    words = [word for word in words_of(name) if not word.isdigit()]
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    if not words or words[-1] in _ABOUT_AFTER:
        return Certainty.NONE
    *earlier, last = [_of_word(before, word) for before, word in pairwise(["", *words])]
    # `API_KEY_STRIPE`, `password_of_ann`
    return last or min(max(earlier, default=Certainty.NONE), Certainty.POSSIBLE)


def _of_word(before: str, word: str) -> Certainty:
    if before in _ABOUT_BEFORE:
        return Certainty.NONE
    if word.endswith(_ENDINGS) or word in _LIKELY:
        return Certainty.LIKELY
    if word.endswith("key") and (word.removesuffix("key") or before) in _SECRET_KINDS:
        return Certainty.LIKELY
    if word in _POSSIBLE or (word == "key" and before) or (word in ("keys", "tokens") and before in _SECRET_KINDS):
        return Certainty.POSSIBLE
    return Certainty.NONE
