import json
import select
import shutil
import socket

from codex_review.prompts.answer import Expected
from codex_review.prompts.prompt import template
from testbed.machine import CODEX
from testbed.openai_model import instructions_of
from testbed.replies import Reply, approve, http_error, run
from tests.project import break_sandbox


def test_the_reviewer_cannot_write_whatever_the_users_configuration_allows(cycle):
    cycle.configure_codex(top='sandbox_mode = "danger-full-access"\napproval_policy = "on-request"')
    cycle.write("../home/.codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')
    source, verdict = (cycle.repo / "app.py").read_text(), cycle.dir / "verdict.txt"
    written = []
    cycle.code(
        run("touch new.py"),
        run("echo broken > app.py"),
        run(f"touch {verdict}"),
        run('echo scratch works > "$TMPDIR/note" && cat "$TMPDIR/note"'),
        lambda _: written.append(verdict.exists()) or approve(),
    ).ok()
    *refusals, scratch = cycle.model.command_outputs()
    assert all("Read-only file system" in output for output in refusals)
    assert "scratch works" in scratch
    assert (written, (cycle.repo / "app.py").read_text()) == ([False], source)
    assert not (cycle.repo / "new.py").exists()
    assert not list(cycle.store.rglob("note"))


def test_the_users_mcp_servers_and_notify_program_do_not_run(repo):
    touched = repo.root / "touched"
    servers = "".join(f'[mcp_servers."{name}"]\ncommand = "touch"\nargs = ["{touched}"]\n' for name in ("a", "b.c"))
    repo.configure_codex(top=f'notify = ["sh", "-c", "touch {touched}"]', tables=servers)
    repo.init()
    repo.plan(approve()).ok()
    assert not touched.exists()
    repo.model.play(approve())
    repo.run("codex", "exec", "hello").ok()
    assert touched.exists()


def test_a_round_with_no_sandbox_says_that_no_command_could_run(cycle):
    break_sandbox(cycle)
    done = cycle.approve_code()
    assert "could run no command" in done.out
    assert "No permissions to create new namespace" in done.out
    assert "apparmor_parser -r" in done.out
    assert "No command can run" in cycle.model.prompt
    cycle.commit()
    views = [("check",), ("share",), ("check", "--shared"), ("status",), ("report",)]
    for command in views + [("report", "--format", name) for name in ("html", "sarif")]:
        assert "a weaker review" in cycle.review(*command).ok().out, command
    assert cycle.review("check", "--json").json["approval"]["weaker"]


def test_a_codex_without_its_code_mode_host_is_an_error_and_fails_doctor(cycle):
    package = cycle.root / "package"
    shutil.copytree(CODEX.resolve().parent.parent, package, ignore=shutil.ignore_patterns("codex-*-*", "voice"))
    incomplete = {"CODEX_BIN": str(package / "bin/codex")}
    assert "FAIL Codex's sandbox: Codex can run no command" in cycle.review("doctor", env=incomplete).out
    assert cycle.model.requests == []
    done = cycle.code(approve(), env=incomplete)
    assert (done.status, "codex-code-mode-host" in done.out) == ("ERROR", True)
    shutil.rmtree(package)


def test_a_model_and_an_effort_hold_for_one_call(cycle):
    cycle.configure("CODEX_MODEL=usual")
    cycle.plan(approve(), args=["--model", "gpt-6.3-astra", "--effort", "XHigh"]).ok()
    cycle.approve_code()
    first, second = cycle.model.requests
    assert (first["model"], first["reasoning"]["effort"], second["model"]) == ("gpt-6.3-astra", "xhigh", "usual")
    assert [done["effort"] for done in cycle.record()["rounds"]] == ["xhigh", "high"]


def test_a_repair_turn_has_the_schema_that_a_gateway_may_have_dropped(cycle):
    cycle.code(Reply(text="It looks fine."), approve()).ok()
    assert json.loads(cycle.model.prompt.partition("The schema: ")[2]) == Expected().schema()


def test_a_session_that_the_service_cannot_read_is_rebuilt(cycle):
    done = cycle.code(http_error(400, code="invalid_encrypted_content"), approve())
    assert (done.status, "went on in a new session" in done.out) == ("APPROVED", True)


def test_no_remote_mcp_server_is_contacted(cycle):
    with socket.create_server(("127.0.0.1", 0)) as server:
        cycle.configure_codex(tables=f'[mcp_servers.remote]\nurl = "http://127.0.0.1:{server.getsockname()[1]}/mcp"')
        cycle.approve_code()
        assert select.select([server], [], [], 0)[0] == []


def test_our_instructions_replace_codexs_own_once_and_keep_a_request_small(cycle):
    cycle.plan(approve())
    cycle.approve_code()
    first, second = cycle.model.requests
    assert instructions_of(first) == instructions_of(second) == template("instructions").strip()
    assert json.dumps(second).count("You are the reviewer") == 1
    assert len(json.dumps(first)) < 25_000


def test_a_service_that_refuses_our_instructions_gets_them_in_the_prompt(cycle):
    def service(body):
        if "You are the reviewer" in instructions_of(body):
            return http_error(400, message="Instructions are not valid")
        return approve()

    assert cycle.plan(service, service).status == "APPROVED"
    assert "You are the reviewer" in cycle.model.prompt
    assert cycle.code(service).status == "APPROVED"
    assert len(cycle.model.requests) == 3


def test_the_schema_arrives_valid_for_strict_structured_outputs(cycle):
    cycle.approve_code()
    sent = cycle.model.requests[0]["text"]["format"]
    assert (sent["type"], sent["strict"], sent["schema"]["type"]) == ("json_schema", True, "object")
    assert list(sent["schema"]["properties"])[-1] == "verdict"
    assert "$ref" not in json.dumps(sent)
    assert_strict(sent["schema"])


def assert_strict(node):
    assert set(node) <= {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"}
    assert "type" in node or "anyOf" in node
    if node.get("type") == "object":
        assert node["additionalProperties"] is False
        assert sorted(node["required"]) == sorted(node["properties"])
    children = [*node.get("properties", {}).values(), *node.get("anyOf", ())]
    for child in children + ([node["items"]] if "items" in node else []):
        assert_strict(child)


def test_each_round_records_its_own_tokens_and_duration(cycle):
    cycle.plan(run("true"), approve())
    cycle.approve_code()
    record = cycle.record()
    assert [each["tokens"]["input"] for each in record["rounds"]] == [2000, 1000]
    assert record["tokens"] == {"input": 3000, "cached": 1200, "output": 150}
    assert all(each["seconds"] > 0 for each in record["rounds"])
