"""Credentials that their own shape gives away: providers' tokens, JWTs, and those in URLs, headers and commands."""

import re
from collections.abc import Iterator

from codex_review.secrets.names import Certainty, certainty_of
from codex_review.secrets.randomness import is_random, looks_generated
from codex_review.secrets.syntax import Span, line_before
from codex_review.secrets.values import is_credential

_BASE62 = "[A-Za-z0-9]"
_BASE64URL = "[A-Za-z0-9_-]"

# A token's prefix, and what follows it. A pattern is compiled only for a text that holds its prefix.
_TOKENS = {
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _BASE62 + "{20,}"),
    "github_pat_": "[A-Za-z0-9_]{22,}",
    **dict.fromkeys(("glpat-", "glptt-", "glrt-", "gldt-", "gloas-"), _BASE64URL + r"{20,}(?:\.\w\w\.\w{9})?"),
    **dict.fromkeys(("AKIA", "ASIA"), "[A-Z0-9]{16}(?![A-Za-z0-9])"),
    "AIza": _BASE64URL + "{35,}",
    "GOCSPX-": _BASE64URL + "{20,}",
    "ya29.": "[A-Za-z0-9_.-]{20,}",
    "1//0": _BASE64URL + "{30,}",
    "sk-": _BASE64URL + "{20,}",
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), _BASE62 + "{16,}"),
    "xox": "[abeprs]-[A-Za-z0-9-]{10,}",
    "xapp-": r"\d-[A-Za-z0-9-]{10,}",
    "SG.": rf"{_BASE64URL}{{16,32}}\.{_BASE64URL}{{30,}}",
    "npm_": _BASE62 + "{36,}",
    "pypi-": "Ag" + _BASE64URL + "{30,}",
    "rubygems_": "[a-f0-9]{48}",
    **dict.fromkeys(("hf_", "gsk_", "r8_", "xai-", "pplx-", "lin_api_", "ntn_", "sbp_", "nfp_"), _BASE62 + "{30,}"),
    **dict.fromkeys(("dckr_pat_", "hvs.", "hvb.", "sb_secret_", "sq0atp-", "sq0csp-", "figd_"), _BASE64URL + "{22,}"),
    **dict.fromkeys(("dop_v1_", "doo_v1_", "shpat_", "shpss_", "shpca_", "dapi", "pul-"), "[a-f0-9]{32,}"),
    **dict.fromkeys(("glsa_", "glc_", "sntrys_", "sntryu_", "ATATT3", "PMAK-", "tskey-"), "[A-Za-z0-9_=+/-]{30,}"),
    "dp.": r"(?:pt|st|sa)\.[\w.-]{40,}",
    "django-insecure-": "[a-z0-9!@#$%^&*(_=+)-]{40,}",
    "AGE-SECRET-KEY-": _BASE62 + "{20,}",
    "eyJ": rf"{_BASE64URL}{{8,}}+(?:\.{_BASE64URL}{{2,}}+){{0,4}}",
}

_USER_AND_PASSWORD = r"""["'][^"'\n]{1,100}["'], ?["']([^"'\s]+)["']"""

_SHELL_WORD = r"""["']?((?<=')[^\s']+|(?<=")[^\s"]+|[^\s"'`;|&<>()\\]+)"""
# Programs, each with its option for a password.
_LOGINS = (("mysql", "-p"), (" login", "-p "), ("redis-cli", "-a "), ("sqlcmd", "-P ?"))

# A text that must be there, and a pattern whose last group is the credential.
_IN_CONTEXT = (
    ("hooks.slack.com/", r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w{1,20}/){2}([\w/]{16,})"),
    ("/api/webhooks/", r"/api/webhooks/\d+/([\w-]{30,})"),
    (":AA", r":(?<=\d{8}:)(AA[\w-]{33})"),
    (".atlasv1.", r"\.atlasv1\.([\w-]{40,})"),
    ("sig=", r"sig=(?<=[?&;]sig=)([\w%+/=]{30,})"),
    ("Signature=", r"Signature=(?<=[?&-]Signature=)([\w%+/=~-]{27,})"),
    ("@tcp(", r""":([^\s:"'`]{1,100})@tcp\("""),
    ('"kty"', r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{22,})"'),
    (", passw", r""", passw(?:or)?d = ["'][^"'\n]*["'], ["']([^"'\s]+)["']"""),
    ("SecureString ", r"""SecureString (?:-String )?["']([^"'\s]+)["']"""),
    ("jwt.", r"""jwt\.(?:sign|verify|encode|decode)\((?:\w+|\{[^{}\n]{0,200}\}), ?["']([^"'\s]+)["']"""),
    *((call, re.escape(call) + _USER_AND_PASSWORD) for call in ("login(", "auth=(", "Auth(", "Credential(")),
    *((call, re.escape(call) + r"[^\n]{1,200}?, ?" + _USER_AND_PASSWORD) for call in ("PDO(", "getConnection(")),
    ("jdbc:oracle:", r"jdbc:oracle:\w+:\w+/([^\s@]+)@"),
    ("IDENTIFIED ", r"IDENTIFIED (?:WITH \w+ )?BY '([^'\s]+)'"),
    ("identified ", r"identified (?:with \w+ )?by '([^'\s]+)'"),
    ("sshpass", rf"sshpass -p ?{_SHELL_WORD}"),
    ("curl", r"""curl\b[^\n|;]{0,200}? (?:-u ?|--user[ =])["']?[\w.@-]+:([^\s"'`;|&<>()\\]+)"""),
    *(
        (program, rf"""{program}\w{{0,9}} [^\n|;&]{{0,200}}?(?<= ){option}{_SHELL_WORD}""")
        for program, option in _LOGINS
    ),
)
# As above, but the pattern's first group is a name, which must say that the second is a credential.
_UNDER_A_NAME = (
    (":-", r"\b(\w++)(?:: |=)\"?\$\{\w+:-([^\s}$]+)\}"),
    ("--", r"""--(?<=["']--)([\w-]+)["'],[-+\s]*["']([^"'\s]+)["']"""),
    (".fetch(", r"""\.fetch\(["':](\w+)["']?\) \{ ["']([^"'\s]+)["']"""),
)
_USER_IN_URL = r"""://([^\s/:"'`<>\\]{0,200}+)(?::([^\s"`\\]{1,200}))?@[\w\[$\{]"""
_SCHEME = r"(?:bearer|basic|token) ([a-z0-9._~+/=!@#$%^&*-]{8,}+)(?![(\[{])"


