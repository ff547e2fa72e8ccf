"""Telling a credential from a placeholder, a reference, an ordinary word or code."""

import re

from codex_review.secrets.names import HINT, Certainty, words_of
from codex_review.secrets.syntax import word_set

MASK = "[secret masked]"

# A value of nothing but these words is a name, a default or a placeholder.
_ORDINARY = word_set("""
    password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys api apikey auth authorization
    credential credentials access refresh private client bearer basic oauth jwt session id user username name login
    admin root guest db database postgres postgresql mysql mariadb mongo mongodb redis rabbitmq minio minioadmin elastic
    localhost local development dev production prod staging test testing debug app default current new old confirm
    true false yes no on off none null nil undefined empty unset required optional include omit same origin inherit
    enabled disabled auto always never read write string str text number int integer boolean bool bytes object any
    example sample dummy fake mock placeholder changeme changeit change replace me it this fill in set todo tbd fixme
    redacted masked hidden removed foo bar baz value here my the a an some not real x input field type env file header
    wrong invalid bad missing unused unknown error from to hashed encrypted tls ssl cert
    passwort kennwort geheimnis wachtwoord senha salasana parola adgangskode passord heslo geslo lozinka
""")
_SENTENCE_WORDS = word_set("the a an is are be to of for your you must not no or and in with please enter this de")
_INTERPOLATION = r"\$\(.*\)|`.*`|\$\{|\{\{|\{%|<%|<\?|#\{|\\\(|^\{.*\}$|\{[\w.\[\]'\"!:]*\}"
_CALL = r"(?:^|[\s;|&+=,.:(\[{])[A-Za-z_]\w*+\((?:$|[\"']|[^()]*\)(?!\w))"
_REFERENCE = (
    r"^[<\[(].*[>\])]$|^[$@%*!:&][A-Za-z_.:]+\d?%?$|\$[A-Z_]{2,}\d?\b|^\$\d$|%[sdvr]\b|%\(|\.\.\.|…|\*\*\*|[xX]{4}"
    r"|^_*[A-Z]+\d?(?:_+[A-Z]+\d?)+_*$|^--?[a-z-]+$|^\^|\\[dws]|\(\?|\[[aA0]-|^(?:required|nullable|sometimes)\|"
    r"|^#[0-9a-fA-F]{6}$|^(?:MY|my)_?(?:TOKEN|KEY|token|key)\d?$"
)
_PLACE = (
    r"[a-z][a-z0-9+]*://|(?:arn|vault|env|file|classpath|projects)[:/]|ENC[\[(]|(?:~|\.\.?)/|/[a-z]{3,}/|[A-Z]:\\"
    r"|sha\d+[-:]|[\w./-]+\.(?:pem|key|json|txt|ya?ml|p12|crt|pub|html|py|js|ts)$"
)


def looks_generated(value: str) -> bool:
    """Random text changes between letters, cases and digits all the time. Names do not."""
    pieces = [piece for piece in re.findall(r"[A-Za-z0-9]+", value[:200]) if len(piece) > 3]
    length = sum(map(len, pieces))
    if length < 12:
        return False
    stretches = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", " ".join(pieces)))
    changes = stretches - len(pieces)
    return changes >= 4 and changes * 4 >= length


def is_wordy(value: str) -> bool:
    """Mostly words, as a long identifier or a path is."""
    start = value[:200]
    return sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[/_.-]", start))) >= 0.75 * len(start)


def is_code(value: str) -> bool:
    """Something that may run. A random key can look like a call by chance, but it then names nothing."""
    if re.search(_INTERPOLATION, value[:1000]):
        return True
    if "(" not in value or not re.search(_CALL, value):
        return False
    return bool(re.search(r"""[\s."'/;]""", value)) or len(value) < 32 or is_wordy(value)


def is_ordinary(value: str, name: str = "") -> bool:
    """A placeholder, a well-known default, or the name itself over again."""
    words = words_of(value)
    # A form's second field is `password2`.
    if words and len(words[-1]) == 1 and not value.istitle():
        words.pop()
    if not value.isascii():
        return value.istitle() and value.isalpha()
    if words and (words[0].startswith("your") or words[-1] == "here") and not looks_generated(value):
        return True
    return set(words) <= _ORDINARY.union(words_of(name))


def is_place(value: str) -> bool:
    """A path, an address or an id that says where a credential is."""
    return re.match(_PLACE, value) is not None


def is_credential(value: str, certainty: Certainty, name: str = "") -> bool:
    """Judge a literal that stands under `name`."""
    if not certainty or len(value) < 4 or MASK[:7] in value or is_place(value) or is_code(value):
        return False
    if re.search(r"\s", value):
        return certainty is Certainty.CERTAIN and _is_passphrase(value)
    if looks_generated(value):
        return True
    if re.search(_REFERENCE, value) or is_ordinary(value, name) or _is_dotted_name(value):
        return False
    if certainty is Certainty.CERTAIN:
        return True
    if certainty is Certainty.LIKELY and name.isupper() and len(value) >= 15 and "." not in value:
        return True
    if not (re.search(r"\d", value) and re.search(r"[A-Za-z]", value)):
        return False
    if certainty is Certainty.LIKELY:
        return len(value) >= 7 and not re.search(r"\.|^[a-z]+\d?(?:[_-](?:[a-z]+\d?|\d{1,3}))+$", value)
    return re.search(r"[A-Za-z0-9]{20}", value) is not None and not is_wordy(value)


def _is_passphrase(value: str) -> bool:
    """A few plain words that are no sentence, as a label or a message would be."""
    if not re.fullmatch(r"[^\W_]\w*(?: \w+){1,23}!?", value) or re.search(HINT, value.lower()):
        return False
    if re.search(r"[A-Za-z]\d|\d[A-Za-z]", value):
        return True
    is_unusual = re.search(r" \d{2,}!?$", value) or (value.count(" ") >= 2 and value.islower())
    return bool(is_unusual) and _SENTENCE_WORDS.isdisjoint(value.lower().split())


def _is_dotted_name(value: str) -> bool:
    return bool(
        re.fullmatch(r"[A-Za-z_][\w-]*(?:(?:\.|::|/)[A-Za-z_][\w-]*)+", value) and re.search(HINT, value.lower())
    )
