"""Usage: count_tests.py TESTLOG.json...

Prints the totals of meson's test logs. A cmocka program counts as its cases, any other as one.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def count(result: str, output: str) -> Counter[str]:
    def cases(mark: str) -> int:
        return len(re.findall(rf"^\[ +{mark} +\] ", output, re.MULTILINE))

    passed = cases("OK")
    skipped = sum(map(int, re.findall(r"^\[ +SKIPPED +\] (?:.*: )?(\d+) test", output, re.M)))
    if result in ("OK", "EXPECTEDFAIL"):
        return Counter(passed=passed or int(not skipped), skipped=skipped)
    if result == "SKIP":
        return Counter(passed=passed, skipped=max(skipped, 1))
    # A sanitizer or a time-out can fail a program whose cases all passed.
    return Counter(passed=passed, skipped=skipped, failed=max(cases("RUN") - passed - skipped, 1))


def main(logs: list[str]) -> int:
    totals: Counter[str] = Counter()
    for log in map(Path, logs):
        for line in log.read_text().splitlines() if log.exists() else []:
            test = json.loads(line)
            totals += count(test["result"], f"{test['stdout']}\n{test.get('stderr', '')}")
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
    return 0 if totals["passed"] and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
