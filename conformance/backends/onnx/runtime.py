"""ONNX Runtime on the CPU, with its default optimisations."""

from __future__ import annotations

import onnxruntime

from conformance.backends.worker_side import Arrays, Run


def start() -> str:
    return str(onnxruntime.__version__)


def load(program: bytes, arguments: Arrays) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores have workers of their own
    session = onnxruntime.InferenceSession(program, options, ["CPUExecutionProvider"])
    names = [tensor.name for tensor in session.get_inputs()]

    def run(arguments: Arrays) -> Arrays:
        return list(session.run(None, dict(zip(names, arguments))))

    return run
