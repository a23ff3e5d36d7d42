"""Kernels that misbehave as processes. The first input's length selects how."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from kernels import LEGAL, WRONG

HERE = Path(__file__).parent
plain = LEGAL["plain"]
calls = 0


def flood(chunks):
    for _ in range(chunks):
        os.write(2, b"x" * 2**20)


def eat_memory():
    hoard = []
    for _ in range(60):
        hoard.append(np.ones(2**22))
        time.sleep(0.02)
    time.sleep(600)


def assorted(**op):
    size = op["inputs"][0].size
    if size == 11:
        print("last words", file=sys.stderr)
        ctypes.string_at(0)
    if size == 12:
        os.abort()
    if size == 13:
        sys.exit(0)
    if size == 14:
        time.sleep(600)
    if size == 15:
        flood(100)
    if size == 16:
        flood(2**20)
    if size == 17:
        raise NotImplementedError("not seventeen")
    if size == 18:
        raise ValueError("not eighteen")
    if size == 19:
        return [np.array([None])]
    if size == 20:
        eat_memory()
    if size == 22:
        subprocess.run([sys.executable, "-c", "import unruly; unruly.eat_memory()"], cwd=HERE)
    results = plain(**op)
    if size == 23:
        op["inputs"][0][...] = 0
    if size == 24:
        op["inits"][0][...] = 1
    return results


def slow(**op):
    time.sleep(0.02)
    return plain(**op)


def hangs_with_child(**op):
    if op["inputs"][0].size == 14:
        subprocess.Popen(["sleep", "600"])
        Path("hanging").touch()
        time.sleep(600)
    return plain(**op)


def killed_once(**op):
    if op["inputs"][0].size == 5 and not Path("killed").exists():
        child = subprocess.Popen(["sleep", "600"])
        Path("killed").write_text(f"{child.pid} {tempfile.mkdtemp()}")
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(5)
    return plain(**op)


def wrong_when_warm(**op):
    global calls
    calls += 1
    return [result + (calls > 1) for result in plain(**op)]


def wrong_every_other_time(**op):
    with open("calls", "a") as log:
        log.write(".")
        return [result + log.tell() % 2 for result in plain(**op)]


def refuses_all(**op):
    raise RuntimeError(f"no device {os.urandom(4).hex()}")


def accepts_all(inputs, **op):
    return inputs


def crashes_on_cropping(**op):
    if any(min(pair) < 0 for pair in op["padding"]):
        os.abort()
    return plain(**op)


def two_faults(**op):
    dilated = max(op["window_dilations"], default=1) > 1
    return WRONG["ignoreswindowdilation" if dilated else "dropsnan"](**op)


def faults_by_type(**op):
    kind = op["inputs"][0].dtype.name, op["reducer"]
    faults = {("float32", "max"): "padswithzero", ("int8", "add"): "swapspadding"}
    return (WRONG[faults[kind]] if kind in faults else plain)(**op)


def exits_quietly(**op):
    os._exit(0)


def overlapping_faults(**op):
    """A window of five drops its last tap, and a stride of three shifts the windows."""
    pairs = zip(op["padding"], op["window_strides"], strict=True)
    op["padding"] = [(low + (step == 3), high - (step == 3)) for (low, high), step in pairs]
    if op["window_dimensions"] == (5,):
        ((low, high),) = op["padding"]
        op |= {"window_dimensions": (4,), "padding": [(low, high - 1)]}
    return plain(**op)


def narrow(**op):
    x, *others = op["inputs"]
    dilated = max(op["base_dilations"] + op["window_dilations"], default=1) > 1
    if others or dilated or (x.ndim, x.dtype, op["reducer"]) != (2, "int16", "min"):
        raise NotImplementedError
    return WRONG["padswithzero"](**op)


def positional(x, window):
    return x


def hangs_on_scalars(**op):
    time.sleep(600 * (op["inputs"][0].ndim == 0))
    return plain(**op)
