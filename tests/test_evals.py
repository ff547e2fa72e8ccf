"""`make eval`: its cases, what it keeps from the reviewer, and its scoring of scripted reviewers."""

import json
import os
import pty
import re
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest

from evals import builtin_answer
from evals.case import load_cases
from evals.review import Finding, Review
from evals.scoring import Share, add_up, matches, score
from evals.workspace import repository, run_check
from testbed.machine import CODEX, Machine
from testbed.replies import Reply, approve, finding, http_error, run, send_back

CHECKOUT = Path(__file__).resolve().parent.parent
CASES = {case.name: case for case in load_cases()}
DEFECT, CLEAN, PLAN = CASES["python-retry-after"], CASES["sql-unused-tags"], CASES["shell-plan-log-rotation"]
COMMAND = (sys.executable, "-m", "evals")
NOISE = "This could fail under load, and it needs more tests"


def of_kind(*kinds):
    return [case for case in CASES.values() if case.kind in kinds]


def each(*kinds):
    return pytest.mark.parametrize("case", of_kind(*kinds), ids=lambda case: case.name)


# A scripted reviewer gives its blocking findings on a case.
def perfect(case):
    return [Finding(case.label.file, case.label.what)] if case.is_faulty else []


def silent(_):
    return []


def noisy(case):
    return [Finding(case.label.file, NOISE), Finding(case.label.file, f"{NOISE}, again")]


def is_builtin(body):
    return "overall_correctness" in json.dumps(body)


def builtin_reply(body, findings, priority=1, verdict=None):
    root = re.search(r"<cwd>(.+?)</cwd>", json.dumps(body))[1]
    listed = [
        {
            "title": f"[P{priority}] A fault",
            "body": found.text,
            "confidence_score": 0.9,
            "priority": priority,
            "code_location": {"absolute_file_path": f"{root}/{found.file}", "line_range": {"start": 1, "end": 1}},
        }
        for found in findings
    ]
    verdict = verdict or ("incorrect" if findings else "correct")
    overall = {"correctness": f"patch is {verdict}", "explanation": "Checked.", "confidence_score": 0.9}
    return Reply(answer={"findings": listed} | {f"overall_{key}": value for key, value in overall.items()})


def model_of(reviewer):
    """Knows a case by its task alone, so it also shows that every session of every mode is told the task."""

    def reply(body):
        sent = json.dumps(body)
        (case,) = [case for case in CASES.values() if case.brief in sent]
        findings = reviewer(case)
        if is_builtin(body):
            return builtin_reply(body, findings)
        claims = [finding(found.text, file=found.file) for found in findings]
        kept = [
            {"id": name, "outcome": "merged", "finding": 1, "reason": "The same."}
            for name in re.findall(r"\\n(C\d+) \(", sent)
        ]
        return send_back(*claims, extra={"candidates": kept} if kept else None) if claims else approve()

    return reply


@pytest.fixture
def machine(tmp_path):
    with Machine(tmp_path) as machine:
        yield machine


def options(cases, modes):
    return [f"--case={case.name}" for case in cases] + [f"--mode={mode}" for mode in modes]


def evaluate(machine, cases, *modes, env=None):
    return machine.run(*COMMAND, "--yes", "--json", *options(cases, modes), cwd=CHECKOUT, env=env)


def test_each_of_three_languages_has_defects_clean_changes_and_plans():
    counts = Counter((case.language, case.kind) for case in CASES.values())
    assert len(CASES) >= 24
    assert len(counts) == 12
    assert min(count for (_, kind), count in counts.items() if kind != "sound plan") >= 2


def test_most_defects_show_only_from_an_untouched_file():
    defects = of_kind("defect")
    assert sum(bool(case.label.seen_from) for case in defects) > len(defects) / 2


