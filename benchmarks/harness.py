"""Timing, peak memory, and a live dashboard in a browser, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.paths import PROJECT

TUMORLENS = [sys.executable, "-c", "from core.cli import main; main()"]


@dataclass(frozen=True)
class Timing:
    """One row of the benchmark table. The baseline is timed in the same run."""

    name: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    peak_gb: float | None = None

    def __str__(self) -> str:
        against = f"{self.baseline}: {self.baseline_seconds:.2f} s" if self.baseline_seconds else ""
        ratio = f"{self.seconds / self.baseline_seconds:.3g}" if self.baseline_seconds else ""
        memory = f"{self.peak_gb:.2f}" if self.peak_gb else ""
        return f"| {self.name} | {self.seconds:.2f} | {against} | {ratio} | {memory} |"


def data_folder() -> Path:
    """The real cohorts."""
    return Path(os.environ.get("TUMORLENS_DATA") or sys.exit("Set TUMORLENS_DATA to the folder of real cohorts."))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(command: Sequence[object]) -> tuple[float, float]:
    """Wall seconds and peak gigabytes of a command in a fresh process."""
    # A child's peak starts at its parent's size, so a small go-between starts it and reports.
    report = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    wall, peak = subprocess.check_output([sys.executable, "-c", report, *map(str, command)], cwd=PROJECT).split()
    return float(wall), int(peak) / (1e9 if sys.platform == "darwin" else 1e6)


@contextmanager
def dashboard(home: Path, *options: str, launcher: Sequence[str] = TUMORLENS, cwd: Path = PROJECT) -> Iterator[str]:
    """Start the dashboard on a free loopback port, and yield its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*launcher, "--server.port", str(port), "--server.headless", "true", *options]
    server = subprocess.Popen(command, cwd=cwd, env={**os.environ, "TUMORLENS_HOME": str(home)})
    try:
        deadline = time.monotonic() + 90
        while not _listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The dashboard did not start.")
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@contextmanager
def chromium() -> Iterator[Any]:
    """A headless Chromium from the PATH, driven by Playwright."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
