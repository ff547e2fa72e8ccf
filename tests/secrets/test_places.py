import os
from pathlib import Path

import pytest

from codex_review.errors import ReviewError
from codex_review.secrets.home import credential_places
from codex_review.secrets.places import MAX_PATHS, hidden_paths
from codex_review.secrets.search import READ_LIMIT
from tests.secrets.made_up import GITHUB, KEY, MIXED_FILES, RANDOM, SECRET_FILES


def test_secret_files_are_hidden_at_any_depth_and_what_tools_need_is_not(tmp_path, plant):
    files = {name: text for name, (text, _) in SECRET_FILES.items()}
    hidden = plant(tmp_path, files) | plant(tmp_path / "vendor/nested", files | {"node_modules/.env": "A=1"})
    plant(tmp_path, {name: text for name, (text, _) in MIXED_FILES.items()})
    plant(tmp_path / ".venv/lib/site-packages", {"certifi/cacert.pem": "", "oauth/test.key": KEY})
    plant(tmp_path, {"node_modules/tls/key.pem": KEY, ".codex-review/config.env": "", "vendor/nested/.git/HEAD": ""})
    os.mkfifo(tmp_path / ".env.pipe")
    assert set(hidden_paths(tmp_path)) == hidden | {tmp_path / "tools/.envrc"}


def test_a_key_with_a_neutral_name_is_found_among_more_files_than_are_read(tmp_path, plant):
    plant(tmp_path, {f"data/{number}.json": "{}" for number in range(READ_LIMIT + 1)})
    hidden = plant(tmp_path, {"data/deep/z": KEY})
    assert set(hidden_paths(tmp_path)) == hidden


def test_a_link_is_hidden_at_its_target(tmp_path, home, plant):
    targets = plant(tmp_path, {"elsewhere/values": "A=1", "dotfiles/ssh/id": ""})
    root = tmp_path / "project"
    root.mkdir()
    (root / ".env").symlink_to(max(targets))
    (root / ".env.gone").symlink_to("nowhere")
    (home / ".ssh").symlink_to(tmp_path / "dotfiles/ssh")
    assert hidden_paths(root) == [tmp_path / "dotfiles/ssh", tmp_path / "elsewhere/values"]


def test_logins_in_the_home_directory_are_hidden_and_settings_only_if_they_hold_one(tmp_path, home, plant):
    os.environ |= {"XDG_CONFIG_HOME": str(home / "xdg"), "KUBECONFIG": f"{home}/a:{home}/b", "GNUPGHOME": str(home)}
    hidden = plant(home, {".netrc": "", "xdg/git/credentials": "", "a": "", "b": "", ".cargo/credentials.toml": ""})
    hidden |= plant(home, {".npmrc": f"//x.example/:_authToken={RANDOM}", ".zshrc": f"export GH={GITHUB}"})
    plant(home, {".bashrc": "export EDITOR=vi", ".gitconfig": "", ".cargo/bin/cargo": "", ".aws/config": ""})
    assert set(hidden_paths(tmp_path)) == hidden | {home / ".aws"}


@pytest.mark.parametrize(
    ("platform", "environ", "place"),
    [
        ("linux", {}, "/h/.claude/.credentials.json"),
        ("linux", {"CODEX_HOME": "/c"}, "/c/auth.json"),
        ("darwin", {}, "/h/Library/Keychains"),
        ("win32", {"APPDATA": "C:/Roaming"}, "C:/Roaming/GitHub CLI"),
        ("win32", {"KUBECONFIG": "C:/a;D:/b"}, "D:/b"),
    ],
)
def test_each_platform_has_its_places(platform, environ, place):
    assert Path(place) in credential_places(Path("/h"), environ, platform)


def test_a_long_list_is_folded_into_folders_that_hold_little_else(tmp_path, plant):
    plant(tmp_path, {f"keys/{number}/tls.key": "" for number in range(MAX_PATHS + 1)})
    hidden = plant(tmp_path, {"app/.env": "", "app/.env.local": ""})
    plant(tmp_path, {"app/main.py": ""})
    assert set(hidden_paths(tmp_path)) == hidden | {tmp_path / "keys"}


def test_a_list_that_cannot_be_folded_is_an_error(tmp_path, plant):
    plant(tmp_path, {f"{number}.key": "" for number in range(MAX_PATHS + 1)})
    with pytest.raises(ReviewError, match="too many to hide"):
        hidden_paths(tmp_path)
