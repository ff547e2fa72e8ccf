"""Where a finding is: the place that it cites, and that code in a later tree."""

import hashlib

import pytest

from codex_review.change.presentation import Source
from codex_review.findings.citing import cited
from codex_review.findings.locate import located
from codex_review.git.blobs import Blobs
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.git.tree import Tree
from codex_review.model.finding import Finding
from codex_review.secrets.masker import Masker

GET = "def get(key):\n    if key not in cache:\n        return None\n    return cache[key]\n\n"
LOAD = "def load(path):\n    if not exists(path):\n        return None\n    return read(path)\n\n"
OTHER = "".join(f"def other_{number}():\n    return {number}\n\n" for number in range(4))
TEXT = GET + OTHER + LOAD
# The second `return None`.
LINE = 20


def raised(source, line=LINE, quote="return None"):
    new = Finding(phase="code", raised_as="critical", title="Wrong", file="c.py", line=line, quote=quote)
    return cited(new, source, Masker())


@pytest.fixture
def follow(history):
    """From one version of c.py to some files."""

    def place(before, files, is_kept=True, is_published=False, **citation):
        project = history.project
        point = project.git("rev-parse", "HEAD")
        blob = project.git("hash-object", *["-w"] * is_kept, "--stdin", stdin=before.encode())
        finding = raised(Source(before, "c.py", blob, point), **citation)
        for name, text in files.items():
            project.write(name, text)
        commit = project.commit()
        with private_objects(find(project.repo)) as objects:
            start = commit if is_published else point
            (found,) = located([finding], Tree(Blobs(objects), start, objects.between(start, commit)))
        return found.file, found.line, found.code_state

    return place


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


EDITED = GET + OTHER + LOAD.replace("return None", "raise Missing")
SAME = {
    "lines above": ("# a\n# b\n" + TEXT, LINE + 2),
    "a twin comes nearer": ("\n" * 17 + TEXT, LINE + 17),
    "all of it indented": ("class A:\n" + "".join(f"    {line}\n" for line in TEXT.splitlines()), LINE + 1),
    "other line ends": ("# a\r\n" + TEXT.replace("\n", "\r\n"), LINE + 1),
    "UTF-16": (f"# a\n{TEXT}".encode("utf-16"), LINE + 1),
    "its function moved": (LOAD + GET + OTHER, 3),
}


@pytest.mark.parametrize("is_kept", [True, False], ids=["by the diff", "with no earlier version"])
@pytest.mark.parametrize(("text", "line"), SAME.values(), ids=SAME)
def test_a_finding_follows_its_own_line_and_no_twin(follow, text, line, is_kept):
    assert follow(TEXT, {"c.py": text}, is_kept) == ("c.py", line, "same")


CASES = {
    "edited": ({"c.py": f"# a\n{EDITED}"}, ("c.py", LINE + 1, "changed")),
    "edited with the line before": ({"c.py": EDITED.replace("exists", "is_file")}, ("c.py", LINE, "changed")),
    "replaced by more lines": ({"c.py": GET + OTHER + "x\ny\nz\nw\nv\n\n"}, ("c.py", 18, "changed")),
    "removed": ({"c.py": GET + OTHER}, ("c.py", None, "gone")),
    "its file removed": ({"d.py": "other\n"}, ("c.py", None, "gone")),
    "renamed": ({"d.py": TEXT}, ("d.py", LINE, "same")),
    "renamed and edited": ({"d.py": EDITED}, ("d.py", LINE, "changed")),
    "moved to another file": ({"c.py": GET + OTHER, "d.py": LOAD}, ("d.py", 3, "same")),
    "moved to two other files": ({"c.py": GET + OTHER, "d.py": LOAD, "e.py": LOAD}, ("c.py", None, "gone")),
    "only its twin is in another file": ({"c.py": OTHER, "d.py": GET}, ("c.py", None, "gone")),
    "edited, and a copy has the old code": ({"c.py": EDITED, "d.py": LOAD}, ("c.py", LINE, "changed")),
    "copied": ({"c.py": TEXT, "d.py": TEXT}, ("c.py", LINE, "same")),
}


@pytest.mark.parametrize("is_published", [False, True])
@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_changed_and_gone_are_results(follow, files, expected, is_published):
    assert follow(TEXT, files, is_published=is_published) == expected


def test_with_no_earlier_version_no_line_is_guessed(follow):
    assert follow(TEXT, {"c.py": EDITED}, is_kept=False) == ("c.py", None, "changed")


def test_a_copy_that_was_there_before_is_other_code(history, follow):
    history.project.write("d.py", LOAD)
    history.commit()
    assert follow(TEXT, {"c.py": GET + OTHER}, is_published=True) == ("c.py", None, "gone")


def test_a_line_that_moves_alone_is_followed_if_it_has_no_twin(follow):
    moved = "    return read(path)\n" + TEXT.replace("    return read(path)\n", "")
    assert follow(TEXT, {"c.py": moved}, line=LINE + 1, quote="read(path)") == ("c.py", 1, "same")


def test_an_edit_to_any_cited_line_is_a_change(follow):
    assert follow(TEXT, {"c.py": EDITED}, line=19, quote="if not exists(path):\nreturn None") == ("c.py", 19, "changed")


@pytest.mark.parametrize(
    "line", ['key = "ghp_' + 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"', "key = " + "1 + " * 100 + "1"]
)
def test_a_line_that_is_masked_or_cut_is_still_followed(follow, line):
    assert follow(f"{line}\n", {"c.py": f"# a\n{line}\n"}, False, line=1, quote=None) == ("c.py", 2, "same")


def test_a_finding_on_a_whole_file_follows_the_file(follow):
    assert follow(TEXT, {"d.py": EDITED}, line=None, quote=None) == ("d.py", None, "changed")


@pytest.mark.parametrize(("is_fetched", "expected"), [(True, (LINE + 1, "same")), (False, (None, "changed"))])
def test_a_line_is_followed_into_git_lfs(history, follow, is_fetched, expected):
    text = f"# a\n{TEXT}"
    oid = hashlib.sha256(text.encode()).hexdigest()
    if is_fetched:
        history.project.write(f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}", text)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(text)}\n"
    assert follow(TEXT, {"c.py": pointer}) == ("c.py", *expected)
