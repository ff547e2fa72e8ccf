"""The parts of the HTML report that need no repository."""

from difflib import unified_diff

import pytest

from codex_review.commands.reporting import Listed
from codex_review.model.finding import Excerpt, Finding
from codex_review.views import diff, fixes
from codex_review.views.prose import prose

PATCH = "diff --git a/a.py b/a.py\n@@ -34,2 +34,3 @@\n+if x:\n+    return None\n-return None\n --- a rule\n"


def test_paths_are_read_from_every_kind_of_diff_header():
    headers = ['"a/q\\"x" "b/q\\"x"', "a/b/ b/y b/b/ b/y", "a/old b/new\nrename from old\nrename to new"]
    files = diff.by_file("".join(f"diff --git {header}\n" for header in headers))
    assert [file.path for file in files] == ['q"x', "b/ b/y", "new"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"line": 35, "code": "return None"}, [("add", 35)]),
        ({"line": 51, "code": "return None"}, []),
        ({"line": 34, "code": "return None"}, []),
        ({"line": 34, "code": "if y:", "displaced": True, "excerpt": Excerpt(33, "\nif x:")}, [("add", 34)]),
        ({"line": 35, "place": "not found"}, []),
    ],
)
def test_a_finding_is_pinned_to_its_own_line_or_to_none(fields, expected):
    (file,) = diff.by_file(PATCH)
    finding = Finding(phase="code", severity="minor", title="", file="a.py", **fields)
    diff.pin([file], [Listed(finding, None, "F1", "Blocking", finding.line)])
    assert [(line.kind, line.new) for line in file.lines if line.findings] == expected
    assert len(file.elsewhere) == 1 - len(expected)


def test_the_change_between_two_rounds_follows_from_their_diffs():
    base = [f"line {number}" for number in range(1, 41)]
    first = ["new", *base[:9], "wrong", *base[10:]]
    second = ["new", *base[:29], "right", *base[30:]]
    earlier, later = (diff.numbered("\n".join(unified_diff(base, each, lineterm=""))) for each in (first, second))
    changed = [line for line in fixes.between(earlier, later) if line.kind in ("add", "del")]
    assert [(line.text, line.old, line.new) for line in changed] == [
        *(("wrong", 11, 0), ("line 10", 0, 11), ("line 30", 31, 0), ("right", 0, 31))
    ]


def test_rewrapping_a_plan_marks_only_the_changed_words():
    lines = diff.with_words_marked(diff.numbered("@@ -1,2 +1 @@\n-Round each\n-share down.\n+Round each share up."))
    assert [text.strip() for line in lines for text, is_changed in line.words if is_changed] == ["down", "up"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`a<b` is **bold**", "<code>a&lt;b</code> is <strong>bold</strong>"),
        ("<img src=x> &lt;", "&lt;img src=x&gt; &amp;lt;"),
        ("![a](https://x.test/a.png)", '!<a href="https://x.test/a.png">a</a>'),
        (
            "[a](javascript:b) [c](file:///d) [e](#F1) <data:f>",
            "[a](javascript:b) [c](file:///d) [e](#F1) &lt;data:f&gt;",
        ),
        ("__init__.py, 2**8 + 2**4, a*b*c, \\.", "__init__.py, 2**8 + 2**4, a*b*c, \\."),
        ("[x]: https://x.test", "[x]: https://x.test"),
        ("a\x1b[31m\u202e", "a\\x1b[31m\\u202e"),
    ],
)
def test_markdown_is_rendered_and_text_stays_text(text, expected):
    assert prose(text) == f"<p>{expected}</p>\n"


def test_a_fence_is_a_block_and_a_heading_is_not_one_of_the_page():
    assert (
        prose("# Approved\n```\n<b>\n```") == '<p class="heading">Approved</p>\n<pre><code>&lt;b&gt;\n</code></pre>\n'
    )
