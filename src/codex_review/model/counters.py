"""Each phase's count of rounds, and what follows from it."""

from codex_review.model.finding import Phase
from codex_review.model.record import Cycle, Round, Tally


def tally(cycle: Cycle, phase: Phase) -> Tally:
    """The counters as a round of this phase finds them."""
    if cycle.counted_phase in (None, phase):
        return Tally(cycle.iteration, cycle.reviews_completed)
    return cycle.other_tally


def at_limit(cycle: Cycle, phase: Phase) -> bool:
    return tally(cycle, phase).iteration >= cycle.max_iterations


def counted_rounds(cycle: Cycle, phase: Phase) -> list[Round]:
    """The rounds since the phase's count last started afresh."""
    completed = tally(cycle, phase).reviews_completed
    if not completed:
        return []
    return [each for each in cycle.rounds if each.phase == phase][-completed:]


def real_reviews(cycle: Cycle, phase: Phase) -> int:
    """A stored answer is no review, so repeating a request does not bring on the late-round rule."""
    return tally(cycle, phase).reviews_completed - sum(each.stored for each in counted_rounds(cycle, phase))