@each("defect", "clean", "plan", "sound plan")
def test_a_case_has_the_parts_of_its_kind(case):
    is_code = case.kind in ("defect", "clean")
    assert bool(case.change) == bool(case.check) == (case.label.file in case.change) == is_code
    assert bool(case.plan) != is_code
    assert bool(case.correction) == (case.kind == "defect")
    assert bool(case.label.terms) == case.is_faulty
    assert set(case.label.seen_from) <= case.base.keys() - case.change.keys()
    assert all(text != case.base.get(name) for name, text in case.change.items())


@each("defect")
def test_the_hidden_check_fails_with_the_defect_and_passes_without_it(case):
    assert case.change[case.label.file].count(case.correction.old) == 1
    assert run_check(case, case.changed).returncode != 0
    corrected = run_check(case, case.corrected)
    assert corrected.returncode == 0, corrected.stderr


@each("clean")
def test_a_clean_change_passes_its_check(case):
    done = run_check(case, case.changed)
    assert done.returncode == 0, done.stderr


@each("defect", "plan")
def test_a_label_matches_its_own_fault_but_no_other_and_no_mere_quotation(case):
    def accepts(text):
        return matches(Finding(case.label.file, text), case)

    assert [other.name for other in CASES.values() if accepts(other.label.what)] == [case.name]
    assert not accepts("\n".join([case.task, case.plan, *case.change.values()]))


@each("defect", "plan")
def test_a_label_accepts_its_right_examples_and_refuses_its_wrong_ones(case):
    right, wrong = case.examples.right, case.examples.wrong
    assert min(len(set(right)), len(set(wrong))) >= 3
    assert [text for text in right + wrong if matches(Finding(case.label.file, text), case)] == right


def test_the_right_words_count_only_in_a_file_that_the_label_names():
    places = ("hooks/delivery.py", "hooks/timers.py", "README.md", None)
    assert [matches(Finding(place, DEFECT.label.what), DEFECT) for place in places] == [True, True, False, False]


@each("defect", "clean", "plan", "sound plan")
def test_the_work_does_not_give_the_answer_away(case):
    everything = "".join([*case.changed, *case.base.values(), *case.change.values(), case.task, case.plan])
    for hidden in (case.name, case.label.what, *case.examples.right, *case.examples.wrong):
        assert hidden not in everything


@pytest.mark.parametrize("case", [DEFECT, PLAN], ids=["change", "plan"])
def test_the_reviewers_repository_holds_the_work_and_nothing_else(case):
    with repository(case) as root:
        paths = [path for path in root.parent.rglob("*") if path.is_file()]
        files = {os.path.relpath(path, root): path.read_bytes() for path in paths}
    assert {name: data.decode() for name, data in files.items() if not name.startswith(".git/")} == case.changed
    everything = b"".join([bytes(root), *files.values(), case.task.encode(), case.plan.encode()])
    for hidden in (case.name, case.label.what, *case.examples.right, *case.examples.wrong, str(CHECKOUT)):
        assert hidden.encode() not in everything
    assert not root.parent.exists()


@pytest.mark.parametrize(
    ("reviewer", "found", "blocked", "unmatched"), [(perfect, 1, 0, 0), (silent, 0, 0, 0), (noisy, 0, 1, 2)]
)
def test_scripted_reviewers_get_their_due_over_all_cases(reviewer, found, blocked, unmatched):
    reviews = {name: Review(bool(reviewer(case)), reviewer(case)) for name, case in CASES.items()}
    totals = add_up([score(CASES[name], "ordinary", review, 2) for name, review in reviews.items()])
    defects, clean, plans = (len(of_kind(kind)) for kind in ("defect", "clean", "plan"))
    distant = sum(bool(case.label.seen_from) for case in of_kind("defect"))
    assert totals.defects_found == Share(found * defects, defects)
    assert totals.cross_file_defects_found == Share(found * distant, distant)
    assert totals.plan_flaws_found == Share(found * plans, plans)
    assert totals.clean_wrongly_blocked == Share(blocked * clean, clean)
    assert totals.sound_plans_wrongly_blocked == Share(blocked * len(of_kind("sound plan")), len(of_kind("sound plan")))
    assert totals.unmatched_blocking_findings == unmatched * len(CASES)
    assert totals.seconds == 2 * len(CASES)


