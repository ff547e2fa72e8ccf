import os
from unittest import mock

import pytest
from msgspec.structs import replace

from codex_review.change.presentation import Source
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.model.finding import Finding
from codex_review.rounds import places
from codex_review.secrets.masker import Masker
from testbed.replies import approve, finding, send_back
from tests.project import CHANGED, Project

GET = "def get(key):\n    if key not in cache:\n        return None\n    return cache[key]\n\n"
LOAD = "def load(path):\n    if not exists(path):\n        return None\n    return read(path)\n\n"
OTHER = "".join(f"def other_{number}():\n    return {number}\n\n" for number in range(4))
TEXT = GET + OTHER + LOAD
# The second `return None`.
LINE = 20


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("places")) as project, mock.patch.dict(os.environ, project.env, clear=True):
        project.start_repository({"a.py": ""})
        with private_objects(find(project.repo), inside=project.root) as private:
            yield private


def source(objects, text, is_kept=True):
    options = ["-w"] if is_kept else []
    return Source(text, objects.git.text("hash-object", *options, "--stdin", stdin=text.encode()))


def raised(cited, line=LINE, quote="return None"):
    new = Finding(phase="code", severity="critical", title="Wrong", file="a.py", line=line, quote=quote)
    return places.located(new, cited, Masker())


@pytest.mark.parametrize(
    ("line", "quote", "expected"),
    [
        (LINE, "return None", (LINE, "confirmed")),
        (LINE - 2, "return  None", (LINE, "corrected")),
        (3, "return None\n    return read(path)", (LINE, "corrected")),
        (None, "+    return read(path)", (LINE + 1, "confirmed")),
        (18, "def load(path):\n...\n    return read(path)", (18, "confirmed")),
        (4, None, (4, "confirmed")),
        (400, None, (400, "not found")),
        (4, "return nothing", (4, "not found")),
        (4, "+", (4, "not found")),
    ],
)
def test_a_cited_place_is_checked(line, quote, expected):
    found = raised(Source(TEXT), line, quote)
    assert (found.line, found.place) == expected


EDITS = {
    "lines above": ("# a\n# b\n" + TEXT, LINE + 2, False),
    "a twin comes nearer": ("\n" * 17 + TEXT, LINE + 17, False),
    "all of it indented": ("class A:\n" + "".join(f"    {line}\n" for line in TEXT.splitlines()), LINE + 1, False),
    "other line ends": ("# a\r\n" + TEXT.replace("\n", "\r\n"), LINE + 1, False),
    "its function moved": (LOAD + GET + OTHER, 3, False),
    "edited": (GET + OTHER + LOAD.replace("return None", "raise Missing"), LINE, True),
    "removed": (GET + OTHER, 17, True),
}


@pytest.mark.parametrize("is_kept", [True, False], ids=["by the diff", "with no earlier version"])
@pytest.mark.parametrize(("text", "line", "displaced"), EDITS.values(), ids=EDITS)
def test_a_finding_follows_its_own_line_and_no_twin(objects, text, line, displaced, is_kept):
    before = source(objects, TEXT if is_kept else f"{TEXT}# not kept\n", is_kept)
    moved = places.followed(raised(before), source(objects, text), objects, Masker())
    assert (moved.line, moved.displaced) == (line, displaced)
    assert moved.excerpt.text.split("\n")[line - moved.excerpt.first_line] == text.split("\n")[line - 1].rstrip()


def test_the_fix_is_the_hunk_at_its_line_and_an_undone_edit_puts_it_back(objects):
    before = source(objects, TEXT)
    edited = source(objects, "# far away\n" + EDITS["edited"][0])
    moved = places.followed(raised(before), edited, objects, Masker())
    assert "-        return None\n+        raise Missing" in moved.fix_diff
    assert "far away" not in moved.fix_diff
    back = places.followed(moved, before, objects, Masker())
    assert (back.line, back.displaced) == (LINE, False)


def test_a_fix_holds_no_part_of_a_secret(objects):
    body = "".join(f"{'MIIEvQIBADANBgkq'[number:]}{'Zm9vYmFy' * 6}\n" for number in range(10))
    key = f'KEY = """\n-----BEGIN {"PRIVATE"} KEY-----\n{body}-----END {"PRIVATE"} KEY-----"""\n'
    first = raised(source(objects, key + "use(KEY)\n"), 14, "use(KEY)")
    fix = places.followed(first, source(objects, key + "use(KEY, 2)\n"), objects, Masker()).fix_diff
    assert "+use(KEY, 2)" in fix
    assert "Zm9vYmFy" not in fix


@pytest.mark.parametrize(("text", "_", "displaced"), EDITS.values(), ids=EDITS)
def test_code_is_unchanged_wherever_it_moves_but_not_by_its_twin(objects, text, _, displaced):
    assert places.is_unchanged(raised(source(objects, TEXT)), source(objects, text), Masker()) is not displaced


def test_a_longer_line_is_a_change():
    assert not places.is_unchanged(raised(Source("x = 1\n"), 1, "x = 1"), Source("x = 10\n"), Masker())


@pytest.mark.parametrize(("status", "expected"), [("open", True), ("waived", False)])
def test_a_waiver_is_about_the_code_as_it_was_then(objects, status, expected):
    """An edit before the waiver is part of what was waived, and one after it is not."""
    edited = EDITS["edited"][0]
    first = replace(raised(source(objects, TEXT)), status=status)
    waived = replace(places.followed(first, source(objects, edited), objects, Masker()), status="waived")
    for text in (edited, f"# a\n{edited}"):
        assert places.is_unchanged(waived, source(objects, text), Masker()) is expected


def test_a_finding_follows_its_file_through_a_rename(cycle):
    cycle.code(send_back(finding(file="app.py", line=6, quote="/ len(prices)")))
    (cycle.repo / "app.py").unlink()
    cycle.write("prices.py", "# Prices\n" + CHANGED.replace("len(prices)", "max(len(prices), 1)"))
    cycle.code(approve(F1="fixed")).ok()
    (fixed,) = cycle.record()["findings"]
    assert (fixed["file"], fixed["line"]) == ("prices.py", 7)
    assert "+    return total(prices) / max(len(prices), 1)" in fixed["fix_diff"]
