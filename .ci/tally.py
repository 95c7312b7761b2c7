"""Adds the test cases in Meson's logs to a count of checks, prints the sum, and fails if anything failed."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path


def count_cases(result: str, output: str) -> Counter[str]:
    """The cases of one test program, from what cmocka or `unittest --verbose` printed."""

    def lines(pattern: str) -> int:
        return len(re.findall(pattern, output, re.MULTILINE))

    started = lines(r"^\[ RUN +\]") + lines(r"^test\w+ \(\S+\) \.\.\. ")
    passed = lines(r"^\[ +OK \]") + lines(r"\) \.\.\. ok$")
    # cmocka names a skipped case twice, the second time after its summary.
    skipped = len(set(re.findall(r"^\[  SKIPPED \] (\w+)$", output, re.MULTILINE))) + lines(
        r"\.\.\. skipped "
    )
    if result == "SKIP":
        return Counter(skipped=1)
    if result == "OK":
        return Counter(passed=passed if started else 1, skipped=skipped)
    # A program can also fail outside its cases, as with a leak.
    return Counter(passed=passed, skipped=skipped, failed=max(1, started - passed - skipped))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passed", type=int, default=0)
    parser.add_argument("--failed", type=int, default=0)
    parser.add_argument("logs", type=Path, nargs="*", help="testlog.json files; a missing one is a failure")
    arguments = parser.parse_args()

    total = Counter(passed=arguments.passed, failed=arguments.failed)
    for log in arguments.logs:
        if not log.exists():
            total["failed"] += 1
            continue
        for line in log.read_text().splitlines():
            test = json.loads(line)
            total += count_cases(test["result"], test["stdout"] + "\n" + test.get("stderr", ""))
    print(f"Skipped cases: {total['skipped']}")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
