import re
import threading

from testbed.replies import finding, run, send_back
from testbed.terminal import Terminal
from tests.project import until

DEFECT = finding("[red]Divides\x1b[2J by zero", file="app.py", line=6, quote="/ len(prices)")
COLOUR = r"\x1b\[[\d;]*3\dm"


def plain(output):
    return re.sub(r"\x1b\[[\d;?]*\w", "", output)


def test_a_round_and_a_second_terminal_both_show_what_the_reviewer_is_doing(cycle):
    release = threading.Event()
    cycle.model.play(run("cat app.py"), lambda _: release.wait(60) and send_back(DEFECT))
    first = Terminal(cycle, "codex-review", "code", "Work")
    until(lambda: "cat app.py" in first.output)
    second = Terminal(cycle, "codex-review", "wait")
    until(lambda: "cat app.py" in second.output)
    release.set()
    for terminal in (first, second):
        assert terminal.finish() == 0
        assert re.search(r"\d:\d\d code review 1/5 by codex", plain(terminal.output))
        assert re.search(COLOUR + r"F1 critical", terminal.output)
        assert "[red]Divides\\x1b[2J by zero" in terminal.output
        assert "app.py:6" in terminal.output
        assert "6 │     return total(prices) / len(prices)" in plain(terminal.output)
        assert plain(terminal.output).endswith("Status: CHANGES_REQUESTED\n")


def test_no_color_and_a_narrow_terminal_work(cycle):
    cycle.code(send_back(DEFECT))
    for args in (["wait"], ["status", "--all"]):
        terminal = Terminal(cycle, "codex-review", *args, columns=30, env={"NO_COLOR": "1"})
        assert terminal.finish() == 0
        assert not re.search(COLOUR, terminal.output)
        lines = plain(terminal.output).splitlines()
        assert [line for line in lines if len(line) > 30 and "codex-review" not in line] == []
        assert "CHANGES_REQUESTED" in terminal.output
