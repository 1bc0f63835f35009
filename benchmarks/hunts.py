"""The methods of a hunt side by side, on every core: python benchmarks/hunts.py. It fails if two of them disagree."""

import sys
import time

from dimsolve import InputError, hunt

HUNTS = [
    ("LDknown < LDunknown", 4, 3, 2),
    ("LDknown < LDunknown", 4, 3, 3),
    ("LDknown < LDunknown", 4, 2, 4),
    ("LDknown - LDset >= 2", 8, 3, 3),
    ("LDknown - LDset >= 2", 8, 3, 4),
    ("LDknown - LDset >= 2", 8, 4, 3),
    ("LDset < LDknown < LDunknown", 8, 4, 3),
    ("LDset <= 2 and LDknown >= 4", 16, 4, 3),
    ("LDknown == 1 and LDunknown >= 3", 8, 5, 2),
]
METHODS = ("sat", "exhaustive", "walk")
LIMIT = 30


def main() -> None:
    print(f"| Condition | Sizes | Answer | {' | '.join(METHODS)} |\n|{'---|' * (3 + len(METHODS))}")
    for condition, n, m, labels in HUNTS:
        answers = set()
        cells = []
        for method in METHODS:
            start = time.perf_counter()
            try:
                found = hunt(condition, hypotheses=n, instances=m, labels=labels, method=method, total_time=LIMIT)
            except InputError:  # too many to list
                found = None
            if found is None or not (found or found.none_exists):
                cells.append("—")
            else:
                answers.add("a find" if found else "none")
                cells.append(f"{time.perf_counter() - start:.1f} s")
        if len(answers) > 1:
            sys.exit(f"the methods disagree on {condition}")
        print(
            f"| `{condition}` | {n} × {m} × {labels} | {min(answers, default='open')} | {' | '.join(cells)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
