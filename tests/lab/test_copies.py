"""What a copy holds. No sandbox is needed for that."""

import os
import shutil

import pytest

from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.lab.copy import make_copy
from codex_review.lab.dependencies import replace_directory
from codex_review.lab.stock import stock_of
from codex_review.model.changeset import Change, Entry

KEY = (
    "-----BEGIN OPENSSH PRIVATE KEY-----\n"
    + "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW\n" * 4
)
KEY += "-----END OPENSSH PRIVATE KEY-----\n"


@pytest.fixture
def copies(empty, monkeypatch):
    """Copies HEAD and the working tree. The files in `without_blob` are known by id alone, as large ones are."""
    for name in ("HOME", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.setenv(name, empty.env[name])

    def make(without_blob=(), hidden=()):
        base = empty.git("rev-parse", "HEAD^{tree}")
        empty.git("add", "--all")
        with private_objects(find(empty.repo)) as objects:
            changes = objects.compare(base, empty.git("write-tree"))
            unknown = Entry("100644", "1" * len(base))
            changes = [Change(c.path, c.old, unknown) if c.path in without_blob else c for c in changes]
            stock = stock_of(objects, "HEAD", changes)
            stock.hidden = [empty.repo / path for path in hidden]
            make.lacking = {side: make_copy(stock, side, empty.root / side) for side in ("base", "change")}
            make.status = {side: empty.git("status", "--short", cwd=empty.root / side) for side in ("base", "change")}
        return empty.root / "base", empty.root / "change"

    return make


def listing(copy):
    paths = [path.relative_to(copy) for path in copy.rglob("*") if path.is_symlink() or path.is_file()]
    return sorted(str(path) for path in paths if ".git" not in path.parts)


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_each_side_is_a_clean_repository_with_its_own_content(empty, copies, algorithm):
    empty.git("init", "--quiet", f"--object-format={algorithm}")
    odd = os.fsdecode(b"caf\xe9 \n.txt")
    empty.start_repository({"app.py": "old", "gone": "", "became-file/x": "", "became-folder": "", odd: "a"})
    for name in ("gone", "became-folder"):
        (empty.repo / name).unlink()
    shutil.rmtree(empty.repo / "became-file")
    for name in ("app.py", "became-file", "became-folder/y", "run.sh"):
        empty.write(name, "new")
    (empty.repo / "run.sh").chmod(0o755)
    base, change = copies()
    assert listing(base) == ["app.py", "became-file/x", "became-folder", odd, "gone"]
    assert listing(change) == ["app.py", "became-file", "became-folder/y", odd, "run.sh"]
    assert [(side / "app.py").read_text() for side in (base, change)] == ["old", "new"]
    assert os.access(change / "run.sh", os.X_OK)
    assert copies.status == {"base": "", "change": ""}


def test_no_copy_holds_a_secret_or_what_the_user_hides(empty, copies):
    files = {".env": "TOKEN=1", "deploy/host": KEY, "private/notes.md": "", "private.md": "", ".env.example": ""}
    empty.start_repository(files | {".gitignore": "local.py\n"})
    for name in ("second", "local.py"):
        empty.write(name, KEY)
    empty.write("id_rsa", KEY)
    for copy in copies(without_blob=["second", "id_rsa"], hidden=["private"]):
        assert listing(copy) == [".env.example", ".gitignore", "private.md"]
    # So `git checkout .` does not bring one back.
    assert copies.status == {"base": "", "change": ""}


def test_a_file_without_a_blob_comes_from_the_working_tree(empty, copies):
    empty.start_repository({"data/big.bin": "old"})
    empty.write("data/big.bin", "new")
    base, change = copies(without_blob=["data/big.bin"])
    assert [(side / "data/big.bin").read_text() for side in (base, change)] == ["old", "new"]


def test_the_base_lacks_a_file_rather_than_get_the_changed_one(empty, copies):
    empty.start_repository({"changed": "old", "same": "same"})
    for name in ("changed", "same"):
        blob = empty.git("rev-parse", f"HEAD:{name}")
        (empty.repo / ".git/objects" / blob[:2] / blob[2:]).rename(empty.root / name)
    empty.write("changed", "new")
    empty.git("add", "changed")
    with private_objects(find(empty.repo)) as objects:
        tree = empty.git("rev-parse", "HEAD^{tree}")
        changes = objects.compare(tree, empty.git("write-tree", "--missing-ok"))
        lacking = make_copy(stock_of(objects, "HEAD", changes), "base", empty.root / "b")
    assert (lacking, listing(empty.root / "b")) == (["changed"], ["same"])


@pytest.mark.parametrize("storage", ["lfs", "../../elsewhere"])
def test_lfs_files_have_each_sides_content(empty, copies, storage):
    empty.git("init", "--quiet")
    empty.git("config", "lfs.storage", storage)
    empty.git("lfs", "install")
    empty.start_repository({".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "old"})
    empty.write("model.bin", "new")
    assert [(side / "model.bin").read_text() for side in copies()] == ["old", "new"]


def test_a_sparse_checkout_is_copied_whole(empty, copies):
    empty.start_repository({"in/a": "", "out/b": ""})
    empty.git("sparse-checkout", "set", "--sparse-index", "in")
    assert [listing(side) for side in copies()] == [["in/a", "out/b"]] * 2


def test_a_submodule_is_at_each_sides_commit(empty, copies):
    library = empty.root / "library"
    empty.git("init", "--quiet", library)
    (library / "version").write_text("1")
    (library / ".env").write_text("TOKEN=1")
    empty.commit(cwd=library)
    empty.git("init", "--quiet")
    for name in ("used", "unused"):
        empty.git("-c", "protocol.file.allow=always", "submodule", "add", library, name)
    empty.commit()
    empty.git("submodule", "deinit", "unused")
    empty.write("used/version", "2")
    empty.commit(cwd=empty.repo / "used")
    base, change = copies()
    assert [(side / "used/version").read_text() for side in (base, change)] == ["1", "2"]
    assert listing(change) == [".gitmodules", "used/version"]
    assert copies.lacking["change"] == ["unused/", "used/.env"]


def test_links_lead_to_the_copy_or_else_to_where_they_led(empty, copies):
    (empty.root / "away").mkdir()
    links = {"relative": "app.py", "absolute": empty.repo / "app.py", "around": "../project/app.py", "out": "../away"}
    for name, target in links.items():
        (empty.repo / name).symlink_to(target)
    empty.start_repository({"app.py": "old"})
    empty.write("app.py", "new")
    base, _ = copies()
    assert [(base / name).read_text() for name in ("relative", "absolute", "around")] == ["old"] * 3
    assert (base / "out").resolve() == empty.root / "away"


def test_dependencies_are_linked_and_workspace_packages_lead_to_the_copy(empty, copies):
    ignored = "node_modules\n_version.py\nbuild/\n*.log\nvendor/\n"
    empty.start_repository({".gitignore": ignored, "packages/a/index.js": "old", "packages/b/index.js": ""})
    for name in ("node_modules/left-pad/index.js", "packages/b/node_modules/nested/index.js", "vendor/x/y.php"):
        empty.write(name, "installed")
    for name in ("packages/_version.py", "build/out.py", "debug.log", "node_modules/.vite/results.json"):
        empty.write(name, "made")
    links = {
        "node_modules/@shop/a": "../../packages/a",
        "node_modules/.bin/a": "../@shop/a/index.js",
        "packages/b/node_modules/a": "../../a",
    }
    for name, target in links.items():
        (empty.repo / name).parent.mkdir(exist_ok=True)
        (empty.repo / name).symlink_to(target)
    empty.write("packages/a/index.js", "new")
    before = empty.contents(empty.repo / "node_modules")
    base, change = copies()
    for name in ("node_modules/@shop/a/index.js", "node_modules/.bin/a", "packages/b/node_modules/a/index.js"):
        assert [(side / name).read_text() for side in (base, change)] == ["old", "new"]
    for name in ("node_modules/left-pad/index.js", "packages/b/node_modules/nested/index.js", "vendor/x/y.php"):
        assert (base / name).read_text() == "installed"
    assert (base / "packages/_version.py").exists()
    assert not any((base / name).exists() for name in ("build", "debug.log", "node_modules/.vite"))
    (base / "node_modules/.vite").mkdir()
    assert empty.contents(empty.repo / "node_modules") == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"cd /w/app && ls '/w/app/src'", b"cd /lab && ls '/lab/src'"),
        (b"#!/w/app/.venv/bin/python\nPATH=/w/app:x", b"#!/lab/.venv/bin/python\nPATH=/lab:x"),
        (b"/w/app2 /w/app-old /w/app.git /home/w/app ./w/app", b"/w/app2 /w/app-old /w/app.git /home/w/app ./w/app"),
    ],
)
def test_only_the_repositorys_own_path_is_replaced(text, expected):
    assert replace_directory(text, "/w/app", "/lab") == expected
