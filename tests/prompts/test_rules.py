import subprocess
from pathlib import Path, PurePath

import pytest

from codex_review.git.command import Git
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.prompts.rule_syntax import path_patterns
from codex_review.prompts.rules import RULES_BYTES, mentioned_paths, project_rules


@pytest.fixture
def rules_of(tmp_path):
    """The rules of a tree with these files, where a PurePath stands for a link."""

    def read(files, *changed):
        git = Git(tmp_path)
        git.run("init", "--quiet")
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, PurePath):
                path.symlink_to(content)
            elif isinstance(content, str):
                path.write_text(content)
            else:
                path.write_bytes(content)
        git.run("-c", "core.autocrlf=false", "add", "--all", "--force")
        tree = git.text("write-tree")
        git.run("rm", "-rfq", ".")
        with private_objects(find(tmp_path)) as objects:
            return project_rules(objects, tree, changed, lambda path: path.startswith("private/"))

    return read


def paths(rules):
    return [each.path for each in rules.files]


def test_the_rules_above_each_changed_file_come_nearest_first(rules_of):
    used = ["src/api/AGENTS.md", "src/.claude/CLAUDE.md", "REVIEW.md", "AGENTS.md", "claude.md", ".claude/CLAUDE.md"]
    used += [".claude/rules/deep/all.md"]
    others = ["src/apiary/AGENTS.md", "docs/CLAUDE.md", "src/api/v2/CLAUDE.md", "MY-REVIEW.md", ".claude/notes.md"]
    rules = rules_of({name: f"Rule of {name}" for name in used + others}, "Src/api/new.py")
    assert paths(rules) == used
    assert rules.left_out == []


def test_each_is_sent_once(rules_of):
    rules = rules_of({"REVIEW.md": "No floats.", "AGENTS.md": "Run make.", "CLAUDE.md": "Run make.\n"})
    first, second = rules.files
    assert "No floats." in rules.section([], Path()) and rules.section([], Path()).count("Run make.") == 1
    assert "No floats." not in rules.section([first.digest], Path()) and "Run make." in rules.section(
        [first.digest], Path()
    )
    assert rules.section([first.digest, second.digest], Path()) == ""


def test_imports_are_followed_inside_the_repository(rules_of, tmp_path):
    text = (
        "See @docs/a.md, and **@docs/__b__.md**.\n- x\n    - @my\\ notes.md#top\n\n@Docs/Case.md\n"
        "Not `@span.md`, me@mail.md, @missing.md, @docs, @~/home.md, @../out.md or @/etc/hostname\n"
        "```\n@block.md\n```\n"
    )
    files = dict.fromkeys(["span.md", "mail.md", "block.md", "docs/__b__.md", "my notes.md", "docs/case.md", "c.txt"])
    files = {name: name for name in files} | {"CLAUDE.md": text, "docs/a.md": "@../c.txt @../CLAUDE.md @./a.md"}
    rules = rules_of(files)
    assert paths(rules) == ["CLAUDE.md", "docs/__b__.md", "docs/a.md", "docs/case.md", "my notes.md", "c.txt"]


def test_links_are_followed_inside_the_tree(rules_of):
    files = {
        "AGENTS.md": "Shared.",
        "CLAUDE.md": PurePath("AGENTS.md"),
        "src/CLAUDE.md": PurePath("../CLAUDE.md"),
        "REVIEW.md": PurePath("/etc/hostname"),
        "src/REVIEW.md": PurePath("REVIEW.md"),
        "src/AGENTS.md": PurePath("gone.md"),
        ".claude/rules": PurePath("../team"),
        "team/style.md": "Style.",
        "team/again": PurePath("."),
        "team/web.md": "---\npaths: web/**\n---\nWeb.",
    }
    assert paths(rules_of(files, "src/a.py")) == ["AGENTS.md", "team/style.md"]


def test_a_secret_file_is_neither_imported_nor_reached_by_a_link(rules_of):
    key = "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n"
    files = {"CLAUDE.md": "@.env @deploy", ".env": "PASSWORD=hunter2", "deploy": key, "a/.env": "TOKEN=hunter2"}
    rules = rules_of(files | {"REVIEW.md": PurePath("a/.env")})
    assert paths(rules) == ["CLAUDE.md"]
    assert sorted(rules.left_out) == [".env", "REVIEW.md", "deploy"]
    assert "hunter2" not in rules.section([], Path())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(rules_of, encoding):
    def saved(pattern):
        return f"---\r\npaths:\r\n  - {pattern}\r\n---\r\nЦены в копейках.\r\n".encode(encoding)

    files = {".claude/rules/Цены.MD": saved("цены/*.py"), ".claude/rules/web.md": saved("web/**")}
    (rule,) = rules_of(files, "цены/a.py").files
    assert rule.text == "---\npaths:\n  - цены/*.py\n---\nЦены в копейках."


