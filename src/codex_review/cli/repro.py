import click

from codex_review.cli import options
from codex_review.cli.output import configuration, print_json, watching
from codex_review.cli.process import FAILS_THRESHOLD, open_store
from codex_review.commands import repro as proofs
from codex_review.model.finding import Finding
from codex_review.text import one_line
from codex_review.views.data import finding_data
from codex_review.views.next_step import after_repro
from codex_review.views.proofs import doubts, last_line, rerun_mark
from codex_review.views.wording import quoted


@click.command(
    short_help="Run the findings' proofs on the working tree.",
    epilog=options.examples("codex-review repro", "codex-review repro F2 F3"),
)
@click.argument("names", metavar="[ID]...", nargs=-1)
@options.as_json
def repro(names: tuple[str, ...], as_json: bool) -> int:
    """Run the open findings' proofs on a copy of the working tree, in the reviewer's sandbox.

    It costs no round. It exits 0 if they pass, 4 if one still fails, and 1 if one could not be run.
    """
    store = open_store()
    config = configuration(store.paths)
    with watching(store.paths):
        findings = proofs.repro(store, config, names)
    outcomes = {each.rerun.outcome for each in findings if each.rerun}
    step = after_repro(findings, proofs.is_of_a_cycle(store, findings))
    if as_json:
        print_json({"passed": outcomes == {"passed"}, "findings": [*map(finding_data, findings)], "next": step})
    else:
        print("\n".join([*map(_described, findings), f"Next: {step}"]))
    if "failed" in outcomes:
        return FAILS_THRESHOLD
    if "not run" in outcomes:
        return 1
    return 0


def _described(finding: Finding) -> str:
    name = f"{finding.id} {one_line(finding.title, 120)}"
    if finding.rerun is None:
        return f"{name}: it has no proof that can be run, so check it against the code"
    line = f"{name}: {rerun_mark(finding)}"
    if finding.still_fails and finding.is_unconfirmed:
        line += f". It has never passed, so the proof itself may be at fault ({doubts(finding)})"
    output = last_line(finding.rerun) if finding.rerun.outcome == "passed" else finding.rerun.output
    return f"{line}\n{quoted(output)}" if output.strip() else line
