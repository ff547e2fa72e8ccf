"""A project's usual test command works unchanged on both sides, for the reviewer and in a proof."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from testbed.machine import SCRIPTS

PYPROJECT = """
[build-system]
requires = []
build-backend = "setuptools.build_meta"
[project]
name = "shop"
version = "1"
[project.scripts]
shop = "shop:main"
[tool.pytest.ini_options]
filterwarnings = ["error"]
"""
SHOP = 'WORD = "{}"\n\ndef main():\n    assert WORD == "old", "it says " + WORD\n'
PYTHON_TESTS = """
import asyncio
from urllib.request import urlopen

import shop

def test_a_local_server():
    async def answer(reader, writer):
        await reader.readuntil(b"\\r\\n\\r\\n")
        writer.write(b"HTTP/1.0 200 OK\\r\\n\\r\\n" + shop.WORD.encode())
        writer.close()
        await writer.wait_closed()

    def get(port):
        with urlopen(f"http://127.0.0.1:{port}") as response:
            return response.read().decode()

    async def ask():
        async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
            return await asyncio.to_thread(get, server.sockets[0].getsockname()[1])

    word = asyncio.run(ask())
    assert word == "old", "it says " + word
"""
JAVASCRIPT = {
    ".gitignore": "node_modules\npackage-lock.json\n",
    "package.json": '{"type": "module", "workspaces": ["packages/*"], "scripts": {"test": "vitest run"}}',
    "packages/shop/package.json": '{"name": "@acme/shop", "version": "1.0.0", "type": "module", "main": "index.js"}',
    "packages/shop/index.js": 'export const word = "old"',
}
JAVASCRIPT_TEST = """
import {{ test }} from "{}"
import {{ word }} from "@acme/shop"
test("word", () => {{ if (word !== "old") throw Error("it says " + word) }})
"""
RUST = '#[test]\nfn word() {{ let word = "{}"; assert!(word == expected::WORD, "it says {{word}}"); }}\n'


def assert_tells_the_sides_apart(bench, command):
    base, change = bench.shell(f"lab both {command}").split("=== change\n")
    assert base.endswith("=== base: exit 0\n"), base
    assert "it says new" in change
    result = bench.prove(command)
    assert "it says new" in result.change.output
    assert (result.change.outcome, result.base.outcome) == ("failed", "passed")


@pytest.mark.parametrize(
    ("source", "environment", "mode"),
    [
        # With `src`, setuptools installs a path in a .pth file. Without, it installs an import hook.
        ("src/", "project/.venv", "lenient"),
        ("", "outside", "lenient"),
        pytest.param("", "project/.venv", "lenient", marks=pytest.mark.stress),
        pytest.param("src/", "outside", "lenient", marks=pytest.mark.stress),
        pytest.param("src/", "project/.venv", "strict", marks=pytest.mark.stress),
    ],
)
@pytest.mark.slow
def test_pytest_with_an_editable_install_and_a_local_server(empty, open_lab, source, environment, mode):
    module = f"{source}shop/__init__.py"
    files = {"pyproject.toml": PYPROJECT, module: SHOP.format("old"), "tests/test_shop.py": PYTHON_TESTS}
    empty.start_repository(files | {".gitignore": "*.egg-info\nbuild\n"})
    venv = empty.root / environment
    empty.run(SCRIPTS / "uv", "venv", "--offline", "--python", "python3", venv).ok()
    # pytest and setuptools are borrowed from this suite's environment, so that nothing is downloaded.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--offline", "--no-build-isolation", "--python", venv, "-C", f"editable_mode={mode}")
    empty.run(SCRIPTS / "uv", "pip", "install", *options, "--editable", ".").ok()
    if environment == "outside":
        empty.env["PATH"] = f"{venv}/bin:{empty.env['PATH']}"
    empty.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    empty.write(module, SHOP.format("new"))
    bench = open_lab()
    # Without -P, the current directory would find a flat package whatever is installed.
    assert_tells_the_sides_apart(bench, "python -P -m pytest -q")
    if environment != "outside":
        assert_tells_the_sides_apart(bench, "env -i .venv/bin/shop")


def test_nodes_test_runner_with_a_workspace_package(empty, open_lab):
    (empty.bin / "node").symlink_to(shutil.which("node"))
    empty.start_repository(JAVASCRIPT | {"shop.test.js": JAVASCRIPT_TEST.format("node:test")})
    (empty.repo / "node_modules/@acme").mkdir(parents=True)
    (empty.repo / "node_modules/@acme/shop").symlink_to("../../packages/shop")
    empty.write("packages/shop/index.js", 'export const word = "new"')
    assert_tells_the_sides_apart(open_lab(), "node --test")


@pytest.mark.stress
def test_vitest_with_a_workspace_package(empty, open_lab):
    for name in ("node", "npm"):
        (empty.bin / name).symlink_to(shutil.which(name))
    files = {"shop.test.js": JAVASCRIPT_TEST.format("vitest"), "vitest.config.js": "export default {}"}
    empty.start_repository(JAVASCRIPT | files)
    install = ["npm", "install", "--no-save", "--no-audit", "--ignore-scripts", "vitest@3", "vite@6"]
    subprocess.run(install, cwd=empty.repo, check=True)
    empty.write("packages/shop/index.js", 'export const word = "new"')
    assert_tells_the_sides_apart(open_lab(), "npm test")


@pytest.mark.stress
def test_cargo_with_a_dependency_that_was_fetched_before(empty, open_lab):
    # The toolchain itself, because rustup's launcher looks for it in the home directory.
    toolchain = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    empty.env["PATH"] += f":{toolchain / 'bin'}"
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    dependency = empty.root / "expected"
    empty.write(dependency / "Cargo.toml", package.format("expected"))
    empty.write(dependency / "src/lib.rs", 'pub const WORD: &str = "old";')
    empty.git("init", "--quiet", cwd=dependency)
    empty.commit(cwd=dependency)
    manifest = package.format("shop") + f'[dependencies]\nexpected = {{ git = "{dependency.as_uri()}" }}\n'
    empty.start_repository({"Cargo.toml": manifest, "src/lib.rs": RUST.format("old"), ".gitignore": "Cargo.lock\n"})
    empty.run("cargo", "fetch").ok()
    shutil.rmtree(dependency)
    empty.write("src/lib.rs", RUST.format("new"))
    bench = open_lab()
    assert_tells_the_sides_apart(bench, "cargo test")
    # Builds are kept between proofs, which must not show.
    assert bench.prove("sed -i s/new/old/ src/lib.rs; cargo test").change.outcome == "passed"
    assert bench.prove("cargo test").change.outcome == "failed"
