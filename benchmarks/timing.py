"""Medians of whole processes, and the rows that report them."""

import statistics
import time


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(*actions, repeats=15):
    """The actions take turns, so that a busy moment falls on all of them. The first turn warms the caches."""
    turns = [[seconds(action) for action in actions] for _ in range(repeats + 1)]
    return [statistics.median(column) for column in zip(*turns[1:], strict=True)]


def ms(duration):
    return f"{duration * 1000:,.0f} ms"


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def target(measure, detail, value, most, unit="×"):
    row(measure, detail, f"{value:.3g}{unit}", f"{most}{unit}", "met" if value <= most else "**missed**")
