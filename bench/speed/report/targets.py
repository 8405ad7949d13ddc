"""What atlasgate aims for. Times are compared by their medians within one run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from results import Results, number

SIZES = ("4k", "64k", "1M")
COPIED_SIDES = (64, 128, 256, 512)


@dataclass
class Target:
    what: str
    measure: Callable[[Results], float]
    unit: str
    least: float | None = None
    most: float | None = None

    def row(self, results: Results) -> list[str]:
        value = self.measure(results)
        if self.least is not None:
            bar, met = f"≥ {number(self.least)}", value >= self.least
        else:
            assert self.most is not None
            bar, met = f"≤ {number(self.most)}", value <= self.most
        return [self.what, bar + self.unit, number(value) + self.unit, "met" if met else "missed"]


def speedup(benchmark: str, case: str, rivals: list[str], results: Results) -> float:
    """Over the fastest of the rivals."""
    best = min(results.figure(benchmark, case, rival) for rival in rivals)
    return best / results.figure(benchmark, case)


def slowdown(benchmark: str, case: str, rivals: list[str], results: Results) -> float:
    return 1 / speedup(benchmark, case, rivals, results)


def copy_share(benchmark: str, case: str, results: Results) -> float:
    return 100 * speedup(benchmark, case, ["row memcpy"], results)


def commit_speedup(case: str, subject: str, results: Results) -> float:
    return results.figure("commit", case, "flat table") / results.figure("commit", case, subject)


def commit_growth(subject: str, results: Results) -> float:
    """Without the cost of reading the clock, which would flatter it."""
    clock = results.figure("commit", "nothing", "the clock alone")
    small, large = (results.figure("commit", f"1 of {size}", subject) for size in ("4k", "1M"))
    return (large - clock) / max(small - clock, 1)


def undisturbed_share(size: str, results: Results) -> float:
    """If fewer commits landed than were meant to, the loss is scaled up to 1,000 a second."""
    loss = 100 - results.figure("disturbance", size, "percent of the idle rate")
    rate = results.figure("disturbance", size, "commits a second")
    return 100 - loss * (1000 / max(rate, 1) if loss > 0 and rate < 1000 else 1)


def commit_targets() -> Iterator[Target]:
    kinds = (("atlasgate", ""), ("undrafted", ", undrafted"))
    for moves, size, least in ((1, "4k", 1), (1, "64k", 50), (1, "1M", 1000),
                               (64, "64k", 5), (64, "1M", 100)):
        for subject, note in kinds:
            yield Target(f"commit of {moves} among {size}{note}: speed over the flat table",
                         partial(commit_speedup, f"{moves} of {size}", subject), "x", least)
    for subject, note in kinds:
        yield Target(f"commit of 1{note}: time at 1M over time at 4k",
                     partial(commit_growth, subject), "x", most=6)
    for case, note in (("0 busy readers", ""), ("undrafted", ", undrafted")):
        yield Target(f"last report to reader{note}: time over a futex wake",
                     partial(slowdown, "publish", case, ["futex wake"]), "x", most=2)


def lookup_targets() -> Iterator[Target]:
    arrays = ["flat array of records", "flat array of answers"]
    for size in SIZES:
        yield Target(f"batch lookup, {size}: time over the faster flat array",
                     partial(slowdown, "batch", size, arrays), "x", most=1.5)
    for size in SIZES:
        yield Target(f"single lookup, {size}: speed over the faster hash table",
                     partial(speedup, "single", size, ["cds_lfht", "ck_ht"]), "x", 3)
    for size in SIZES:
        yield Target(f"single lookup, {size}: speed over the uncontended lock",
                     partial(speedup, "single", size, ["rwlock"]), "x", 1.25)
    for size in SIZES[:2]:
        yield Target(f"lookups under 1,000 commits a second, {size}: share of the idle rate",
                     partial(undisturbed_share, size), "%", 90)


def atlas_targets() -> Iterator[Target]:
    for benchmark in ("moves", "uploads"):
        for side in COPIED_SIDES:
            yield Target(f"CPU {benchmark}, {side}x{side}: share of row memcpy's rate",
                         partial(copy_share, benchmark, f"{side}x{side}"), "%", 80)
    yield Target("bookkeeping for each of 1M sprites",
                 lambda results: results.figure("memory", "1M"), " bytes", most=160)


def judge(results: Results) -> list[list[str]]:
    """A row for each target whose figures the run has."""
    rows = []
    for target in (*commit_targets(), *lookup_targets(), *atlas_targets()):
        try:
            rows.append(target.row(results))
        except KeyError:
            continue
    return rows
