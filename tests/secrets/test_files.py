import json
import os

import pytest

from codex_review.secrets.files import has_secret_name, is_secret, is_secret_file
from codex_review.secrets.masker import Masker
from tests.secrets.made_up import KEY, MIXED_FILES, SECRET_FILES, key_lines, pem


def as_people_save(text):
    windows = text.replace("\n", "\r\n")
    return [text.encode(), windows.encode(), windows.encode("utf-8-sig"), windows.encode("utf-16")]


@pytest.mark.parametrize("path", SECRET_FILES)
def test_a_file_of_credentials_is_recognised_however_it_is_saved(path):
    assert [is_secret_file(path, data) for data in as_people_save(SECRET_FILES[path][0])] == [True] * 4


@pytest.mark.parametrize("path", MIXED_FILES)
def test_a_file_with_more_than_credentials_is_shown_with_its_value_masked(path):
    text, secret = MIXED_FILES[path]
    assert not any(is_secret_file(path, data) for data in as_people_save(text))
    for form in (text, "\ufeff" + text.replace("\n", "\r\n"), "+" + text.replace("\n", "\n+")):
        masked = Masker().mask(form, path)
        assert secret not in masked
        assert len(Masker().masked_lines(form, path)) == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("chart/templates/secret.yaml", "kind: Secret\ndata:\n  password: {{ .Values.password | b64enc }}\n"),
        ("k8s/external-secret.yaml", "kind: ExternalSecret\nspec:\n  secretKey: payments2024\n"),
        (".github/workflows/secrets.yml", "on: push\njobs:\n  scan:\n    env:\n      PASSWORD: abc12345\n"),
        ("config/secrets.yml", 'production:\n  secret_key_base: <%= ENV["SECRET_KEY_BASE"] %>\n'),
        ("locales/de/credentials.json", json.dumps({"password": "Kennwort", "title": "Zugang"})),
        ("design/tokens.json", json.dumps({"color": {"primary": "#1a2b3c"}})),
        ("prod.tfvars", 'region = "eu-west-1"\n'),
        (".npmrc", "save-exact=true\n//registry.example/:_authToken=${NPM_TOKEN}\n"),
        ("certifi/cacert.pem", "# Issuer: Example\n" + pem(key_lines(b"\x30\x82\x03\x00\x30"), "CERTIFICATE")),
        ("bin/credentials", "#!/bin/sh\nexec pass show deploy\n"),
        ("client.py", f'"""{KEY}"""'),
        ("secrets/vault.go", "package secrets\n"),
        ("secrets/Makefile", "all:\n\tPASSWORD=abc12345 ./make-secrets\n"),
        (".codex-review/config.env", "CODEX_CODE_GUIDE=Approve\n"),
        ("VERSION", "3f786850e387550fdab836ed7e6dc881de23001b\n"),
    ],
)
def test_source_templates_and_settings_are_no_secret_files(path, text):
    assert not is_secret_file(path, text.encode())


@pytest.mark.parametrize(
    "path",
    [".env", "a/.ENV.production", "id_ed25519", ".env~", ".env copy", "#.env#", ".envs/prod/web", "example.com.p12"],
)
def test_these_names_are_enough(path):
    assert has_secret_name(path)
    assert is_secret_file(path, b"\x30\x82\0\0")


@pytest.mark.parametrize(
    "path",
    [".env.example", ".env.local.sample", "env.py", "id_rsa.pub", "key.go", "build.env.sh", "jest.env.json", "key"],
)
def test_these_names_are_ordinary(path):
    assert not has_secret_name(path)


def test_a_file_on_disk_is_judged_without_waiting_for_a_pipe(tmp_path):
    (tmp_path / "deploy").write_text(KEY)
    os.mkfifo(tmp_path / "pipe")
    assert [is_secret(tmp_path / name) for name in ("deploy", "pipe", "absent", ".env")] == [True, False, False, True]