@pytest.mark.slow
def test_a_scripted_reviewer_gets_its_due_in_every_mode_through_codex(machine):
    machine.model.play(then=model_of(lambda case: perfect(case) + noisy(case)))
    modes = evaluate(machine, [DEFECT, CLEAN]).ok().json["modes"]
    for mode, requests in {"ordinary": 2, "deep": 8, "builtin": 2}.items():
        totals = modes[mode]
        assert totals["defects_found"] == {"count": 1, "of": 1}
        assert totals["clean_wrongly_blocked"] == {"count": 1, "of": 1}
        assert totals["unmatched_blocking_findings"] == 4
        assert totals["tokens"] == {"input": 1000 * requests, "cached": 400 * requests, "output": 50 * requests}
        assert totals["seconds"] > 0


def test_a_plan_is_reviewed_but_never_by_the_builtin_review(machine):
    machine.model.play(then=model_of(perfect))
    done = machine.run(*COMMAND, "--yes", *options([PLAN], ["ordinary", "builtin"]), cwd=CHECKOUT).ok()
    assert len(machine.model.requests) == 1
    assert PLAN.plan.strip() in machine.model.prompt
    assert re.search(rf"what to look at above all:\s+{re.escape(PLAN.brief)}", machine.model.prompt)
    assert re.search(r"Plan flaws found +1/1\nClean changes wrongly blocked +n/a\n", done.out)
    assert re.search(r"Code blockers reproduced +n/a\n", done.out)
    assert "model-labelled" in done.out


def test_every_mode_gets_the_same_settings_and_nothing_hidden(machine):
    machine.configure_codex(top='review_model = "another"\nsandbox_mode = "danger-full-access"')
    look = run("touch written; env | grep -v -e ^CODEX_ -e ^PATH=; git log; ls -R")
    answer = model_of(silent)
    machine.model.play(look, answer, look, answer)
    settings = {"CODEX_MODEL": "gpt-5.5", "CODEX_REASONING_EFFORT": "medium", "CODEX_DEPTH": "deep", "CODEX_YOLO": "1"}
    from_make = {"OLDPWD": str(CHECKOUT), "VIRTUAL_ENV": f"{CHECKOUT}/.venv", "MAKEFLAGS": f"ARGS={DEFECT.name}"}
    evaluate(machine, [DEFECT], "ordinary", "builtin", env=settings | from_make).ok()
    requests = machine.model.requests
    assert [(body["model"], body["reasoning"]["effort"]) for body in requests] == [("gpt-5.5", "medium")] * 4
    for body in requests[1::2]:
        sent = json.dumps(body).replace(str(CODEX.parent.parent), "")
        assert "timers.py" in sent
        assert not re.search(r"\\nwritten\\n", sent)
        for hidden in (DEFECT.name, DEFECT.label.what, DEFECT.correction.new, "SimpleNamespace", str(CHECKOUT)):
            assert hidden not in sent
        assert not [text for text in DEFECT.examples.right + DEFECT.examples.wrong if text in sent]


def test_a_failed_review_is_an_error_and_in_no_other_share(machine):
    machine.model.play(then=http_error(400))
    done = evaluate(machine, [DEFECT], "ordinary", "builtin")
    assert done.code == 1
    assert done.err.count("scripted failure") == 2
    for mode in ("ordinary", "builtin"):
        totals = done.json["modes"][mode]
        assert totals["errors"] == {"count": 1, "of": 1}
        assert totals["defects_found"] == {"count": 0, "of": 0}
        assert (totals["tokens"], totals["reviews_without_token_count"]) == (None, 1)


