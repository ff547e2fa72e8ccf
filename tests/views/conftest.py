import pytest

from testbed.replies import approve, finding, send_back
from tests.project import CHANGED, PLAN

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)> [a](http://x.test) @user fixes #1 {0} | *b* [red]c"


@pytest.fixture
def story(cycle):
    """A cycle with a finding of every standing, and markup wherever outside text can go."""
    cycle.state("set", "task_description", MARKUP).ok()
    cycle.plan(send_back(finding("No empty case")))
    cycle.plan(approve(F1="fixed"), text=f"{PLAN}Handle no prices. {MARKUP}\n\n- F1: fixed, said what happens.\n")
    cycle.write("<b>.py", f"# {MARKUP}\n")
    at_division = {"file": "app.py", "line": 6, "quote": "/ len(prices)"}
    raised = [
        finding("Divides by zero", **at_division),
        finding(MARKUP, "important", scenario=MARKUP, fix=MARKUP, proof=MARKUP, file="<b>.py", line=1),
        finding("Not a float", "important"),
        finding("No docstring", "minor", file="app.py", line=5, quote="def mean"),
        finding("Old hole", pre_existing=True, file="app.py", line=2),
    ]
    cycle.code(send_back(*raised, summary=MARKUP))
    cycle.write("app.py", "# Prices\n" + CHANGED)
    cycle.code(send_back(F2="open", F3="open", F4="withdrawn"), text="- F4: disputed, division gives a float.")
    cycle.review("waive", "F3", "--reason", MARKUP).ok()
    return cycle
