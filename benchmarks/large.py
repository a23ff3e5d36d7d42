"""Times single large things: sums, a scan with too many inits, and `check` on a MobileNet.

Usage: python benchmarks/large.py [sums | scan | mobilenet | limit]...
"""

import sys
import tempfile
from pathlib import Path

from timing import CONFORMANCE, statuses, timed

SUMS = {
    "one window": "shape: [16777216], window_dimensions: [16777216]",
    "windows of 2": "shape: [16777216], window_dimensions: [2]",
    "a 3x3 pool": "shape: [4, 256, 256, 64], window_dimensions: [1, 3, 3, 1], padding: SAME",
}
SUMS_AT_THE_LIMIT = {
    "one window": "shape: [134217728], window_dimensions: [134217728]",
    "windows of 2": "shape: [134217728], window_dimensions: [2]",
}
INIT_TWICE = """\
import numpy as np

def twice(inputs, inits, **_):
    in_the_padding = np.arange(inputs[0].size)[::-1]
    return [(np.cumsum(inputs[0]) + (in_the_padding + 2) * inits[0]).astype(inits[0].dtype)]
"""
MOBILENET = """\
import sys, keras, tensorflow as tf
body = keras.applications.MobileNet((224, 224, 3), weights=None, include_top=False)
pooled = keras.layers.AveragePooling2D(7)(body.output)
model = keras.Model(body.input, keras.layers.Conv2D(1000, 1)(pooled))
open(sys.argv[1], "wb").write(tf.lite.TFLiteConverter.from_keras_model(model).convert())
"""


def run_case(label: str, fields: str, backend: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, "case.yaml"), Path(scratch, "run")
        file.write_text(f"cases: [{{name: large, reducer: add, {fields}}}]")
        timing = timed(*CONFORMANCE, "run", file, "-b", backend, "--out", out)
        print(f"{label}: {timing}, {', '.join(statuses(out).values())}", flush=True)


def sums(_: Path) -> None:
    for label, fields in SUMS.items():
        run_case(f"2^24 elements, {label}", f"data: random, {fields}", "jax")


def limit(_: Path) -> None:
    for label, fields in SUMS_AT_THE_LIMIT.items():
        run_case(f"2^27 elements, {label}", f"data: random, {fields}", "jax")


def scan(scratch: Path) -> None:
    (scratch / "kernel.py").write_text(INIT_TWICE)
    for length in (24_000, 240_000):
        fields = f"shape: [{length}], data: scattered, init: 3, scan: {{axis: 0}}"
        run_case(f"a scan of {length:,}", fields, f"{scratch}/kernel.py:twice")


def mobilenet(scratch: Path) -> None:
    model = scratch / "mobilenet.tflite"
    timed(sys.executable, "-c", MOBILENET, model)
    timing = timed(*CONFORMANCE, "check", model, "--out", scratch / "check")
    print(f"check on {model.stat().st_size / 1e6:.0f} MB: {timing}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sums, scan, mobilenet, limit)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
