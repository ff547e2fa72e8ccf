"""For a test that holds for either reviewer."""

from testbed.replies import run


def model_of(project, name):
    return project.claude if name == "claude" else project.model


def as_script(name, text):
    """Claude Code's permission check lets a script through only in this form."""
    if name == "claude":
        return run(f"sandboxed <<'EOF'\n{text}\nEOF")
    return run(text)
