"""What a project's own tests need is in a copy, and the checkout's code is not."""

import json
import os
import re
import shutil
import sys

import pytest

from codex_review.model.proof import Mark
from codex_review.store import builds
from testbed.replies import approve, finding, run, send_back
from tests.lab.test_copies import KEY, listing
from tests.lab.test_toolchains import assert_tells_the_sides_apart

PUBLISHED, LOCAL, HOOK = "Xq7pLm29ZtRv8KdW", "Hn4bYc83WsJf6TaQ", "q8Zr2LmX9vTn4KpW"


def publish(project, files):
    project.start_repository(files)
    project.git("switch", "--quiet", "--create", "work")
    project.write("app.py", "edited = 1\n")


def output_of(project, command):
    project.model.play(run(command), approve())
    project.review("once").ok()
    return project.model.requests[-1]["input"][-1]["output"][-1]["text"]


def test_published_secrets_are_there_and_masked_and_the_rest_are_named(empty):
    denial = json.dumps({"permissions": {"deny": ["Read(denied.key)"]}})
    files = {
        ".env": f"SALT_KEY={PUBLISHED}\nHOOK=https://example.com/in/{HOOK}\n",
        "tests/sample": KEY,
        "denied.key": KEY + "\n",
        ".gitignore": "*.local\n",
    }
    publish(empty, files | {".claude/settings.json": denial})
    empty.write("new.key", KEY.replace("b3Bl", "c4Cm"))
    empty.commit()
    for name in (".env", ".env.local"):
        empty.write(name, f"SALT_KEY={LOCAL}\n")
    said = output_of(
        empty,
        "lab change 'ls -A . tests; . ./.env; echo $HOOK; echo $SALT_KEY; echo $SALT_KEY | rev; sed -n 2p tests/*'",
    )
    lacking, _, listed = said.partition("lab: the change lacks ")[2].partition("\n")
    assert lacking == ".env.local, denied.key, new.key, the new version of .env"
    assert listed.split("\n")[-4:-1] == ["[secret masked]", PUBLISHED[::-1], "[secret masked]"]
    assert ("sample" in listed, ".key" in listed, ".local" in listed) == (True, False, False)
    assert not any(value in json.dumps(empty.model.requests) for value in (PUBLISHED, LOCAL, HOOK))


def test_a_proof_and_repro_have_the_published_keys(empty):
    publish(empty, {"test.key": KEY})
    empty.model.play(send_back(finding(proof="test -s test.key && test ! -e app.py")))
    assert "[reproduced; passes on the base]" in empty.review("once").out
    (empty.repo / "app.py").unlink()
    empty.review("repro").ok()


def test_a_file_that_only_the_change_lacks_confirms_nothing(empty):
    publish(empty, {"README": ""})
    empty.write("test.key", KEY)
    empty.commit()
    empty.model.play(send_back(finding(proof="test ! -e app.py || test -e test.key")))
    done = empty.review("once")
    assert ("[unconfirmed: " in done.out, "the copy lacks test.key" in done.out) == (True, True)


def test_generated_files_are_there_unless_their_source_has_changed(empty, open_lab):
    sources = ["packages/same/index.ts", "packages/edited/index.ts", "fast.pyx"]
    empty.start_repository(dict.fromkeys(sources, "old") | {".gitignore": "dist\ngen\n*.so\ndata\n.cache\n"})
    built = ["packages/same/dist/index.js", "gen/api/client.py"]
    for name in (*built, "packages/edited/dist/index.js", "fast.abi3.so", ".cache/x", "gen/__pycache__/x.pyc"):
        empty.write(name, "built")
    empty.write("packages/same/README.md", "new")
    os.truncate(empty.write("data/huge", ""), 2**30)
    for name in sources[1:]:
        empty.write(name, "new")
    bench = open_lab()
    assert bench.shell("lab base true") == "lab: the base lacks data, fast.abi3.so, packages/edited/dist\n"
    assert listing(bench.workspace.scratch / "base") == sorted([".gitignore", *sources, *built])


def test_git_describes_each_side(empty):
    empty.start_repository({"app.py": ""})
    empty.git("tag", "-m", "Release", "release/1.2-rc")
    empty.git("switch", "--quiet", "--create", "work")
    empty.write("app.py", "edited = 1\n")
    empty.commit()
    empty.git("tag", "staging")
    empty.commit()
    said = output_of(empty, "lab both 'git describe --dirty; git describe --tags'")
    assert "\nstaging-1-g" in said
    assert "=== base\nrelease/1.2-rc\n" in said
    assert "=== change\nrelease/1.2-rc-2-g" in said
    assert "dirty" not in said


