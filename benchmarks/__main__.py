"""`python -m benchmarks [NAME ...]` prints the timings of the named `time_NAME.py` modules, or of all."""

import importlib
import sys
from pathlib import Path

names = sys.argv[1:] or sorted(path.stem.removeprefix("time_") for path in Path(__file__).parent.glob("time_*.py"))
print("| Work | Seconds | Baseline | Ratio | Peak GB |\n|---|---|---|---|---|")
for name in names:
    for timing in importlib.import_module(f"benchmarks.time_{name}").timings():
        print(timing, flush=True)
