import pytest

from tests.approval.branches import LINES, Work


@pytest.fixture
def work(cycle):
    """An open cycle on a new branch with no change yet. Its target is origin/main, which has long.py."""
    cycle.git("checkout", "--", ".")
    cycle.write("long.py", LINES)
    cycle.commit("Long")
    cycle.git("clone", "--quiet", "--bare", ".", "../origin.git")
    cycle.git("remote", "add", "origin", "../origin.git")
    cycle.git("fetch", "--quiet", "origin")
    cycle.git("switch", "--quiet", "--create", "feature")
    cycle.state("move", "main").ok()
    return Work(cycle)
