"""How surely the name of a variable, key or column says that its value is a credential."""

import re
from enum import IntEnum
from functools import lru_cache

from codex_review.secrets.syntax import word_set

# Every name that `certainty_of` accepts holds one of these, in lower case.
HINT = r"pass|pwd|secret|token|key|auth|cred|psk|cookie|_pw\b|_pat\b"


class Certainty(IntEnum):
    NONE = 0
    POSSIBLE = 1  # `STRIPE_KEY`: only a value that looks generated is a credential.
    LIKELY = 2  # `token`: so is a value of letters and digits.
    CERTAIN = 3  # `password`: so is any value that is no placeholder.


_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "secret", "requirepass", "sshpass", "dbpass", "storepass")
_SHORT_FOR_PASSWORD = word_set("pass pwd pw psk")
_LIKELY = word_set("auth authorization credential credentials creds pat")
_POSSIBLE = word_set("passwords secrets apikeys cookie")
_SECRET_KINDS = word_set("""
    api secret access private auth master encryption signing app client license licence account shared preshared
    refresh bearer bot admin service subscription consumer jwt hmac
    github gh gitlab npm pypi slack discord telegram vault sentry hf jira deploy webhook oauth
""")
_ACCOUNTS = word_set("db database mysql pg redis smtp mail email ftp admin root user proxy wifi ldap login")
# These may follow the word that decides: `API_KEY_PROD`, `secret_key_base`, `client-key-data`.
_QUALIFIERS = word_set("""
    prod production dev development staging stage test live local old new value base data b hex str string raw plain
    text default v
""")
# What is about a credential, but is none: `TOKEN_URL`, `password_field`, `publicKey`, `existingSecret`.
_ABOUT_AFTER = word_set("""
    id ids url uri endpoint host name names file path dir env var field label hash digest sha checksum fingerprint type
    length len size count limit ttl regex re pattern header prefix suffix param format algorithm arn ref version
    sock socket helper command cmd store provider method mode policy chars alphabet error message address user username
""")
_ABOUT_BEFORE = word_set("""
    public pub publishable site cache primary foreign sort partition idempotency object row etag hashed existing
    pull request lock page next continuation cancellation csrf xsrf config is has show hide forgot reset change enter
    invalid host no ask skip generate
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
    pairs = list(zip(["", *words], words, strict=False))
    certainty = _of_word(*pairs[-1], name.isupper())
    if certainty:
        return certainty
    # `API_KEY_STRIPE`, `password_of_admin`
    earlier = max((_of_word(before, word, False) for before, word in pairs[:-1]), default=Certainty.NONE)
    if earlier is Certainty.CERTAIN and words[-1] in _ACCOUNTS:
        return earlier
    return min(earlier, Certainty.POSSIBLE)


def _of_word(before: str, word: str, is_upper_case: bool) -> Certainty:
    if before in _ABOUT_BEFORE:
        return Certainty.NONE
    if word.endswith(_PASSWORD_ENDINGS):
        return Certainty.CERTAIN
    if word in _SHORT_FOR_PASSWORD:
        if before in _ACCOUNTS or (before and is_upper_case):
            return Certainty.CERTAIN
        return Certainty.LIKELY
    if word.endswith(("key", "token")):
        kind = word.removesuffix("key").removesuffix("token") or before
        if kind in _SECRET_KINDS:
            return Certainty.CERTAIN
        if word.endswith("token"):
            return Certainty.LIKELY
        if word == "key" and before:
            return Certainty.POSSIBLE
    if word in _LIKELY:
        return Certainty.LIKELY
    if word in _POSSIBLE or (word in ("keys", "tokens") and before in _SECRET_KINDS):
        return Certainty.POSSIBLE
    return Certainty.NONE
