import pytest


@pytest.fixture
def with_claude(repo, installation):
    """The command installed from the wheel, and the real `claude` on PATH."""
    repo.use_commands(installation / "bin")
    assert repo.claude.url
    return repo


@pytest.fixture
def set_up(with_claude):
    with_claude.review("setup", "--yes").ok()
    return with_claude
