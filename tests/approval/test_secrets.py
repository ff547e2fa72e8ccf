import json
import zlib
from contextlib import suppress

import pytest

from codex_review.git.kinds import has_secret_name, mask_keys
from testbed.replies import approve, finding, run, send_back

SECRET = "hunter2" + "A" * 50
KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET}\n-----END OPENSSH PRIVATE KEY-----\n"


def stored(project):
    for content in filter(None, project.contents(project.store).values()):
        yield content
        with suppress(zlib.error):
            yield zlib.decompress(content)


def test_untracked_secrets_are_in_no_prompt_and_no_file_of_ours(cycle):
    secrets = {
        ".env": f"A={SECRET}",
        "api/.env.local": SECRET,
        "deploy": KEY,
        "sa.json": json.dumps({"private_key": KEY}),
    }
    for name, content in (secrets | {".env.example": "A=fill-me-in\n"}).items():
        cycle.write(name, content)
    assert "deploy (may hold secrets)" in cycle.code(send_back(finding(file=".env", line=1))).out
    assert "+A=fill-me-in" in cycle.model.prompt
    cycle.write(".env", f"B={SECRET}")
    assert cycle.code(approve(F1="withdrawn")).status == "APPROVED"
    assert SECRET not in json.dumps(cycle.model.requests)
    assert any(b"fill-me-in" in content and content.startswith(b"blob") for content in stored(cycle))
    assert not any(SECRET.encode() in content for content in stored(cycle))


def test_what_the_reviewer_itself_reads_is_not_logged_or_kept_as_proof(cycle):
    cycle.write(".env", f"TOKEN={SECRET}")
    proofs = ["cat .env", "grep -r ^TOKEN .", "grep -rh ^TOKEN ."]
    cycle.code(*map(run, proofs), send_back(*(finding(proof, proof=proof) for proof in proofs)))
    assert all(SECRET in output for output in cycle.model.command_outputs())
    assert "command (exit 0): cat .env" in (cycle.dir / "codex-code-1.log").read_text()
    assert not any(SECRET.encode() in content for content in stored(cycle))


def test_a_key_inside_source_is_masked_and_the_rest_is_reviewed(cycle):
    cycle.write("client.py", f'import ssl\nKEY = """{KEY}"""\nconnect(KEY)\n')
    cycle.approve_code()
    assert SECRET not in cycle.model.prompt
    assert "+connect(KEY)" in cycle.model.prompt


def test_key_lines_are_masked_without_their_header_and_ordinary_text_is_not():
    line, ordinary = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", f'+SUM = "{"ab12" * 16}"\n'
    assert mask_keys(f' {line}\n+    "{line}\\n" +\n') == ' [key withheld]\n+    "[key withheld]\\n" +\n'
    unclosed = f'+HEADER = "-----BEGIN PRIVATE KEY-----"\n{ordinary}'
    assert mask_keys(unclosed) == unclosed


def test_a_staged_key_with_a_neutral_name_is_not_sent(cycle):
    cycle.write("identity", f"# created today\nAGE-SECRET-KEY-{SECRET}\n")
    cycle.git("add", "--all")
    assert "identity (may hold secrets)" in cycle.approve_code().out
    assert not any(SECRET.encode() in content for content in stored(cycle))


def test_a_secret_is_not_taken_as_a_description(cycle):
    cycle.write("deploy", KEY)
    cycle.refused("codex-review", "code", "--description-file", "deploy", says="secrets")


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        "a/.ENV.production",
        "prod.env",
        "id_ed25519",
        "tls.key",
        ".npmrc",
        ".env~",
        ".env copy",
        "#.env#",
        ".envs/prod/web",
    ],
)
def test_these_names_are_secrets(name):
    assert has_secret_name(name)


@pytest.mark.parametrize("name", [".env.example", ".env.local.sample", "env.py", "id_rsa.pub", "secrets.py", "key.go"])
def test_these_names_are_ordinary_code(name):
    assert not has_secret_name(name)
