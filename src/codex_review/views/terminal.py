"""A round for a person at a terminal: a live line while it runs, then the findings in colour."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.text import Text

from codex_review.model.finding import Finding
from codex_review.rounds.result import Result
from codex_review.store import lock
from codex_review.store.paths import Paths
from codex_review.text import inert, one_line
from codex_review.views import frame, next_step, note, wording
from codex_review.views.table import wrapped

_SEVERITY_STYLES = {"critical": "bold red", "important": "bold yellow", "minor": "cyan"}
_STATUS_STYLES = {"APPROVED": "bold green", "CHANGES_REQUESTED": "bold yellow"}


@contextmanager
def live_view(paths: Paths) -> Iterator[None]:
    console, spinner = Console(stderr=True), Spinner("dots")

    def render() -> RenderableType:
        holder = lock.last_holder(paths)
        if holder is None:
            return Text()
        minutes, seconds = divmod(max(0, int(time.time() - holder.since)), 60)
        spinner.text = Text.assemble((f"{minutes}:{seconds:02} ", "bold"), one_line(holder.title or holder.command))
        return Group(spinner, Text(f"  {one_line(holder.activity)}", "dim", no_wrap=True, overflow="ellipsis"))

    with Live(console=console, get_renderable=render, transient=True, refresh_per_second=8, redirect_stdout=False):
        yield


def show_result(result: Result) -> None:
    # Text objects throughout: a plain string would be read as markup.
    console = Console(highlight=False)
    console.print(Text("=== CODEX REVIEW ===", "bold"))
    if result.round is None:
        console.print(Text(wrapped(frame.message(result))), soft_wrap=True)
    else:
        console.print(Text("\n".join([*frame.header(result), *note.facts(result)]), "dim"))
        console.print(Padding(Text(inert(result.round.summary).strip()), (1, 0, 0, 2), expand=False))
        for remark in note.remarks(result):
            console.print(Padding(Text(remark), (0, 0, 0, 2), expand=False))
    for standing, findings in result.sections.items():
        title = wording.STANDINGS[standing]
        console.print(Text.assemble((f"\n## {title}", "bold"), ("" if findings else "  none", "dim")))
        for finding in findings:
            _show_finding(console, finding, result.scripts.get(finding.id))
    step = Text(f"\n{wrapped(f'Next: {inert(next_step.for_a_person(result.action))}')}")
    step.stylize("bold", 0, len("\nNext:"))
    console.print(step, soft_wrap=True)
    console.print(Text("=== END REVIEW ===", "bold"))
    console.print(Text(f"Status: {result.status}", _STATUS_STYLES.get(result.status, "bold red")), soft_wrap=True)


def _show_finding(console: Console, finding: Finding, script: Path | None) -> None:
    label = (f"\n{finding.id} {finding.severity} ", _SEVERITY_STYLES[finding.severity])
    console.print(Text.assemble(label, (one_line(finding.title), "bold")))
    tags = " ".join(f"[{mark}]" for mark in wording.marks(finding))
    if finding.file or tags:
        console.print(Text.assemble("  ", (wording.place(finding), "underline"), (f" {tags}", "dim")), soft_wrap=True)
    code_lines = finding.code.splitlines() if finding.code_state == "same" else []
    for number, line in enumerate(code_lines, finding.line or 1):
        code = Text.assemble((f"  {number} │ ", "dim"), (inert(line).expandtabs(4), "magenta"))
        console.print(code, overflow="ellipsis", no_wrap=True)
    for name, text in wording.essentials(finding, script).items():
        row = Text.assemble((f"{name}: ", "dim"), inert(text))
        if name == "Proof":  # A path must stay whole.
            console.print(Text.assemble("  ", row), soft_wrap=True)
        else:
            console.print(Padding(row, (0, 0, 0, 2), expand=False))
