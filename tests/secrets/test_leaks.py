"""Planted credentials, looked for in all that the installed command sends, prints and stores."""

import json
import zlib
from contextlib import suppress

import pytest

from codex_review.secrets.values import MASK
from testbed.replies import Reply, approve, finding, run, send_back
from tests.secrets.made_up import AWS_ID, GITHUB, HEX, KEY, KEY_LINES, MIXED_FILES, PASSWORD, RANDOM, SECRET_FILES, WORD


def stored(project):
    """Git's objects are unpacked. A pack would need git to read it, and there is none."""
    files = project.contents(project.store) | project.contents(project.repo / ".git/codex-review")
    assert not any(path.suffix == ".pack" for path in files)
    for path, content in files.items():
        with suppress(zlib.error):
            content = zlib.decompress(content or b"")
        yield path, (content or b"").replace(b"\0", b"").decode(errors="replace")


def reports(project):
    for form in ("md", "html", "sarif", "json"):
        yield form, project.review("report", "--format", form).ok().text
    yield "status", project.review("status", "--json").text


def leaks(secrets, *sources):
    return [(place, secret) for source in sources for place, text in source for secret in secrets if secret in text]


@pytest.mark.slow
def test_no_usual_file_of_credentials_is_sent_or_stored(cycle):
    files = SECRET_FILES | MIXED_FILES
    for number, (path, (text, _)) in enumerate(files.items()):
        cycle.write(path, text.replace("\n", "\r\n").encode(("utf-8", "utf-8-sig", "utf-16")[number % 3]))
    cycle.write("client.py", f'KEY = """{KEY}"""\nconnect(KEY, "{AWS_ID}")\n')
    cycle.git("add", "k8s", "deploy", "client.py")
    done = cycle.code(run("grep -r '' . --exclude-dir=.git -l"), approve())
    assert done.status == "APPROVED", done.text
    assert "client.py:2" in done.out
    requests = json.dumps(cycle.model.requests, ensure_ascii=False)
    assert f'+connect(KEY, \\"{MASK}\\")' in requests
    assert "{{ .Release.Name }}" in requests
    assert any(text.startswith("blob") and "def mean" in text for _, text in stored(cycle))
    secrets = {secret for _, secret in files.values()}
    assert leaks(secrets, [("requests", requests), ("result", done.text)], stored(cycle), reports(cycle)) == []


def test_what_a_proof_prints_and_a_reviewer_repeats_is_masked_everywhere(cycle):
    cycle.env |= {"GITHUB_TOKEN": HEX, "CODEX_PASS_ENV": "GITHUB_TOKEN"}
    cycle.write(".gitignore", ".env\nlocal.py\n")
    cycle.write("backend/.env", f"HOST=localhost\nDB_PASSWORD={PASSWORD}\nSECRET=critical\n")
    cycle.write("local.py", "UNSHOWN = 1\n")
    cycle.write("users.csv", f"name,password\nann,{WORD}\n")
    proof = f"cat backend/.env; cut -d, -f2 users.csv; echo localhost $GITHUB_TOKEN '{PASSWORD}'; exit 1"
    findings = [
        finding(f"{WORD} is stored in clear", file="users.csv", line=2, quote=f"ann,{WORD}", proof=proof),
        finding("Weak", file="backend/.env", line=2, scenario=f"It is {PASSWORD}."),
        finding("Unused", file="local.py", line=1),
    ]
    done = cycle.code(run(f"cat backend/.env; echo {HEX}"), send_back(*findings, summary=f"I saw {HEX}."))
    assert PASSWORD not in cycle.model.command_outputs()[0]
    assert f"localhost {MASK} {MASK}" in done.out
    assert cycle.record()["findings"][0]["place"] == "confirmed"
    printed = [("result", done.text), ("repro", cycle.review("repro", "F1").text)]
    assert leaks([HEX, PASSWORD, WORD, "UNSHOWN"], printed, stored(cycle), reports(cycle)) == []


@pytest.mark.stress
def test_what_the_author_writes_is_masked(repo):
    repo.write(".env", f"DB_PASSWORD={PASSWORD}\n")
    said = f"Uses {GITHUB} and {PASSWORD}."
    printed = [repo.init(said), repo.plan(approve(), text=f"# What\n{said}\n{KEY}")]
    printed += [repo.state("set", "task_description", said).ok()]
    repo.write("app.py", "changed = 1\n")
    repo.git("commit", "--all", "-m", said)
    printed += [repo.code(Reply(text=said), send_back(finding()), text=said)]
    assert printed[-1].status == "CHANGES_REQUESTED", printed[-1].text
    printed += [repo.review("waive", "F1", "--reason", said).ok(), repo.review("check"), repo.review("history")]
    repo.write("app.py", "changed = 2\n")
    repo.model.play(approve())
    printed += [repo.review("once", said).ok(), repo.review("accept", "--reason", said).ok()]
    # The reply that needed a repair is the model's own, and Codex sends it back as history.
    sent = json.dumps(repo.model.requests).replace(json.dumps(said), "")
    texts = [*enumerate(done.text for done in printed), ("requests", sent)]
    assert f"Uses {MASK} and {MASK}." in texts[-1][1]
    assert leaks([GITHUB, PASSWORD, KEY_LINES[2]], texts, stored(repo), reports(repo)) == []


def test_an_error_does_not_repeat_a_credential(repo):
    repo.configure(f"GITHUB_TOKEN {GITHUB}\n")
    repo.refused("codex-review", "init", "Task", says=f"cannot be parsed: 'GITHUB_TOKEN {MASK}'")


def test_a_secret_file_is_not_taken_as_a_description(cycle):
    cycle.write("deploy", KEY)
    cycle.refused("codex-review", "code", "--description-file", "deploy", says="secrets")


@pytest.mark.slow
def test_a_value_that_one_file_gives_away_is_masked_in_other_files_the_description_and_repro(cycle):
    cycle.write("a_test.py", f'assert opens("{RANDOM}")\n')
    cycle.write("client.py", f'password = "{RANDOM}"\n')
    cycle.commit()
    proof = "python3 -c 'import client; print(client.password)'; exit 1"
    done = cycle.code(send_back(finding("Hard-coded", file="client.py", line=1, proof=proof)), text=f"Set to {RANDOM}")
    rerun = cycle.review("repro")
    assert (rerun.code, MASK in rerun.out) == (4, True)
    seen = [("sent", json.dumps(cycle.model.requests)), ("round", done.text), ("repro", rerun.text)]
    assert leaks([RANDOM], seen, stored(cycle)) == []
    cycle.write("client.py", "password = input()\n")
    cycle.write("a_test.py", f'assert opens("{RANDOM}")\nassert closes()\n')
    cycle.code(send_back(F1="open"))
    assert "assert closes()" in cycle.model.prompt
    assert leaks([RANDOM], [("sent", json.dumps(cycle.model.requests))], stored(cycle)) == []


def deny(project, settings, rule):
    project.write(settings, json.dumps({"permissions": {"deny": [f"Read({rule})"]}}))


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["../home/.claude/settings.json", ".claude/settings.local.json"])
def test_a_changed_file_that_the_user_denies_is_not_sent(cycle, settings):
    deny(cycle, settings, "./private/**")
    cycle.write("private/pay.csv", "Ann,4711\n")
    assert "private/pay.csv (your settings deny reading it)" in cycle.approve_code().out
    assert "4711" not in cycle.model.prompt
    cycle.init()
    cycle.write("private/pay", "#!/bin/sh\necho 4711\n")
    refused = cycle.code()
    assert (refused.code, "nothing that a reviewer may be shown" in refused.text) == (1, True)
