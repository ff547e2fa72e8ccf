"""The one test of whether a value is a credential."""

import re

from codex_review.secrets.names import Certainty, words_of
from codex_review.secrets.randomness import is_random, looks_generated
from codex_review.secrets.syntax import word_set

MASK = "[secret masked]"

# A value of nothing but these words is a default or a placeholder.
_PLACEHOLDER_WORDS = word_set("""
    password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys api apikey auth credentials
    access private client bearer oauth jwt user username name admin root guest db database postgres postgresql mysql
    mariadb mongo mongodb redis rabbitmq minio minioadmin elastic localhost local development dev production test
    app default true false none null required string example sample dummy fake placeholder changeme changeit change
    me redacted foo bar value my the a an some not must should please cannot optional enabled disabled always never
""")
# Syntax that takes too many characters to turn up in a generated password.
_SYNTAX = (
    # A substitution, or a call.
    r"\A(?:\$\(.*\)|\$\{.*\}|\{\{.*\}\}|<%.*%>|\{%.*%\}|\$[A-Z_]+\d?|[$%][A-Z\d]+(?:_[A-Z\d]+)+%?)\Z"
    r"""|[$#]\{(?:[a-z_.]{3,}|[A-Z_]{3,})\d?(?:\(\))?\}"""
    r"""|\A\{[a-z_.]+\d?(?:\(\)|![rs])?\}\Z|\A\{[a-z_]{3}[\w.\[\]]*\}|[a-z]{4}\(["'].*["']\)"""
    # A pattern, a colour, a date, a gap, or escaped letters, which are judged once they are unescaped.
    r"|\[\^?(?:a-[zf]|A-[ZF]|0-9)|\(\?[=!]\.\*|\{\d+,\d*\}|a-zA-Z|\\[dwsDWS]\\[dwsDWS]|\\[dwsDWS][+*{].*\$\Z"
    r"|\A#[0-9a-fA-F]{6}\Z|\A\d{4}-\d\d-\d\d\Z|\A\W+\Z|\.\.\.\Z|\*{5}|x{5}|X{5}|\\u[0-9a-fA-F]{4}"
    # A version, a shell's variables, a selector, an alias or a model's token.
    r"|\A[\^~<>=v]{0,2} ?\d+\.[\dx][\d.,<>=!~^|*x +-]*(?:@?[a-z]+[.\d]*)?\Z|\Av\d+\.\d+\.\d+|\A(?:\$[a-z_]+)+\Z"
    r"|\A[#*][a-z][a-z\d]*[-_][a-z_-]+\Z|\A<\|\w+\|>\Z"
    # An address or a file.
    r"|\A(?:/[a-z][a-z\d_.-]+){2,}/?\Z|\A[\d.:]+:\d+\Z"
    r"|\A(?:[a-z][a-z0-9+]{1,20}://|(?:arn|vault|env|file|classpath|projects|sha\d{3})[-:/]|ENC[\[(])"
    r"|\A(?:~|\.\.?)?/[a-z.]{3,}/|\A[A-Z]:\\+[A-Za-z]{4}|[\w./-]{2}\.(?:pem|key|json|txt|ya?ml|p12|crt|pub|[jt]sx?|py)\Z"
)
# The shorter forms of a reference or of code. They count only in a value that is not random.
_CODE = r"[A-Za-z_][\w.:]*+(?:\(.*\)|\[.*\])[\w.]*|.*\{[\w.\[\]'\"!:]*\}.*"
_REFERENCE = (
    rf"{_CODE}|<.*>|\[.*\]|\(.*\)|`.*`|[$@%*!&:][A-Za-z_.:]+\d?%?|.*(?:\$[A-Z_]{{3}}|%\(\w+\)s|[-_:/]%[sd]).*"
    r"|[A-Za-z_][\w-]*+(?:(?:\.|::|->)[A-Za-z_][\w-]*+)+|[a-z][\da-z_.-]*[/@][a-z][\da-z_./-]*"
)
# A digit or a symbol that touches a word is how a person makes a password of it.
_DECORATION = r"[A-Za-z][0-9]|[0-9][A-Za-z]|[0-9]{4}|\A[!-~]*[@#$%^&*+~!(){}\[\]<>;\\][!-~]*\Z"
# `correct-horse-battery-staple`
_PASSPHRASE = r"[a-z]{3,}(?:[.-][a-z]{3,}){3,}|[a-z]{4,}(?: [a-z]{4,}){3,}"
# `madeupmarmalade`, but not a long word with a usual ending, such as `unauthenticated`.
_RUN_TOGETHER = r"[a-z]{15,}(?<!ion|ons|ity|ies|ing|ive|ble|ent|ess|ous)(?<!ed|ly|al|ic)"
# Other languages have pairs of letters that English lacks, and a sentence has short words.
_NEVER_RANDOM = r"[A-Z]?[a-z]{1,9}(?:'s|[:!*])?|.*[^!-~].*"
# The name of a variable or a type says what it holds: `userPassword`, `Ed25519PrivateKey`, `float32`, `TestS3`.
_NAME = (
    r"(?:\w*[a-zA-Z\d]\.?(?=[A-Z])|[\w-]+[-_.])?(?i:passw|creds|secret|token|auth|private_?key|api_?key)[A-Za-z_]*"
    r"|(?i:u?int|float|utf|sha|base|oauth|aes|http|[ehr]s)-?\d{1,3}(?:mb4|\.\d|[-_][A-Za-z]+)?|argon2i?d?"
    r"|Test[A-Z]\w+|[\w/]+(?:Padding|With[A-Z]\w+)|(?:[A-Z]{0,3}[A-Z][a-z]{3,}){2,}\W*"
)
_LONGEST_NAME = 32
_SHORTEST = 6


