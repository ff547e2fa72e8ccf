import click

from codex_review.change.request import task_label
from codex_review.cli import options
from codex_review.cli.output import configuration, watching
from codex_review.cli.process import open_store
from codex_review.commands import start
from codex_review.model import commands
from codex_review.model.action import Action
from codex_review.model.reviewers import NAMES
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.text import one_line
from codex_review.views.next_step import for_an_agent
from codex_review.views.wording import in_brief


@click.command(
    cls=options.TakesText,
    epilog=options.examples(
        'codex-review init "Add rate limiting"',
        'codex-review init --description-file task.md --task-label "Rate limiting"',
    ),
)
@click.argument("task", required=False)
@options.description_file
@click.option("--task-label", "label", metavar="LABEL", help="A one-line name, needed for a longer description.")
@options.max_iter
@click.option("--reviewer", type=click.Choice(NAMES, case_sensitive=False), help="Who reviews.")
def init(task: str | None, files: tuple[str, ...], label: str | None, limit: int | None, reviewer: str | None) -> None:
    """Start a cycle for a task, and archive the branch's previous one."""
    text = options.one_text(task, files, "task")
    label = task_label(text, label, from_a_file=task in (None, "-"))
    store = open_store()
    config = configuration(store.paths)
    with watching(store.paths):
        opened = start.init(store, config, text, label, limit, reviewer)
    if opened.archived:
        print(f"Previous cycle archived: {opened.archived}")
    if opened.abandoned_blockers:
        print("It had open blockers. They stand for as long as the work that they are about does. Tell the user:")
        print("\n".join(in_brief(finding) for finding in opened.abandoned_blockers[:30]))
    for other in open_cycles_elsewhere(store.paths)[:3]:
        if other.author_session and other.author_session == store.author_session:
            print(one_line(f"This session also has an open cycle on {other.branch}: {other.task_description}"))
            print(f"If it is this task, keep its plan: {commands.RESET_FULLY} && {commands.move(other.branch)}")
    if opened.session.ours:
        print(f"Session created: {opened.session.id}")
    else:
        print(f"Session attached: {opened.session.id} (from CODEX_SESSION_ID; no new one was created)")
    print(f"Next: {for_an_agent(Action('send first'))}")
