"""Times `conformance check` on the models that MediaPipe 0.10.14 and ONNX ship.

Usage: python benchmarks/real_models.py
"""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import onnx


def models(scratch: Path) -> list[Path]:
    download = ["pip", "download", "-q", "--no-deps", "--python-version=3.11", "-d", scratch]
    subprocess.run([sys.executable, "-m", *download, "mediapipe==0.10.14"], check=True)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        wheel.extractall(scratch, [name for name in wheel.namelist() if name.endswith(".tflite")])
    light = Path(onnx.__file__).parent / "backend/test/data/light"
    return [*sorted(scratch.rglob("*.tflite")), *sorted(light.glob("*.onnx"))]


def main() -> int:
    unchecked = 0
    with tempfile.TemporaryDirectory() as scratch:
        for model in models(Path(scratch)):
            out, began = Path(scratch, "runs", model.name), time.monotonic()
            command = [sys.executable, "-m", "conformance", "check", model, "--out", out]
            done = subprocess.run(command, capture_output=True, text=True)
            seconds = time.monotonic() - began
            if not out.exists():
                print(model.name, done.stderr.splitlines()[-1].rpartition(": ")[2])
                continue
            layers = json.loads((out / "run.json").read_text())["check"]["layers"]
            count = sum(len(layer["names"]) for layer in layers)
            print(f"{model.name}: {count} layers, exit {done.returncode}, {seconds:.1f} s")
            unchecked += done.returncode == 3
    return int(unchecked > 0)


if __name__ == "__main__":
    sys.exit(main())
