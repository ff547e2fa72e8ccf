import json
import os
from urllib.parse import quote

import pytest

from codex_review.secrets.masker import Masker
from codex_review.secrets.values import MASK
from tests.secrets.made_up import BASIC, HEX, PASSWORD, SECRET_FILES, WORD, noise


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("path", SECRET_FILES)
def test_the_value_in_a_secret_file_is_masked_without_its_name(tmp_path, plant, path, encoding):
    text, secret = SECRET_FILES[path]
    plant(tmp_path, {path: text.replace("\n", "\r\n").encode(encoding)})
    assert secret not in Masker(tmp_path).mask(f"got ({secret}) instead")


def test_a_value_is_masked_in_the_forms_that_programs_print(tmp_path, plant):
    plant(tmp_path, {"backend/.env": f"DB_PASSWORD='{PASSWORD}'\nMAIL_PASS='ä\"\\ 12345'\n"})
    os.environ |= {"GITHUB_TOKEN": HEX, "CODEX_PASS_ENV": "GITHUB_TOKEN"}
    masker = Masker(tmp_path)
    assert masker.mask(f"x{PASSWORD}x {quote(PASSWORD)} {HEX}") == f"x{MASK}x {MASK} {MASK}"
    assert masker.mask(json.dumps(['ä"\\ 12345'])) == json.dumps([MASK])
    assert masker.mask(PASSWORD.encode("utf-16-le").decode()) == MASK
    assert BASIC[8:16] not in masker.mask(BASIC)


def test_ordinary_values_of_a_secret_file_stay(tmp_path, plant):
    values = ["localhost", "true", "development", "eu-central-1", "gpt-4o-mini", "https://api.example/v1", "8080"]
    lines = [f"A{number}={value}" for number, value in enumerate(values)]
    lines += ["DB_PASSWORD=postgres", "DB_NAME=webshop", "ROOT_PASSWORD=webshop", "TOKEN_TTL=360000", "SECRET=secret"]
    plant(tmp_path, {".env": "\n".join(lines)})
    text = " ".join([*values, "postgres webshop 360000 secret"])
    assert Masker(tmp_path).mask(text) == text


@pytest.mark.parametrize("value", ["remove_all", "shutil.rmtree", "wipe(disk)", "rm -rf build", "sha256"])
@pytest.mark.parametrize("path", ["a.py", "a.sh", "Makefile", ".github/workflows/ci.yml"])
def test_a_password_that_is_also_code_does_not_hide_that_code(tmp_path, plant, value, path):
    plant(tmp_path, {".env": f'PASSWORD="{value}"'})
    assert Masker(tmp_path).mask(f"+    {value}\n", path) == f"+    {value}\n"
    assert Masker(tmp_path).mask(f"got {value}") == f"got {MASK}"


def test_values_come_from_a_remote_but_never_from_the_home_directory(repo, home, plant):
    plant(home, {".netrc": f"machine x.example login ann password {WORD}"})
    repo.git("remote", "add", "origin", f"https://ann:{HEX}@git.example/a")
    assert Masker(repo.repo).mask(f"{WORD} {HEX}") == f"{WORD} {MASK}"


def test_a_value_masked_in_a_file_is_masked_in_later_output_but_hides_nothing_in_other_files():
    masker = Masker()
    masker.mask(f'password = "{WORD}"; secret = "python"', "a.py")
    assert masker.mask(f"python printed {WORD}") == f"python printed {MASK}"
    assert masker.mask(f'run("{WORD}")', "b.py") == f'run("{WORD}")'


def test_each_of_many_values_is_found_at_any_offset(tmp_path, plant):
    values = [noise(12 + number % 5, number) for number in range(300)]
    plant(tmp_path, {".env": "".join(f"PASSWORD_{number}={value}\n" for number, value in enumerate(values))})
    assert Masker(tmp_path).mask(" ".join(values)) == " ".join([MASK] * 300)
