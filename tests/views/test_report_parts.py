"""The parts of the HTML report that need no repository."""

import pytest

from codex_review.commands.reporting import Listed
from codex_review.model.finding import Finding
from codex_review.views import diff
from codex_review.views.prose import prose

PATCH = "diff --git a/a.py b/a.py\n@@ -34,2 +34,3 @@\n+if x:\n+    return None\n-return None\n --- a rule\n"


def test_paths_are_read_from_every_kind_of_diff_header():
    headers = ['"a/q\\"x" "b/q\\"x"', "a/b/ b/y b/b/ b/y", "a/old b/new\nrename from old\nrename to new"]
    files = diff.by_file("".join(f"diff --git {header}\n" for header in headers))
    assert [file.path for file in files] == ['q"x', "b/ b/y", "new"]


@pytest.mark.parametrize(
    ("fields", "is_located_here", "expected"),
    [
        ({"line": 35}, True, [("add", 35)]),
        ({"line": 35}, False, []),
        ({"line": 51}, True, []),
        ({"line": None}, True, []),
        ({"line": 35, "place": "not found"}, True, []),
    ],
)
def test_a_finding_is_pinned_to_its_own_line_or_to_none(fields, is_located_here, expected):
    (file,) = diff.by_file(PATCH)
    finding = Finding(phase="code", raised_as="minor", status="open", title="", file="a.py", **fields)
    diff.pin(file, Listed(finding, finding, None, "F1", None), is_located_here)
    assert [(line.kind, line.new) for line in file.lines if line.findings] == expected
    assert len(file.elsewhere) == 1 - len(expected)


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