@pytest.mark.parametrize(
    ("front", "patterns"),
    [
        ("paths:\n  - \"src/**/*.{ts,tsx}\"\n\n  # why\n  - 'a b/*' # too\nname: x", ["src/**/*.{ts,tsx}", "a b/*"]),
        ("paths:\n- **/*.py\n- ./lib/", ["**/*.py", "lib"]),
        ('paths: ["a/*", b/[xy].c]', ["a/*", "b/[xy].c"]),
        ('paths: [\n  "a/*",\n  "b/*"\n]', ["a/*", "b/*"]),
        ("paths: {a,b}/*.ts, c/**", ["{a,b}/*.ts", "c/**"]),
        ('paths: "a/*.{c,h}, b/*"', ["a/*.{c,h}", "b/*"]),
        ("paths:", []),
        ("name: x", []),
    ],
)
def test_the_forms_of_paths(front, patterns):
    assert path_patterns(f"---\n{front}\n---\npaths: body\n") == patterns


def test_a_rule_applies_by_its_paths(rules_of):
    patterns = {"a": "**/*.{ts,tsx}", "b": "web/ui", "c": "*.tsx", "d": "api/**", "e": "ui/*"}
    files = {f".claude/rules/{name}.md": f"---\npaths: {pattern}\n---\n" for name, pattern in patterns.items()}
    files["web/.claude/rules/e.md"] = files[".claude/rules/e.md"]
    rules = rules_of(files, "web/ui/page.tsx")
    assert paths(rules) == ["web/.claude/rules/e.md", ".claude/rules/a.md", ".claude/rules/b.md"]


def test_the_size_is_capped_and_what_is_left_out_is_named(rules_of):
    lines = "правило\n" * RULES_BYTES
    rules = rules_of({"a/CLAUDE.md": lines, "REVIEW.md": "Short.", "AGENTS.md": lines, "CLAUDE.md": b"\0\1"}, "a/x")
    assert paths(rules) == ["a/CLAUDE.md", "REVIEW.md", "AGENTS.md"]
    assert RULES_BYTES * 0.9 < sum(len(each.text.encode()) for each in rules.files) <= RULES_BYTES
    assert rules.left_out == ["the end of a/CLAUDE.md", "the end of AGENTS.md", "CLAUDE.md"]
    for name, text in rules.saved_files().items():
        assert f"Read it in /cycle/{name}" in rules.section([], Path("/cycle"))
        assert text == lines.strip()
    assert len(rules.saved_files()) == 2


def test_a_plan_gets_the_rules_of_what_it_mentions(rules_of, tmp_path):
    plan = f"Edit ./a/x.py:12 and b\\y.py. Then `c`, `d e/z.py`, [this]({tmp_path}/f/x.py) and g/. Leave h alone."
    rules = rules_of(
        {f"{name}/CLAUDE.md": name for name in ["a", "b", "c", "d e", "f", "g", "h"]}, *mentioned_paths(plan)
    )
    assert [each.text for each in rules.files] == ["a", "b", "c", "d e", "f", "g"]


def test_many_rule_files_take_three_processes(rules_of, monkeypatch):
    started = []
    start = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda argv, **rest: started.append(argv) or start(argv, **rest))
    files = {f"{n}/{name}": f"@more.md {n}{name}" for n in range(20) for name in ("CLAUDE.md", "more.md")}
    assert len(rules_of(files, *files).files) == 40
    setting_up = 4
    assert len(started) - setting_up == 3


def test_a_denied_file_is_neither_imported_nor_reached_by_a_link(rules_of):
    files = {"private/a.md": "Classified.", "private/b.md": "Classified too."}
    rules = rules_of(files | {"CLAUDE.md": "@private/a.md", "REVIEW.md": PurePath("private/b.md")})
    assert (paths(rules), sorted(rules.left_out)) == (["CLAUDE.md"], ["REVIEW.md", "private/a.md"])