@pytest.fixture
def project(empty):
    empty.start_repository({"python/src/shop.py": "assert True"})
    empty.write("python/src/shop.py", "assert False, 'it says new'")
    return empty


def test_an_outside_install_leads_to_the_copy_whatever_pythonpath_says(project, open_lab):
    venv = project.root / "outside"
    project.run(sys.executable, "-m", "venv", "--without-pip", venv).ok()
    (next(venv.glob("lib/*/site-packages")) / "shop.pth").write_text(str(project.repo / "python/src"))
    project.write(venv / "bin/tool", f"#!{venv}/bin/python\nimport shop").chmod(0o755)
    project.env["PATH"] = f"{venv}/bin:{project.env['PATH']}"
    bench = open_lab()
    for command in ("python -c 'import shop'", "tool"):
        assert_tells_the_sides_apart(bench, f"env PYTHONPATH=. {command}")
    # Nothing can redirect this one. So it must fail on both sides, and not run the checkout's code.
    result = bench.prove("python -I -c 'import shop'")
    assert (result.mark, "it says new" in result.change.output) == (Mark.UNCONFIRMED, False)


@pytest.mark.slow
def test_composers_autoloader_leads_to_the_copy(empty, open_lab):
    shop = '<?php class Shop {{ const WORD = "{}"; }}'
    manifest = json.dumps({"autoload": {"classmap": ["src/"]}})
    empty.start_repository({"composer.json": manifest, "src/Shop.php": shop.format("old"), ".gitignore": "vendor\n"})
    empty.run("composer", "dump-autoload", env={"COMPOSER_DISABLE_NETWORK": "1", "COMPOSER_ALLOW_SUPERUSER": "1"}).ok()
    empty.write("src/Shop.php", shop.format("new"))
    script = 'require "vendor/autoload.php"; echo "it says ", Shop::WORD, "\n"; exit(Shop::WORD == "old" ? 0 : 1);'
    empty.write("vendor/acme/tool/composer.json", '{"bin": ["run"]}')
    empty.write("vendor/acme/tool/run", "<?php " + script.replace('"vendor/', '__DIR__ . "/../../'))
    bench = open_lab()
    for command in (f"php -r '{script}'", "php vendor/acme/tool/run"):
        assert_tells_the_sides_apart(bench, command)


@pytest.mark.stress
def test_java_can_make_a_temporary_file(project, open_lab):
    program = "class T { public static void main(String[] a) throws Exception { CALL; } }"
    project.write("T.java", program.replace("CALL", 'java.io.File.createTempFile("abc", "")'))
    result = open_lab().prove("java T.java").change
    assert (result.outcome, result.output) == ("passed", "")


@pytest.mark.stress
def test_go_keeps_its_builds_and_repeats_no_result(empty, open_lab):
    (empty.bin / "go").symlink_to(shutil.which("go"))
    test = """package shop
        import ("os/exec"; "testing")
        func TestWord(t *testing.T) {
            word, _ := exec.Command("cat", "word").Output()
            if string(word) != "old" { t.Fatal("it says", string(word)) }
        }"""
    empty.start_repository({"go.mod": "module shop\ngo 1.19\n", "shop_test.go": test, "word": "old"})
    empty.write("word", "new")
    first = open_lab()
    assert_tells_the_sides_apart(first, "go test ./...")
    first.lab.close()
    shutil.rmtree(empty.root / "labs/lab")
    result = open_lab().prove("go test -x ./... 2>&1 | grep -c '/compile '; go test ./...")
    assert (result.mark, result.base.output.split()[0]) == (Mark.PASSES_ON_THE_BASE, "0")


def test_build_caches_last_from_round_to_round_within_their_size(empty):
    publish(empty, {"README": ""})
    fill = 'mkdir -p "$GOCACHE"; head -c 700000 /dev/zero >> "$GOCACHE/x"; wc -c < "$GOCACHE/x"'
    empty.env["CODEX_BUILD_CACHE_MB"] = "1"
    sizes = [output_of(empty, f"lab change '{fill}'").split()[-1] for _ in range(3)]
    assert sizes == ["700000", "1400000", "700000"]


