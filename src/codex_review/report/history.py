"""Past cycles as a table."""

from codex_review.report.note import duration
from codex_review.report.table import table
from codex_review.workflow.history import Past


def history_table(rows: list[Past]) -> str:
    return table(
        ("CYCLE", "BRANCH", "OUTCOME", "ROUNDS", "FIXED", "WITHDRAWN", "WAIVED", "TIME", "TOKENS", "TASK"),
        [
            (
                *(row.cycle, row.branch, row.outcome),
                "once" if row.once else f"{row.plan_rounds} plan, {row.code_rounds} code",
                *(row.fixed, row.withdrawn, row.waived),
                *(duration(row.seconds), f"{row.tokens.spent:,}", row.task),
            )
            for row in rows
        ],
    )
