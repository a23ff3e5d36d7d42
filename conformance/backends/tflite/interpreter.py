"""Driving a TFLite interpreter, whichever package it comes from."""

from __future__ import annotations

from typing import Any

import numpy as np

from conformance.backends.worker_side import Arrays, Run


def prepare(interpreter_class: Any, resolvers: Any, model: bytes, delegates: str) -> Run:
    resolver = resolvers.AUTO if delegates == "on" else resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = interpreter_class(model_content=model, experimental_op_resolver_type=resolver)
    inputs = interpreter.get_input_details()
    shapes = {tensor["index"]: tuple(tensor["shape_signature"]) for tensor in inputs}
    # Until it is resized, a dynamic axis has size 1, which the layer may not take.
    if not any(-1 in shape for shape in shapes.values()):
        interpreter.allocate_tensors()

    def result(tensor: dict[str, Any]) -> Any:
        if 0 in tensor["shape"]:  # get_tensor refuses an empty constant
            return np.empty(tensor["shape"], tensor["dtype"])
        return interpreter.get_tensor(tensor["index"])

    def run(arguments: Arrays) -> Arrays:
        wanted = {index: array.shape for index, array in zip(shapes, arguments)}
        if wanted != shapes:  # only a model with dynamic axes takes this
            for index, shape in wanted.items():
                interpreter.resize_tensor_input(index, shape, strict=True)
            shapes.update(wanted)
            interpreter.allocate_tensors()
        for index, array in zip(shapes, arguments):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        return [result(tensor) for tensor in interpreter.get_output_details()]

    return run
