"""Comparing what is printed today with what an earlier release printed."""

import pytest

from testbed.kills import killed_at_each_write

# Advice, and the wording of what `check` found, follow today's rules.
REWORDED = {"next", "range", "differences"}


def each(names, quick):
    """Only the `quick` ones are in `make test`."""
    slow = [pytest.param(name, marks=pytest.mark.stress) for name in names if name not in quick]
    return pytest.mark.parametrize("name", [*quick, *slow])


def known_part(now, then):
    """`now`, without the keys that the release did not have."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: then[key] if key in REWORDED else known_part(now[key], then[key]) for key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


def prints_as_before(project, printed, command):
    assert known_part(project.review(*command.split()).json, printed[command]) == printed[command], command


def covered(project, *revision):
    return project.review("check", *revision, "--json").json["covered"]


def survives_each_kill(project, printed, command):
    kills = 0
    for was_killed in killed_at_each_write(project, *command.split()):
        kills += was_killed
        report = project.review("report", "--format", "json").ok().json
        for part in ("rounds", "findings"):
            expected = printed["report --format json"][part]
            assert known_part(report[part], expected) == expected
        assert covered(project) == printed["check --json"]["covered"]
        project.review(*command.split())
        project.git("clean", "-fdx", "--", ".codex-review")
        checked = project.review("check", "--json").json
        assert checked["covered"] == printed["check --json"]["covered"]
        assert all(found["title"] in str(checked) for found in printed["status --json"]["blocking"])
    assert kills >= 2
