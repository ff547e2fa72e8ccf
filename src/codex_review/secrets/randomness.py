"""Telling what a generator made from what a person wrote."""

import re
from functools import cache

# The letters that usually follow each one in English words and names. That is half of all pairs.
_USUAL_PAIRS = """
    a:bcdefgiklmnprstuvwxy b:abceijlorsuy c:acehiklmorstuy d:abcdefgilnorstuy e:abcdefghiklmnopqrstuvwxy f:aefilorstuy
    g:aeghilnorsu h:aeilorstuy i:abcdefgklmnoprstvxz j:aeou k:aeilns l:acdefiklmnopstuvy m:abdeilmopstu
    n:abcdefghiklmnoprstuvy o:abcdefgiklmnoprstuvwxy p:adehiloprstuy q:u r:abcdefgiklmnoprstuvwy
    s:acdefghiklmnopqrstuwy t:abcdefhilmnoprstuwy u:abcdefgilmnoprst v:aeio w:aehilnors x:ceipt y:ceilmnopst z:aei
"""
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_ODDITIES = (
    r"[!-+;-@\[-^`{-~]",  # A symbol that does not separate words.
    r"(?<=[A-Za-z])[0-9]",
    r"[0-9](?=[A-Za-z])",
    r"(?<=[a-z])[A-Z](?![a-z]{3})",  # A capital that begins no word.
    r"[A-Z](?=[A-Z][a-z])",
    r"(?i)[b-df-hj-np-tv-xz](?=[b-df-hj-np-tv-xz]{3})",  # Consonants that cannot be spoken.
)
_HEXADECIMAL = r"(?i)(?=.*[a-f][0-9])(?=.*[0-9][a-f])[0-9a-f-]{12,}"
_SAMPLE = 200
# Words and names have about 0.25 surprises for each character, and generated text about 1.
_RANDOM = 0.5
_SURELY_RANDOM = 0.8
_LONG_ENOUGH = 12


def is_random(value: str) -> bool:
    """A short value can seem so by chance, so this is for one that stands where a credential is expected."""
    sample = value[:_SAMPLE]
    return _surprises(sample) > _RANDOM * len(sample) or re.fullmatch(_HEXADECIMAL, sample) is not None


def looks_generated(value: str) -> bool:
    """Random for long enough to be recognised anywhere."""
    sample = value[:_SAMPLE]
    runs = "".join(re.findall(r"[A-Za-z0-9]{4,}", sample))
    if len(runs) >= _LONG_ENOUGH and is_random(runs):
        return True
    # Symbols break up a password's runs. A pattern or a format has more of them, or fewer kinds of characters.
    kinds = [len(re.findall(kind, sample)) for kind in ("[a-z]", "[A-Z]", "[0-9]")]
    is_mixed = sorted(kinds)[1] >= 2 and 3 * sum(kinds) >= 2 * len(sample)
    return len(sample) >= _LONG_ENOUGH and is_mixed and _surprises(sample) > _SURELY_RANDOM * len(sample)


def _surprises(text: str) -> int:
    """Each word, unusual pair of letters and oddity counts as one, and a very short word as two."""
    surprises = sum(len(re.findall(oddity, text)) for oddity in _ODDITIES)
    for word in re.findall(_WORD, text):
        letters = word.lower()
        surprises += 2 if len(word) <= 2 else 1
        surprises += sum(letters[start : start + 2] not in _usual_pairs() for start in range(len(word) - 1))
    return surprises


@cache
def _usual_pairs() -> frozenset[str]:
    return frozenset(row[0] + letter for row in _USUAL_PAIRS.split() for letter in row[2:])
