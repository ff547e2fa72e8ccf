"""Past cycles as a table."""

from collections.abc import Sequence

from codex_review.commands.history import Past, Totals
from codex_review.text import count
from codex_review.views.table import table
from codex_review.views.wording import duration


def history_table(rows: Sequence[Past]) -> str:
    return table(
        ("CYCLE", "BRANCH", "OUTCOME", "ROUNDS", "FIXED", "WITHDRAWN", "WAIVED", "TIME", "TOKENS", "MODEL", "TASK"),
        [
            (
                *(row.cycle, row.branch, row.outcome),
                "once" if row.once else f"{row.plan_rounds} plan, {row.code_rounds} code",
                *(row.fixed, row.withdrawn, row.waived),
                *(duration(row.seconds), f"{row.tokens.spent:,}", row.model or "-", row.task),
            )
            for row in rows
        ],
    )


def totals_line(totals: Totals) -> str:
    return (
        f"Total: {count(totals.cycles, 'cycle')} ({totals.approved:,} approved), "
        f"{totals.plan_rounds:,} plan and {totals.code_rounds:,} code rounds, "
        f"{totals.fixed:,} fixed, {totals.withdrawn:,} withdrawn, {totals.waived:,} waived, "
        f"{duration(totals.seconds)}, {totals.tokens.spent:,} tokens"
    )
