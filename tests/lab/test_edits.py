"""Which edits apply, and what they make of a file."""

import pytest

from codex_review.git.command import Git
from codex_review.lab.edits import DoesNotApply, Editor
from codex_review.model.finding import Edit
from codex_review.store import files

TEXT = b"def f(n):\n    return n // 2\n"


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "work"
    root.mkdir()
    Git(root).run("init", "--quiet")
    for name, content in {"a.py": TEXT, ".gitignore": b"built\n", ".env": b"A=1\n", "../outside": TEXT}.items():
        (root / name).write_bytes(content)
    (root / "pod.yaml").write_text("env:\n  - name: DB_PASSWORD\n    value: Summer-2024x\n")
    (root / "link").symlink_to("../outside")
    (root / "up").symlink_to("..")
    return root


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a = 1\nb = 2\n", "1\nb", "3\nc", b"a = 3\nc = 2\n"),
        (b"a = 1\r\nb = 2\r\n", "1\nb", "3\nc", b"a = 3\r\nc = 2\r\n"),
        (b"a = 1\nb = 2", "1\r\nb", "3\r\nc", b"a = 3\nc = 2"),
        (b"\xef\xbb\xbfa = 1\r\n", "1", "'\u00e9'", b"\xef\xbb\xbfa = '\xc3\xa9'\r\n"),
        (b"# caf\xe9\na = 1\n", "a = 1\n", "", b"# caf\xe9\n"),
        (b"x = n // 2\ny = max(n, 1) // 2\n", "x = n", "x = max(n, 1)", b"x = max(n, 1) // 2\ny = max(n, 1) // 2\n"),
        (b"a\r\nb\r\nc\r\nd\ne\n", "d\ne", "f\ng", b"a\r\nb\r\nc\r\nf\ng\n"),
        (b"a = one\nb = another\n", "one", "another", b"a = another\nb = another\n"),
    ],
)
def test_the_rest_of_the_file_stays_as_it_is_and_the_widened_edit_does_the_same(root, before, old, new, after):
    file = root / "a.py"
    file.write_bytes(before)
    file.chmod(0o755)
    editor = Editor(root)
    widened, later = editor.apply([Edit("a.py", old, new)], context=1), Editor(root)
    assert (later.apply(widened), later.after) == (widened, editor.after)
    editor.write()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (after, 0o755)


@pytest.mark.parametrize(
    ("file", "old", "reason"),
    [
        ("a.py", "missing", "does not have the text"),
        ("a.py", "n", "more than once"),
        ("a.py", "", "is there already"),
        ("pod.yaml", "value", "credential"),
        (".claude/settings.json", "", "an agent's own settings"),
        ("new.key", "", "a file of secrets"),
        (".husky/pre-push", "", "a new hidden file"),
        ("b.py", "x", "is not there"),
        ("a.py/b", "", "no file that can be edited"),
        (".", "", "outside the work"),
        ("../outside", "// 2", "outside the work"),
        ("/etc/hostname", "x", "outside the work"),
        (".GIT/hooks/pre-commit", "", "outside the work"),
        (".codex-review/config.env", "", "outside the work"),
        ("a\0", "", "outside the work"),
        ("link", "// 2", "through a link"),
        ("up/new", "", "through a link"),
        ("built/a.js", "", "ignored by git"),
        (".env", "A=1", "a file of secrets"),
    ],
)
def test_what_does_not_apply(root, file, old, reason):
    with pytest.raises(DoesNotApply, match=reason):
        Editor(root).apply([Edit(file, old, "new")])


def test_a_failed_write_takes_back_the_others(root, monkeypatch):
    editor = Editor(root)
    editor.apply([Edit("a.py", "// 2", "/ 2"), Edit("new.py", "", "x"), Edit("full.py", "", "x")])
    replace = files.replace

    def fail_on_the_last(path, *args, **options):
        if path.name == "full.py":
            raise OSError("No space left")
        replace(path, *args, **options)

    monkeypatch.setattr(files, "replace", fail_on_the_last)
    with pytest.raises(OSError, match="No space"):
        editor.write()
    assert ((root / "a.py").read_bytes(), (root / "new.py").exists()) == (TEXT, False)


def test_an_earlier_edit_cannot_hide_what_gives_a_credential_away(root):
    (root / "pod.yaml").write_text("env:\n  - name: DB_PASSWORD\n    value: Summer-2024x\nmode: x\n")
    edits = [Edit("pod.yaml", "DB_PASSWORD", "SEASON"), Edit("pod.yaml", "mode: x", "mode: z")]
    assert "Summer" not in str(Editor(root).apply(edits, context=1))