def test_the_oldest_cache_goes_first_and_none_while_another_lab_is_open(tmp_path):
    lab = tmp_path / "labs/one"
    lab.mkdir(parents=True)
    old, new = (builds.builds_directory(lab, tmp_path / name) / "go" for name in ("old", "new"))
    for age, cache in enumerate((old, new)):
        cache.write_bytes(b"x" * 600)
        os.utime(cache, (age, age))
    lab.with_name("two").mkdir()
    builds.trim(new.parent, lab, 1000)
    assert old.exists()
    lab.with_name("two").rmdir()
    builds.trim(new.parent, lab, 1000)
    assert (old.exists(), new.exists()) == (False, True)


@pytest.mark.parametrize("place", ["../beside", ".claude/worktrees/inside"])
def test_a_worktree_does_not_run_the_main_checkouts_code(empty, place):
    empty.start_repository({"src/shop.py": "assert True", ".gitignore": ".venv\n.claude\n"})
    empty.run(sys.executable, "-m", "venv", "--without-pip", ".venv").ok()
    (next(empty.repo.glob(".venv/lib/*/site-packages")) / "shop.pth").write_text(str(empty.repo / "src"))
    empty.git("worktree", "add", "--quiet", "-b", "work", place)
    empty.write(f"{place}/src/shop.py", "assert False")
    proofs = ["python -c 'import shop'", "python -I -c 'import shop'"]
    empty.model.play(send_back(*(finding(proof, proof=proof) for proof in proofs)))
    search_path = f"{empty.repo}/.venv/bin:{empty.env['PATH']}"
    done = empty.review("once", cwd=empty.repo / place, env={"PATH": search_path})
    assert re.findall(r"' \[(\w+)", done.out) == ["reproduced", "unconfirmed"]


def test_an_installed_copy_of_the_projects_own_package_leads_to_the_copy(empty, open_lab):
    manifest = json.dumps({"dependencies": {"lib": "file:./lib"}})
    sources = {"lib/index.js": "old", "src/shop/__init__.py": "old"}
    empty.start_repository(sources | {"package.json": manifest, ".gitignore": "node_modules\n.venv\n"})
    packages = ".venv/lib/python3/site-packages"
    installed = ["node_modules/lib/index.js", f"{packages}/shop/__init__.py"]
    for name in (*installed, ".venv/pyvenv.cfg"):
        empty.write(name, "installed")
    empty.write(
        f"{packages}/shop-1.dist-info/direct_url.json", json.dumps({"url": empty.repo.as_uri(), "dir_info": {}})
    )
    empty.write(f"{packages}/shop-1.dist-info/RECORD", "shop/__init__.py,,\nshop-1.dist-info/RECORD,,\n")
    for name in sources:
        empty.write(name, "new")
    result = open_lab().prove(f"cat {' '.join(installed)}; false")
    assert (result.base.output, result.change.output) == ("oldold", "newnew")


def test_so_does_one_in_an_environment_outside(empty, open_lab):
    empty.start_repository({"python/shop/__init__.py": "assert True"})
    empty.write("python/shop/__init__.py", "assert False, 'it says new'")
    venv = empty.root / "outside"
    empty.run(sys.executable, "-m", "venv", "--without-pip", venv).ok()
    packages = next(venv.glob("lib/*/site-packages"))
    empty.write(packages / "shop/__init__.py", "")
    empty.write(packages / "shop-1.dist-info/direct_url.json", json.dumps({"url": empty.repo.as_uri(), "dir_info": {}}))
    empty.write(packages / "shop-1.dist-info/RECORD", "shop/__init__.py,,\n")
    empty.env["PATH"] = f"{venv}/bin:{empty.env['PATH']}"
    assert_tells_the_sides_apart(open_lab(), "python -c 'import shop'")


def test_a_proof_runs_in_a_bare_repositorys_worktree(empty):
    empty.start_repository({"README": ""})
    empty.git("clone", "--quiet", "--bare", ".", "../bare.git")
    empty.git("worktree", "add", "--quiet", "-b", "work", "../work", cwd=empty.root / "bare.git")
    empty.write("../work/new", "x")
    empty.model.play(send_back(finding(proof="test ! -e new")))
    assert "[reproduced; passes on the base]" in empty.review("once", cwd=empty.root / "work").out