def is_credential(value: str, certainty: Certainty, name: str = "") -> bool:
    """Generated text is one. So is what a person has made a password of. Words, references and code are not."""
    if not certainty or len(value) < _SHORTEST or MASK[:7] in value or is_syntax(value):
        return False
    sample = value[:1000]
    if certainty is not Certainty.CERTAIN and len(sample) < _LONGEST_NAME and re.fullmatch(_NAME, sample):
        return False
    if certainty is Certainty.POSSIBLE:
        return looks_generated(sample) and " " not in sample
    if is_placeholder(sample, name):
        return False
    if is_random(sample) and not re.fullmatch(_NEVER_RANDOM, sample):
        return True
    if re.fullmatch(_REFERENCE, sample):
        return False
    return _is_made_up(sample) or (certainty is Certainty.CERTAIN and " " not in sample)


def is_syntax(value: str) -> bool:
    return re.search(_SYNTAX, value[:1000]) is not None


def is_code(value: str) -> bool:
    return is_syntax(value) or (re.fullmatch(_CODE, value[:1000]) is not None and not is_random(value))


def is_placeholder(value: str, name: str = "") -> bool:
    """Also a well-known default, and the name itself over again."""
    # A form's second field is `password2`.
    words = words_of(re.sub(r"\A([a-z_]+)\d\Z", r"\1", value))
    if not words or not value.isascii():
        return False
    if words[0].startswith("your") or words[-1] == "here":
        return not is_random(value)
    return _PLACEHOLDER_WORDS.union(words_of(name)).issuperset(words)


def _is_made_up(value: str) -> bool:
    is_a_phrase = re.fullmatch(_PASSPHRASE, value) is not None
    # A message or a setting's name has one of the usual words.
    if (is_a_phrase or " " in value) and not _PLACEHOLDER_WORDS.isdisjoint(words_of(value)):
        return False
    return is_a_phrase or bool(re.search(_DECORATION, value.rstrip("!*")) or re.fullmatch(_RUN_TOGETHER, value))