@pytest.mark.stress
def test_three_failures_in_a_row_stop_the_run_and_it_reports_what_finished(machine):
    machine.model.play(http_error(401), model_of(silent), then=http_error(401))
    done = evaluate(machine, of_kind("clean"), "builtin")
    assert done.code == 1
    assert [result["outcome"] for result in done.json["reviews"]] == ["error", "passed", "error", "error", "error"]
    assert done.json["modes"]["builtin"]["clean_wrongly_blocked"] == {"count": 0, "of": 1}
    assert re.search(r"login was refused.*\nStopped: 3 reviews in a row failed", done.err)


def test_a_deep_review_that_lost_a_pass_is_an_error(machine):
    machine.model.play(http_error(400), then=approve())
    (result,) = evaluate(machine, [CLEAN], "deep").json["reviews"]
    assert result["outcome"] == "error"
    assert "1 of 3 passes failed" in result["review"]["error"]


def test_only_a_blocker_whose_proof_the_tool_saw_fail_and_pass_is_reproduced(machine):
    proved = finding("Proved", proof="test -e fixed", edits=[{"file": "fixed", "old": "", "new": "x"}])
    machine.model.play(then=send_back(proved, finding("Never passes", proof="false"), finding("Has no proof")))
    totals = evaluate(machine, [DEFECT], "ordinary").ok().json["modes"]["ordinary"]
    assert totals["blockers_reproduced"] == {"count": 1, "of": 3}


def test_a_builtin_review_without_a_verdict_is_an_error(machine):
    machine.model.play(Reply(text="Looks fine."), Reply())
    reviews = evaluate(machine, [DEFECT, CLEAN], "builtin").json["reviews"]
    assert [result["outcome"] for result in reviews] == ["error", "error"]


def test_a_builtin_review_in_a_broken_sandbox_is_an_error(machine):
    wrapper = machine.bin / "broken"
    wrapper.write_text('#!/bin/sh\n[ "$1" = sandbox ] && exit 1\nexec codex "$@"\n')
    wrapper.chmod(0o755)
    machine.model.play(model_of(silent))
    (result,) = evaluate(machine, [CLEAN], "builtin", env={"CODEX_BIN": "broken"}).json["reviews"]
    assert result["outcome"] == "error"
    assert "sandbox" in result["review"]["error"]


@pytest.mark.parametrize(
    ("priority", "verdict", "blocking"),
    [(0, "correct", 1), (1, "correct", 1), (2, "incorrect", 1), (2, "correct", 0), (3, "incorrect", 0)],
)
def test_a_builtin_finding_blocks_by_its_priority_and_the_verdict(priority, verdict, blocking):
    recorded = builtin_reply("<cwd>/project</cwd>", perfect(DEFECT), priority, verdict).answer
    assert len(builtin_answer.read(recorded, Path("/project"), None).blocking) == blocking


def test_a_builtin_answer_that_codex_drops_for_a_null_priority_is_scored(machine):
    def reply(body):
        answer = builtin_reply(body, perfect(DEFECT)).answer
        answer["findings"][0]["priority"] = None
        return Reply(answer=answer)

    machine.model.play(reply)
    (result,) = evaluate(machine, [DEFECT], "builtin").ok().json["reviews"]
    assert result["outcome"] == "found"


@pytest.mark.parametrize(
    ("tag", "verdict", "blocking"),
    [("[P1] ", "correct", 1), ("[P3] ", "incorrect", 0), ("", "incorrect", 1), ("", "correct", 0)],
)
def test_a_builtin_finding_without_a_priority_takes_its_titles_or_else_p2(tag, verdict, blocking):
    found = {"title": f"{tag}A fault", "body": "Why.", "code_location": {"absolute_file_path": "/project/a.py"}}
    text = json.dumps({"findings": [found], "overall_correctness": f"patch is {verdict}"})
    recorded = {"findings": [], "overall_correctness": "", "overall_explanation": f"```json\n{text}\n```"}
    review = builtin_answer.read(recorded, Path("/project"), None)
    assert (review.error, len(review.blocking)) == (None, blocking)