def token_spans(text: str, lowered: str) -> Iterator[Span]:
    for prefix, rest in _TOKENS.items():
        if prefix in text:
            yield from _provider_tokens(text, prefix, rest)
    for needed, pattern in _IN_CONTEXT:
        if needed in text:
            matches = re.finditer(pattern, text)
            yield from (match.span(1) for match in matches if is_credential(match[1], Certainty.CERTAIN))
    yield from _under_a_name(text)
    if 'key="' in lowered or "key = " in lowered or 'key": "' in lowered or "key: " in lowered:
        yield from _under_bare_key(text, lowered)
    if "://" in text and "@" in text:
        yield from _in_urls(text)
    if "bearer " in lowered or "authorization" in lowered:
        yield from _in_headers(text, lowered)


def _provider_tokens(text: str, prefix: str, rest: str) -> Iterator[Span]:
    start = re.escape(prefix)
    # No letter comes before a token, unless it ends an escape such as \n, \x00 or %3D.
    boundary = rf"(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})|(?<=%\w\w{start})|(?<=\\x\w\w{start}))"
    for match in re.finditer(f"{start}{boundary}({rest})", text):
        if _is_token(prefix, match[1]):
            yield match.span()


def _is_token(prefix: str, body: str) -> bool:
    if re.search(r"^[^A-Za-z0-9]*(?:\w{1,5}-){0,2}[xX_-]+$", body):
        return False
    if prefix == "eyJ":
        return body.count(".") >= 2
    # Names start with these too: `sk-learn-model-selection-helpers`, `hf_hubDownloadWithProgressAndRetries`.
    if len(prefix) <= 4 and not prefix.startswith(("gh", "A")):
        is_name = not is_random(body) or not re.search(r"[A-Za-z0-9]{10}", body)
        return not is_name or body.startswith(("ant-api", "proj-", "b-", "p-"))
    return True


def _under_a_name(text: str) -> Iterator[Span]:
    for needed, pattern in _UNDER_A_NAME:
        if needed in text:
            matches = re.finditer(pattern, text)
            yield from (match.span(2) for match in matches if is_credential(match[2], certainty_of(match[1]), match[1]))


def _under_bare_key(text: str, lowered: str) -> Iterator[Span]:
    """Much is called `key`. Hashes and ids are in one case, and public keys start as their formats do."""
    for match in re.finditer(r"""key(?<![\w-]key)"? ?[:=] ?["']([\w+/-]{30,}+=*)["']""", lowered):
        value = text[match.start(1) : match.end(1)]
        is_public = value.startswith(("MFkw", "MCow", "MIGf", "MII", "AAAA", "pk_"))
        if value not in (value.lower(), value.upper()) and not is_public and looks_generated(value):
            yield match.span(1)


def _in_urls(text: str) -> Iterator[Span]:
    for match in re.finditer(_USER_IN_URL, text):
        user, password = match[1], match[2]
        if not password:
            continue
        # The pattern takes the last @, since passwords hold some. Only the one before the path ends the password.
        password = re.sub(r"(?<=.)@[a-z][a-z0-9.-]++(?::\d+)?(?:/[\w/-]*+(?:\?\w+=|[,'])|[,']).*", "", password)
        is_port = re.match(r"\d{2,5}[/?,'<]", password) and not is_random(password.lstrip("0123456789"))
        if not is_port and not user.startswith("[") and is_credential(password, Certainty.CERTAIN, user):
            yield match.start(2), match.start(2) + len(password)
    # A token can stand in the user's place.
    for match in re.finditer(r"://([\w-]{20,200}+)(?::[\w-]{0,20})?@", text):
        if is_credential(match[1], Certainty.POSSIBLE):
            yield match.span(1)


def _in_headers(text: str, lowered: str) -> Iterator[Span]:
    for match in re.finditer(_SCHEME, lowered):
        start, end = match.span(1)
        value = text[start:end].rstrip(".")
        if "authorization" in line_before(lowered, start)[-40:]:
            is_secret = is_credential(value, Certainty.LIKELY)
        else:
            is_secret = match[0].startswith("bearer") and is_credential(value, Certainty.POSSIBLE)
        if is_secret:
            yield start, start + len(value)
