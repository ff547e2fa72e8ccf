import json
import zlib
from contextlib import suppress

import pytest

from codex_review.change.kinds import has_secret_name, is_key_file, mask_keys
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


KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"


@pytest.mark.parametrize("form", ["+{}", '+sb.append("{}\\n");', ' echo "{}" >> key', "-# {}"])
def test_a_key_is_masked_however_source_spells_it_and_without_its_markers(form):
    lines = ["-----BEGIN PRIVATE KEY-----", KEY_LINE, "c2hvcnRMYXN0TGluZQ==", "-----END PRIVATE KEY-----"]
    masked = [lines[0], "[key withheld]", "[key withheld]", lines[3]]
    assert mask_keys("\n".join(map(form.format, lines))) == "\n".join(map(form.format, masked))
    assert mask_keys(form.format(KEY_LINE)) == form.format("[key withheld]")


def test_code_that_handles_keys_is_neither_masked_nor_withheld():
    code = (
        '#!/bin/sh\nHEAD="-----BEGIN PRIVATE KEY-----"\nverify_signature=false\nFOOT="-----END PRIVATE KEY-----"\n'
        f"SUM={'ab12' * 16}\nsrc/main/java/com/example/billing/v2/service/InvoiceServiceFactory\n"
    )
    assert (mask_keys(code), is_key_file("deploy", code.encode())) == (code, False)


def test_harmless_proof_output_is_kept(cycle):
    cycle.write(".env", "HOST=localhost")
    output = cycle.write("said", "invalid credentials for item.key at localhost").read_text()
    proof = "cat said"
    assert f"Output: {output}" in cycle.code(run(proof), send_back(finding(proof=proof))).out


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
        "example.com.p12",
    ],
)
def test_these_names_are_secrets(name):
    assert has_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        ".env.example",
        ".env.local.sample",
        "env.py",
        "id_rsa.pub",
        "secrets.py",
        "key.go",
        "build.env.sh",
        "jest.env.json",
    ],
)
def test_these_names_are_ordinary_code(name):
    assert not has_secret_name(name)
