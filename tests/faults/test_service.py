import socket
import time

import pytest

from testbed.replies import Reply, approve, finding, http_error, send_back
from tests.project import HANG


def assert_cost_nothing(project, done, *words):
    assert (done.code, done.status) == (1, "ERROR"), done.text
    cause, next_step = done.out.split("\nNext: ")
    assert words[0] in cause
    assert all(each in done.out for each in words)
    assert "again" in next_step or "codex-review" in next_step
    assert "Traceback" not in done.text
    assert project.fields("iteration", "reviews_completed") == (0, 0)
    assert not (project.dir / "verdict.txt").exists()
    assert project.processes() == []
    assert "Iteration: 1/5" in project.approve_code().out


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (http_error(401), ["not logged in", "codex login"]),
        (
            http_error(429, type="usage_limit_reached", resets_at=int(time.time()) + 7200),
            ["usage limit is reached", "ry again at", "codex-review stop", "--reviewer claude"],
        ),
        (Reply(fail={"code": "insufficient_quota", "message": "x"}), ["quota is spent", "codex-review stop"]),
        (
            Reply(fail={"code": "cyber_policy", "message": "This was flagged for possible cybersecurity risk."}),
            ["refused the content", "--reviewer claude"],
        ),
        (http_error(429), ["rate limiting"]),
        (http_error(500), ["has a fault or is overloaded"]),
        (Reply(cut=True), ["was cut"]),
        (http_error(404, message="The model `x` does not exist"), ["does not offer this model", "CODEX_MODEL"]),
    ],
    ids=["401", "usage limit", "quota", "refusal", "429", "500", "cut", "unknown model"],
)
@pytest.mark.slow
def test_a_service_failure_is_named_and_costs_nothing(cycle, reply, words):
    cycle.model.play(then=reply)
    assert_cost_nothing(cycle, cycle.review("code", "Work"), *words)


def test_a_missing_key_is_a_missing_login(cycle):
    assert_cost_nothing(cycle, cycle.code(env={"MODEL_KEY": None}), "not logged in")


def test_a_missing_or_old_codex_is_named(cycle):
    old = cycle.write("../old-codex", "#!/bin/sh\necho codex-cli 0.132.0\n")
    old.chmod(0o755)
    cycle.refused("codex-review", "init", "x", env={"CODEX_BIN": "nope"}, says=["not installed", "npm install"])
    assert "not installed" in cycle.code(env={"CODEX_BIN": "nope"}).out
    assert_cost_nothing(cycle, cycle.code(env={"CODEX_BIN": str(old)}), "0.132.0 is too old", "npm install")


def test_a_call_from_claude_codes_sandbox_is_refused(cycle):
    for args in (["code", "x"], ["init", "x"], ["once"]):
        cycle.refused("codex-review", *args, env={"SANDBOX_RUNTIME": "1"}, says="dangerouslyDisableSandbox")


@pytest.mark.parametrize("seconds", ["1", pytest.param(None, marks=pytest.mark.stress)])
def test_an_unreachable_service_is_given_up_on(cycle, seconds):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        cycle.configure_codex(url=f"http://127.0.0.1:{closed_port.getsockname()[1]}")
        done = cycle.code(env={"CODEX_RECONNECT_TIMEOUT": seconds})
    cycle.configure_codex()
    assert_cost_nothing(cycle, done, f"tried to reconnect for {seconds or 60} seconds")


@pytest.mark.slow
def test_a_silent_stream_is_bounded_only_by_the_timeout(cycle):
    short = {"CODEX_RECONNECT_TIMEOUT": "1"}
    assert cycle.plan(approve(delay=1.5), env=short).status == "APPROVED"
    cycle.state("reset").ok()
    assert_cost_nothing(cycle, cycle.code(HANG, env={"CODEX_TIMEOUT": "1"}), "after 1 seconds (CODEX_TIMEOUT)")


def test_a_finding_about_rate_limits_is_not_a_rate_limit(cycle):
    words = "You’ve hit your usage limit. unexpected status 401 Unauthorized. no rollout found"
    assert cycle.code(send_back(finding(words), summary=words)).status == "CHANGES_REQUESTED"
    done = cycle.code(Reply(text=words), Reply(text=words))
    assert "no usable answer" in done.out
    assert "codex login" not in done.out
