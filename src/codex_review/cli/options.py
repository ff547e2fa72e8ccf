"""Options and arguments that several commands share."""

import re
import sys
from collections.abc import Sequence

import click

from codex_review.change import request
from codex_review.config import EFFORTS, parse_reviewers, parse_word
from codex_review.errors import ReviewError
from codex_review.model.reviewers import NAMES

_MAX_REASON = 2000


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {command}" for command in commands)


class TakesText(click.Command):
    """A text may start with a dash, as a list does. No option's name holds white space."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {name for p in self.params if isinstance(p, click.Option) and not p.is_flag for name in p.opts}
        for position, word in enumerate([] if "--" in args else args):
            if re.match(r"-[^=]*\s", word) and not (position and args[position - 1] in valued):
                return super().parse_args(ctx, [*args[:position], *args[position + 1 :], "--", word])
        return super().parse_args(ctx, args)


def _reviewers(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    try:
        return () if value is None else parse_reviewers(value)
    except ValueError as wanted:
        raise click.BadParameter(f"it must be {wanted}.") from None


def _model(ctx: click.Context, param: click.Parameter, value: str | None) -> str:
    try:
        return "" if value is None else parse_word(value)
    except ValueError as wanted:
        raise click.BadParameter(f"it must be {wanted}.") from None


description_file = click.option(
    "--description-file",
    "files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="Read the text from a file, or from standard input with -.",
)
plan_file = click.option(
    "--plan-file",
    "plan_files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="The plan, or - for standard input.",
)
max_iter = click.option(
    "--max-iter",
    "limit",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Rounds allowed in each phase, for the rest of the cycle.",
)
base = click.option("--base", metavar="REF", help="Review everything since this commit or branch.")
path = click.option(
    "--path", "paths", multiple=True, metavar="PATHSPEC", help="Review only these paths. May be repeated."
)
deep = click.option("--deep", is_flag=True, help="Start with independent passes in parallel, then merge them.")
reviewer = click.option(
    "--reviewer",
    "reviewers",
    callback=_reviewers,
    metavar="NAME",
    help=f"{' or '.join(NAMES)}. With --deep, {','.join(NAMES)} adds a pass by the second one.",
)
model = click.option("--model", callback=_model, metavar="NAME", help="The reviewer's model, for this call only.")
effort = click.option(
    "--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="Its reasoning effort, for this call only."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def one_text(inline: str | None, files: Sequence[str], what: str) -> request.Text:
    if len(files) + (inline is not None) > 1:
        raise ReviewError(f"The {what} was given more than once.", "Give one text or one file.")
    if inline is not None and inline != "-":
        return request.inline(inline)
    if not files and inline is None:
        how = (
            "Give it with --plan-file FILE."
            if what == "plan"
            else "Give it in quotes, or with --description-file FILE."
        )
        raise ReviewError(f"The {what} is missing.", how)
    return request.from_file(files[0] if files else "-")


def reason_text(reason: str) -> str:
    if not reason.strip() or len(reason) > _MAX_REASON:
        raise ReviewError("The reason is blank or too long.", f"Give one of 1 to {_MAX_REASON:,} characters.")
    return request.inline(reason).text


def confirmed(question: str, yes: bool) -> bool:
    if not yes and not sys.stdin.isatty():
        raise ReviewError("Nothing was changed: there is no terminal to ask on.", "To go ahead, add --yes.")
    return yes or click.confirm(question, err=True)
