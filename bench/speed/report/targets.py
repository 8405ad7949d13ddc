"""What atlasgate aims for. Times are compared within one run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean

from results import Results, number

SIZES = ("4k", "64k", "1M")
COPIED_SIDES = (64, 128, 256, 512)
OWN_TRACES = ["battle-wesnoth", "glyphs-en", "glyphs-zh", "icons-oxygen"]
GLYPH_TRACES = ["glyphs-en", "glyphs-zh"]
STALL_PHASES = ("filling", "churning", "emptying", "idle", "evicting at a cap")
STALL_SIZES = ("10k", "100k", "1M")
BUSY_READERS = ("0 busy readers", "1 busy reader", "8 busy readers")
CACHE_SCENES = ("zooming", "scrolling", "changing screens")
MISSING = "NO FIGURE"


@dataclass
class Target:
    what: str
    measure: Callable[[Results], float]
    unit: str = "x"
    least: float | None = None
    most: float | None = None

    def row(self, results: Results) -> list[str]:
        sign, limit = ("≤", self.most) if self.least is None else ("≥", self.least)
        assert limit is not None
        bar = f"{sign} {number(limit)}{self.unit}"
        try:
            value = self.measure(results)
        except KeyError:
            return [self.what, bar, "", MISSING]
        met = value <= limit if self.least is None else value >= limit
        return [self.what, bar, number(value) + self.unit, "met" if met else "missed"]


def figure(benchmark: str, case: str, subject: str, results: Results) -> float:
    return results.figure(benchmark, case, subject)


def ratio(benchmark: str, case: str, subject: str, rivals: list[str], results: Results) -> float:
    """Over the least of the rivals' figures. Counts may both be zero, and are then equal."""
    own = results.figure(benchmark, case, subject)
    best = min(results.figure(benchmark, case, rival) for rival in rivals)
    return own / best if best else float("inf") if own else 1


def speedup(benchmark: str, case: str, subject: str, rivals: list[str], results: Results) -> float:
    return 1 / ratio(benchmark, case, subject, rivals, results)


def over_shelf(what: str, subject: str, cases: list[str], results: Results) -> float:
    shelf = "shelf with pauses" if subject == "threads" else "shelf"
    return geometric_mean(ratio(f"frame {what}", case, subject, [shelf], results) for case in cases)


def most_pages_over(rival: str, results: Results) -> float:
    runs = {(name + size, "no threads") for name in OWN_TRACES for size in ("", " at 1024")}
    runs |= {(row["case"], row["subject"]) for row in results.rows("frame pages")
             if row["subject"] in ("no threads", "threads")}
    return max(ratio("frame pages", case, subject, [rival], results) for case, subject in runs)


def frame_targets(results: Results) -> Iterator[Target]:
    named = [row["case"] for row in results.rows("frame traces") if row["subject"] == "named"]
    glyphs = [f"{name} at 2048" for name in GLYPH_TRACES]
    measures = (("render", "no threads", "without threads: CPU time"),
                ("p99", "no threads", "without threads: p99 of a frame"),
                ("pages", "no threads", "without threads: pages"),
                ("render", "threads", "with threads: render thread"),
                ("process", "threads", "with threads: whole process"),
                ("p99", "threads", "with threads: p99 of a frame"),
                ("pages", "threads", "with threads: pages"))
    for title, cases, limits in (("traces", OWN_TRACES + named, (2.5, 2.5, 0.7, 2.5, 5, 3, 0.7)),
                                 ("glyphs at 2048", glyphs, (4, 4, 0.66, 3, 5, 4, 0.66))):
        for (what, subject, words), most in zip(measures, limits):
            yield Target(f"{title}, {words} over the shelf's",
                         partial(over_shelf, what, subject, cases), most=most)
    yield Target("glyphs at 2048, with threads: frames in which the render thread blocks",
                 lambda run: max(run.figure("frame blocked", case, "threads") for case in glyphs),
                 "%", most=5)
    if named:
        yield Target("traces named with --trace: pages over the shelf's",
                     partial(over_shelf, "pages", "no threads", named), most=0.92)
    for rival, words in (("shelf", "the shelf's"), ("no compaction", "those without compaction")):
        yield Target(f"worst trace: pages over {words}", partial(most_pages_over, rival), most=1)


def stall_unit(results: Results) -> float:
    return results.figure("stall unit", "1,000 glyphs", "stb_rect_pack")


def worst_frame(benchmark: str, sizes: tuple[str, ...], results: Results) -> float:
    worst = max(results.figure(benchmark, size, phase) for size in sizes for phase in STALL_PHASES)
    return worst / stall_unit(results)


def stall_growth(benchmark: str, results: Results) -> float:
    return worst_frame(benchmark, ("1M",), results) / worst_frame(benchmark, ("10k",), results)


def stall_targets(_: Results) -> Iterator[Target]:
    for how in ("without threads", "with threads"):
        yield Target(f"worst frame {how}, in CPU time",
                     partial(worst_frame, f"stalls {how}", STALL_SIZES), " units", most=4)
        yield Target(f"worst frame {how}: at 1M sprites over at 10k",
                     partial(stall_growth, f"stalls {how}"), most=3)
    yield Target("worst frame with threads, in wall time",
                 partial(worst_frame, "stalls in wall time", STALL_SIZES), " units", most=4)


def over_wake(case: str, percentile: str, results: Results) -> float:
    own, wake = (results.find("publish", case, who) for who in ("atlasgate", "futex wake"))
    return float(own[percentile] / wake[percentile])


