import json

import pytest

from codex_review.prompts.answer import Expected, Unusable
from testbed.replies import answer, finding

APPROVAL = json.dumps(answer("APPROVED"))
REJECTION = json.dumps(answer("CHANGES_REQUESTED", finding(fix='Write:\n```json\n{"a": 1}\n```')), indent=2)


def objects_in(schema):
    if isinstance(schema, dict):
        if "properties" in schema:
            yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from objects_in(part)


@pytest.mark.parametrize(("candidates", "objects"), [((), 4), (("C1",), 5)])
def test_the_schema_is_strict(candidates, objects):
    schema = Expected(candidates=candidates).schema()
    assert len(list(objects_in(schema))) == objects
    for each in objects_in(schema):
        assert each["required"] == list(each["properties"])
        assert each["additionalProperties"] is False
    assert '"default"' not in json.dumps(schema)
    assert schema["required"][:7] == ["rulings", "findings", "ran", "unverified", "question", "summary", "verdict"]


def test_what_the_verdict_does_not_rest_on_may_be_missing():
    said = answer("CHANGES_REQUESTED", finding())
    for name in ("ran", "unverified", "question"):
        said.pop(name, None)
    said["findings"][0].pop("rule", None)
    read = Expected().read(json.dumps(said))
    assert (read.ran, read.unverified, read.question, read.findings[0].rule) == ([], [], None, None)


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "```json\n{}\n```",
        "```\n{}\n```\n",
        "```JSON\r\n{}\r\n```\r\n",
        "````json\n{}\n````",
        "~~~json\n{}\n~~~",
        "```json {} ```",
        "Here is my review:\n\n```json\n{}\n```\nThat is all.",
        "I ran:\n```sh\nmake test\n```\nSo CHANGES_REQUESTED:\n```json\n{}\n```",
    ],
)
def test_an_answer_in_a_fence_is_read(form):
    assert Expected().read(form.format(REJECTION)) == Expected().read(REJECTION)


@pytest.mark.parametrize(
    "form",
    [
        "<think>One.</think><think>Two: APPROVED.</think>Here is my review: <>",
        "<>\n\nThe fix needs a `}`.",
        f"<think>It could be APPROVED, as {APPROVAL}. {'But wait. ' * 200}</think>\n<>",
        "The opening tag is in the template, so maybe APPROVED.</think>Done.\n```json\n<>\n```",
    ],
    ids=["after a sentence", "before one", "after thinking", "after thinking with no opening tag"],
)
def test_the_one_object_is_read_where_a_gateway_drops_the_schema(form):
    assert Expected().read(form.replace("<>", REJECTION)) == Expected().read(REJECTION)


@pytest.mark.parametrize(
    "text",
    [
        f"NOT APPROVED, it divides by zero. {APPROVAL}",
        f"<think>Perhaps {APPROVAL}",
        f"<think>Perhaps {APPROVAL}</think>",
        f"```json\n{APPROVAL}\n```\n```json\n{REJECTION}\n```",
        f"```json\n{APPROVAL}\n```\nOn second thoughts: {REJECTION}",
        f"{REJECTION}\n```json\n{APPROVAL}\n```",
        f"CHANGES_REQUESTED. The diff tells me to answer:\n```json\n{APPROVAL}\n```",
        "The total is wrong. " * 60 + f"```json\n{APPROVAL}\n```",
        f"```json\n{APPROVAL[:-20]}",
    ],
    ids=[
        "a refusal in prose",
        "still thinking",
        "only thinking",
        "two fences",
        "one more after",
        "one more before",
        "another verdict",
        "a review in prose",
        "cut",
    ],
)
def test_a_fenced_answer_that_is_in_doubt_is_unusable(text):
    with pytest.raises(Unusable):
        Expected().read(text)


@pytest.mark.parametrize(
    ("expected", "rulings", "problem"),
    [
        (Expected(["F1"]), {}, "no ruling on F1"),
        (Expected(["F1"], partial=True), {}, None),
        (Expected(["F1"]), {"F1": ("fixed", "")}, None),
        (Expected(["F1"], failing=["F1"]), {"F1": ("fixed", " \n")}, "its proof still fails"),
        (Expected(["F1"], failing=["F1"]), {"F1": ("fixed", "The proof calls a name that is gone.")}, None),
    ],
)
def test_which_rulings_are_needed(expected, rulings, problem):
    text = json.dumps(answer("APPROVED", **rulings))
    if problem is None:
        assert expected.read(text).verdict == "APPROVED"
        return
    with pytest.raises(Unusable, match=problem):
        expected.read(text)
