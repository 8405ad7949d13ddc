"""The judge of the benchmarks can say "missed", and never drops a target."""

import unittest

from results import SECTIONS, Results
from targets import MISSING, TARGETS, check_complete, judge


def memory_run(weights: dict[str, float], quick: bool = False) -> Results:
    return Results({}, quick, ["memory"], [
        {"benchmark": "memory", "case": case, "subject": subject, "value": value}
        for case, value in weights.items() for subject in ("atlas", "atlas, 8-byte keys")])


def verdicts(results: Results) -> list[str]:
    return [row[-1] for row in judge(results)]


class JudgeTest(unittest.TestCase):
    def test_a_figure_past_its_limit_is_missed(self) -> None:
        results = memory_run({"64k": 161, "1M": 160})
        self.assertEqual(verdicts(results), ["met", "missed", "met"])
        check_complete(results)

    def test_a_missing_figure_fails_a_full_run(self) -> None:
        with self.assertRaisesRegex(LookupError, "1M sprites without keys"):
            check_complete(memory_run({"64k": 100}))

    def test_a_quick_run_may_leave_figures_out(self) -> None:
        self.assertEqual(verdicts(memory_run({"64k": 100}, quick=True)), ["met"])

    def test_no_target_is_met_without_its_figures(self) -> None:
        for section in TARGETS:
            self.assertIn(section, SECTIONS)
            self.assertEqual(set(verdicts(Results({}, False, [section], []))), {MISSING})


if __name__ == "__main__":
    unittest.main()
