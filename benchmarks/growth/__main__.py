"""Four times the input may take at most five times as long. Arguments name the modules to run."""

import gc
import importlib
import io
import pkgutil
import sys
import time
from pathlib import Path

from retenu.reader import sources
from retenu.reader.sources.input import Raw
from retenu.system.errors import Failure

LIMIT = 5
REPEATS = 3


def cpu_seconds(name: str, content: bytes) -> tuple[float, str]:
    """The quickest of a few readings, and the error code if the file is refused."""
    times, refusal = [], ""
    for _ in range(REPEATS):
        gc.collect()
        began = time.process_time()
        try:
            sources.read(Raw(io.BytesIO(content), name, may_take_long=True))
        except Failure as failure:
            refusal = f"  refused: {failure.code}"
        times.append(time.process_time() - began)
    return min(times), refusal


def main() -> int:
    found = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    missed = False
    for module in sys.argv[1:] or [name for name in found if name != "__main__"]:
        for case, make in importlib.import_module(f"benchmarks.growth.{module}").CASES.items():
            (small, _), (large, refusal) = cpu_seconds(*make(1)), cpu_seconds(*make(4))
            verdict = "MISSED" if large > LIMIT * small else "ok"
            missed |= large > LIMIT * small
            print(f"{verdict:6} {large / small:4.1f}  {large:5.2f} s  {module}: {case}{refusal}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
