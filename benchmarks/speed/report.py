"""Prints each figure beside its target, and remembers the misses."""

missed: list[str] = []


def judge(name: str, value: float, limit: float, detail: str, *, at_least: bool = False) -> None:
    met = value >= limit if at_least else value <= limit
    target = f"at {'least' if at_least else 'most'} {limit:g}"
    print(f"{'ok' if met else 'MISSED':7}{name}: {value:.3g} ({target}); {detail}", flush=True)
    missed.extend([] if met else [name])
