import pytest


@pytest.fixture
def published(repo):
    """On the branch `feature`, in a repository whose `main` is on a remote."""
    repo.write("long.txt", "".join(f"line {number}\n" for number in range(40)))
    repo.commit("A long file")
    repo.git("init", "--quiet", "--bare", "../origin.git")
    repo.git("remote", "add", "origin", repo.root / "origin.git")
    repo.git("push", "--quiet", "-u", "origin", "main")
    repo.git("switch", "--quiet", "-c", "feature")
    return repo
