"""The command: choose the reviews, ask, run them one by one, and report."""

import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from fnmatch import fnmatchcase

import click

from codex_review.config import Config
from codex_review.errors import ReviewError
from evals import builtin, environment, once, report, scoring
from evals.case import Case, load_cases
from evals.workspace import repository

MODES = ("ordinary", "deep", "builtin")
# A refused login or a spent quota fails every review, while one failure may be chance.
FAILURES_IN_A_ROW = 3

Planned = list[tuple[Case, str]]


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--mode", "modes", type=click.Choice(MODES), multiple=True, help="Only this mode. May be repeated.")
@click.option("--case", "patterns", metavar="GLOB", multiple=True, help="Only these cases. May be repeated.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every blocking finding.")
def main(modes: tuple[str, ...], patterns: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Review the cases in evals/cases with your own Codex login, and score the reviews."""
    planned = plan(choose(patterns), modes or MODES)
    counts = Counter(mode for _, mode in planned)
    try:
        config = environment.prepare()
        if "builtin" in counts:
            builtin.require_same_model(config)
    except ReviewError as error:
        raise click.ClickException(str(error)) from None
    announce(counts, config)
    if not yes:
        ask()
    results = run(planned, config)
    totals = {mode: scoring.add_up([each for each in results if each.mode == mode]) for mode in counts}
    whole = report.Report(
        model=config.model or None, effort=config.effort or None, planned=len(planned), modes=totals, reviews=results
    )
    click.echo(report.as_json(whole) if as_json else report.as_text(whole))
    sys.exit(len(results) < len(planned) or any(each.outcome == "error" for each in results))


def choose(patterns: tuple[str, ...]) -> list[Case]:
    cases = load_cases()
    for pattern in patterns:
        if not any(fnmatchcase(case.name, pattern) for case in cases):
            raise click.UsageError(f"No case matches {pattern!r}. The names are those of the files in evals/cases.")
    return [case for case in cases if any(fnmatchcase(case.name, pattern) for pattern in patterns or ["*"])]


def plan(cases: list[Case], modes: tuple[str, ...]) -> Planned:
    """Case by case, so that a run that is cut short still compares like with like."""
    pairs = [(case, mode) for case in cases for mode in MODES if mode in modes]
    planned = [(case, mode) for case, mode in pairs if not (case.plan and mode == "builtin")]
    if not planned:
        raise click.UsageError("Only plans were chosen, and the built-in review takes none.")
    return planned


def announce(counts: Counter[str], config: Config) -> None:
    total, each = counts.total(), ", ".join(f"{count} {mode}" for mode, count in counts.items())
    tell(f"This runs {total} review{'s' * (total != 1)} on your own Codex login: {each}.")
    if "deep" in counts:
        tell("A deep review is three passes and a merge, so it uses four sessions.")
    if "builtin" in counts:
        tell("The built-in review takes no plans.")
    tell(f"It uses {config.codex_bin}, with {report.settings(config.model, config.effort)}.")


def ask() -> None:
    if not sys.stdin.isatty():
        raise click.ClickException("There is no terminal to ask on. To go ahead, run: make eval ARGS=--yes")
    click.confirm("Go ahead?", abort=True, err=True)


def run(planned: Planned, config: Config) -> list[scoring.Scored]:
    """One at a time, so that the times compare. An interrupt keeps what has been paid for."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = []
    with suppress(KeyboardInterrupt):
        for case, mode in planned:
            if sum(each.outcome == "error" for each in results[-FAILURES_IN_A_ROW:]) == FAILURES_IN_A_ROW:
                tell(f"Stopped: {FAILURES_IN_A_ROW} reviews in a row failed. Correct the cause above, then run again.")
                break
            results.append(review_one(case, mode, config))
            tell(f"[{len(results)}/{len(planned)}] {report.progress(results[-1])}")
    return results


def review_one(case: Case, mode: str, config: Config) -> scoring.Scored:
    with repository(case) as root:
        started = time.monotonic()
        review = builtin.review(case, root, config) if mode == "builtin" else once.review(case, root, mode == "deep")
        return scoring.score(case, mode, review, round(time.monotonic() - started, 2))


def tell(text: str) -> None:
    click.echo(text, err=True)


if __name__ == "__main__":
    main()