def publish_targets(_: Results) -> Iterator[Target]:
    for case in (*BUSY_READERS, *(f"long plan, {readers}" for readers in BUSY_READERS)):
        for percentile in ("p50", "p99"):
            yield Target(f"report to reader, {case}: {percentile} over a futex wake's",
                         partial(over_wake, case, percentile), most=2)
    yield Target("report to reader, undrafted: p50 over a futex wake's",
                 partial(over_wake, "undrafted", "p50"), most=2)


def cache_targets(_: Results) -> Iterator[Target]:
    for scene in CACHE_SCENES:
        for subject, how in (("atlasgate", "without"), ("atlasgate with threads", "with")):
            yield Target(f"cache, {scene}, {how} threads: frames that lack a sprite",
                         partial(figure, "cache misses", scene, subject), "%", most=0)
    for trace in GLYPH_TRACES:
        yield Target(f"cache, {trace}: re-adds over those of the ideal cache",
                     partial(ratio, "cache re-adds", trace, "atlasgate", ["ideal LRU of 70%"]),
                     most=1.1)


def lookup_targets(_: Results) -> Iterator[Target]:
    arrays = ["flat array of records", "flat array of answers"]
    for size in SIZES:
        yield Target(f"batch lookup, {size}: time over the faster flat array's",
                     partial(ratio, "batch", size, "atlasgate", arrays), most=1.5)
    for size in SIZES:
        yield Target(f"single lookup, {size}: speed over the faster hash table's",
                     partial(speedup, "single", size, "atlasgate", ["cds_lfht", "ck_ht"]), least=3)


def section_targets(_: Results) -> Iterator[Target]:
    yield Target("an empty read section: the portable one's time over liburcu's",
                 partial(ratio, "sections", "empty", "portable", ["liburcu"]), most=1)


def undisturbed_share(size: str, results: Results) -> float:
    """If fewer commits landed than were meant to, the loss is scaled up to 1,000 a second."""
    loss = 100 - results.figure("disturbance", size, "percent of the idle rate")
    rate = results.figure("disturbance", size, "commits a second")
    return 100 - loss * (1000 / max(rate, 1) if loss > 0 and rate < 1000 else 1)


def disturbance_targets(_: Results) -> Iterator[Target]:
    for size in SIZES[:2]:
        yield Target(f"lookups under 1,000 commits a second, {size}: share of the idle rate",
                     partial(undisturbed_share, size), "%", least=90)


def commit_growth(subject: str, results: Results) -> float:
    """Without the cost of reading the clock, which would flatter it."""
    clock = results.figure("clock", "nothing", "the clock alone")
    small, large = (results.figure("commit", f"1 of {size}", subject) for size in ("4k", "1M"))
    return (large - clock) / max(small - clock, 1)


def commit_targets(_: Results) -> Iterator[Target]:
    for subject in ("whole transaction", "commit, undrafted"):
        yield Target(f"one move, {subject}: time at 1M sprites over at 4k",
                     partial(commit_growth, subject), most=6)


def copy_share(benchmark: str, case: str, results: Results) -> float:
    return 100 * speedup(benchmark, case, "atlasgate", ["row memcpy"], results)


def copy_targets(_: Results) -> Iterator[Target]:
    for benchmark in ("moves", "uploads"):
        for side in COPIED_SIDES:
            yield Target(f"CPU {benchmark}, {side}x{side}: share of row memcpy's rate",
                         partial(copy_share, benchmark, f"{side}x{side}"), "%", least=80)


def mip_targets(_: Results) -> Iterator[Target]:
    for case in ("unweighted", "straight alpha", "sRGB", "sRGB and straight alpha"):
        yield Target(f"generated mips, {case}: time over a copy and a plain loop's",
                     partial(ratio, "mips", case, "atlasgate", ["plain loop"]),
                     most=1.5 if case == "unweighted" else 3)


def producer_targets(_: Results) -> Iterator[Target]:
    yield Target("adds: time from four threads at once over from one",
                 partial(ratio, "producers", "12,000 adds", "four threads", ["one thread"]), most=1)


def memory_targets(_: Results) -> Iterator[Target]:
    for size, subject, how in (("1M", "atlas", "without keys"),
                               ("64k", "atlas, 8-byte keys", "with 8-byte keys"),
                               ("1M", "atlas, 8-byte keys", "with 8-byte keys")):
        yield Target(f"bookkeeping for each of {size} sprites {how}",
                     partial(figure, "memory", size, subject), " bytes", most=160)


TARGETS: dict[str, Callable[[Results], Iterator[Target]]] = {
    "frames": frame_targets,
    "stalls": stall_targets,
    "publish": publish_targets,
    "cache": cache_targets,
    "lookup": lookup_targets,
    "sections": section_targets,
    "disturbance": disturbance_targets,
    "commit": commit_targets,
    "copies": copy_targets,
    "mips": mip_targets,
    "producers": producer_targets,
    "memory": memory_targets,
}


def judge(results: Results) -> list[list[str]]:
    """A row for each target of the sections that were run. A quick run leaves cases out."""
    rows = [target.row(results) for section, targets in TARGETS.items()
            if section in results.sections for target in targets(results)]
    return [row for row in rows if not (results.quick and row[-1] == MISSING)]


def check_complete(results: Results) -> None:
    missing = [row[0] for row in judge(results) if row[-1] == MISSING]
    if missing:
        raise LookupError("; ".join(missing))
