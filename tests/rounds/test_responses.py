import pytest

from codex_review.model.answers import responses

IDS = ["F1", "F2", "F3", "F6", "F12"]

CASES = {
    "a mention is no answer": (
        "- F3: fixed, capped.\n- F6: disputed, it cannot happen with the cap from F3.",
        {"F3": "fixed, capped.", "F6": "disputed, it cannot happen with the cap from F3."},
    ),
    "sub-bullets": (
        "- F1: fixed:\n  - a guard\n    - in two places\n  - a test\n- F2: disputed",
        {"F1": "fixed:\n- a guard\n  - in two places\n- a test", "F2": "disputed"},
    ),
    "a sub-bullet that mentions another": (
        "- F6: disputed\n  - F3 already caps it",
        {"F6": "disputed\n- F3 already caps it"},
    ),
    "a wrapped line that begins with an id": (
        "F6: disputed, given the cap from\nF3. It holds.",
        {"F6": "disputed, given the cap from\nF3. It holds."},
    ),
    "an indented paragraph": ("- F1: fixed.\n\n  It needed a lock.\n\nThanks.", {"F1": "fixed.\n\nIt needed a lock."}),
    "a paragraph between items": (
        "- F1: disputed.\n\nThe caller checks it.\n\n- F2: fixed.",
        {"F1": "disputed.\n\nThe caller checks it.", "F2": "fixed."},
    ),
    "announced code": ("- F1: see:\n\n```\nF2: no\n```", {"F1": "see:\n\n```\nF2: no\n```"}),
    "paragraphs": (
        "F1: fixed.\n\nWith a lock.\n\n- one\n- two\n\nF2: no.\nTests: all pass",
        {"F1": "fixed.\n\nWith a lock.\n\n- one\n- two", "F2": "no."},
    ),
    "two ids": ("- F1, F2: fixed", {"F1": "F1, F2: fixed", "F2": "F1, F2: fixed"}),
    "and": ("F1 and F12: fixed", {"F1": "F1 and F12: fixed", "F12": "F1 and F12: fixed"}),
    "a range": ("- F1-F3: ok", dict.fromkeys(["F1", "F2", "F3"], "F1-F3: ok")),
    "bold": (
        "1. **F1**: fixed\n2. **F2:** fixed\n3. **F3: disputed.** It holds",
        {"F1": "fixed", "F2": "fixed", "F3": "**F3: disputed.** It holds"},
    ),
    "a sentence": ("- F1 is fixed by a guard", {"F1": "F1 is fixed by a guard"}),
    "a remark in brackets": ("Done.\nF1 (critical): fixed", {"F1": "F1 (critical): fixed"}),
    "headings": (
        "## F1\nFixed.\n\n### How\nA guard.\n\n## F2 — no\n\n## Tests\nPass.",
        {"F1": "Fixed.\n\n### How\nA guard.", "F2": "no"},
    ),
    "one line": (
        "Added a guard. Addressed concerns: F1: fixed, see `a. F3: b`. F2: disputed; F3: fixed",
        {"F1": "fixed, see `a. F3: b`.", "F2": "disputed;", "F3": "fixed"},
    ),
    "no blank lines": (
        "What changed: x\nAddressed concerns:\n- F1: fixed\nF2: no\nTests: pass",
        {"F1": "fixed", "F2": "no"},
    ),
    "under a bullet": ("- Addressed:\n  - F1: fixed\n  - F2: no\n- Other", {"F1": "fixed", "F2": "no"}),
    "an unrelated sibling": ("- F1: fixed\n- Also renamed x\n- F2: no", {"F1": "fixed", "F2": "no"}),
    "a table": (
        "| Id | Answer | Why |\n|---|---|---|\n| F1 | fixed | a guard |\n| F2 | no | it holds |\n\nThanks.",
        {"F1": "fixed; a guard", "F2": "no; it holds"},
    ),
    "as an editor saves it": ("\ufeff    - f1: исправлено\r\n      полностью\r\n", {"F1": "исправлено\nполностью"}),
    "other words": ("F1x: no\n\nF1.py: no\n\nF1's cap\n\nF1@3fa9c2: no\n\n> F1: quoted\n\nF9: unknown", {}),
    "nothing said": ("- F1:", {}),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_an_answer_is_the_item_that_begins_with_the_id(text, expected):
    assert responses(text, IDS) == expected


def test_a_huge_text_gives_answers_of_a_bounded_size():
    assert len(responses("- F1: fixed, again\n" * 5000, IDS)["F1"]) == 8000
