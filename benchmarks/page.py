"""The size and speed of report.html for 100,000 failures, no two of which are alike.

Usage: python benchmarks/page.py [RUN]

With a run's folder, it measures that run's page.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright
from timing import CONFORMANCE, KERNELS, timed

from conformance.records.folder import RunFolder
from conformance.report.overview import Overview

# Random cases and a message for each are what compresses worst.
ALWAYS_WRONG = f"""
import sys, zlib
sys.path.append({str(KERNELS.parent)!r})
from kernels import plain

def wrong(**op):
    results = [array.copy() for array in plain(**op)]
    if not results[0].size:
        raise ValueError(f"no result for input {{zlib.crc32(op['inputs'][0].tobytes()):x}}")
    results[0].reshape(-1).view("u1")[results[0].itemsize - 1] ^= 1
    return results
"""


def browser_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def seconds(action: Callable[[], object]) -> str:
    """The CPU time is that of all the browser's processes, and varies less on a busy machine."""
    began, cpu = time.perf_counter(), browser_cpu()
    action()
    return f"{time.perf_counter() - began:.2f} s, {browser_cpu() - cpu:.2f} s of CPU"


def browse(page: Path) -> None:
    print(f"size: {page.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        time.sleep(10)  # the browser goes on starting up

        def load() -> None:
            tab.goto(page.as_uri())
            tab.wait_for_selector("#rows tbody tr")

        print(f"usable: {seconds(load)}")
        print(f"a condition: {seconds(lambda: tab.fill('[name=where]', 'f32, elements > 8'))}")
        print(f"a search: {seconds(lambda: tab.fill('[name=q]', '9'))}")


def measure(folder: Path) -> None:
    totals = Overview(RunFolder(folder)).totals
    print(f"{totals.new + totals.known:,} failures among {totals.results:,} results")
    print(f"rebuild its reports: {timed(*CONFORMANCE, 'report', folder)}")
    browse(folder.absolute() / "report.html")


def main(scratch: Path) -> None:
    (scratch / "kernel.py").write_text(ALWAYS_WRONG)
    options = "--seed=1", "--count=103000", "--shrink-time=0", "-j1", "--out", scratch / "run"
    print(f"fuzz: {timed(*CONFORMANCE, 'fuzz', '-b', scratch / 'kernel.py:wrong', *options)}")
    measure(scratch / "run")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder))