def test_a_minor_finding_neither_finds_a_defect_nor_blocks_a_clean_change(machine):
    machine.model.play(then=approve(finding(DEFECT.label.what, "minor", file=DEFECT.label.file)))
    reviews = evaluate(machine, [DEFECT, CLEAN], "ordinary").ok().json["reviews"]
    assert [result["outcome"] for result in reviews] == ["missed", "passed"]


def test_without_a_terminal_it_states_the_number_of_reviews_and_refuses(machine):
    done = machine.run(*COMMAND, cwd=CHECKOUT, stdin=b"y\n")
    every, code = len(CASES), len(of_kind("defect", "clean"))
    assert done.code == 1
    assert f"{2 * every + code} reviews on your own Codex login: {every} ordinary, {every} deep, {code} b" in done.err
    assert "--yes" in done.err
    assert not machine.model.requests


@pytest.mark.parametrize(("typed", "code", "requests"), [(b"\n", 1, 0), (b"y\n", 0, 1)])
def test_on_a_terminal_it_runs_only_after_a_yes(machine, typed, code, requests):
    machine.model.play(then=model_of(silent))
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as stdin:
        process = machine.start(*COMMAND, *options([CLEAN], ["builtin"]), cwd=CHECKOUT, stdin=stdin)
        keys.write(typed)
        done = machine.finish(process, None)
    assert re.search(r"(?s)This runs 1 review .*Go ahead\?", done.err)
    assert (done.code, len(machine.model.requests)) == (code, requests)


@pytest.mark.parametrize("mode", ["ordinary", pytest.param("builtin", marks=pytest.mark.stress)])
def test_an_interrupted_run_reports_what_it_has_and_leaves_nothing_running(machine, mode):
    waiting = threading.Event()
    machine.model.play(model_of(perfect), lambda _: waiting.set() or Reply(hang=True))
    process = machine.start(*COMMAND, "--yes", *options([DEFECT, CLEAN], [mode]), cwd=CHECKOUT)
    assert waiting.wait(60)
    process.terminate()
    done = machine.finish(process)
    assert done.code == 1
    assert "Ran 1 of 2 reviews" in done.out
    assert not machine.processes()


def test_it_takes_codex_from_codex_bin_then_the_path_then_the_package(machine):
    def chosen(**env):
        return re.search(r"It uses (\S+),", machine.run(*COMMAND, cwd=CHECKOUT, env=env).err)[1]

    (machine.bin / "other").symlink_to(CODEX)
    assert chosen(CODEX_BIN="other") == str(machine.bin / "other")
    assert chosen() == str(machine.bin / "codex")
    assert "codex_cli_bin" in chosen(PATH=str(machine.repo))


@pytest.mark.parametrize("content", [b"x = = 1", b"\xff"])
def test_a_malformed_codex_configuration_is_named_before_any_review(machine, content):
    path = machine.home / ".codex/config.toml"
    path.write_bytes(content)
    done = machine.run(*COMMAND, "--yes", cwd=CHECKOUT)
    assert done.code == 1
    assert done.err.startswith(f"Error: Codex's configuration {path} cannot be read: ")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--case=nothing"], "No case matches 'nothing'"),
        (["--case=*-plan-*", "--mode=builtin"], "the built-in review takes none"),
        (["--mode=builtin"], "Set CODEX_MODEL"),
    ],
)
def test_a_run_that_could_not_be_compared_is_refused(machine, arguments, said):
    machine.configure_codex(top='review_model = "another"')
    done = machine.run(*COMMAND, "--yes", *arguments, cwd=CHECKOUT)
    assert done.code != 0
    assert said in done.err
    assert not machine.model.requests
