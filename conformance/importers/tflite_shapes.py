"""Has TFLite's interpreter carry new input sizes through a model. It runs isolated."""

from importlib.util import find_spec

import numpy as np

if find_spec("ai_edge_litert"):  # it starts much sooner
    from ai_edge_litert.interpreter import Interpreter, OpResolverType
else:
    from tensorflow.lite.python.interpreter import Interpreter, OpResolverType


def resized(content: bytes, inputs: dict[int, list[int]], must_run: bool) -> dict[int, list[int]]:
    """The shape of each tensor of the first subgraph."""
    interpreter = Interpreter(
        model_content=content,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    for tensor, shape in inputs.items():
        interpreter.resize_tensor_input(tensor, shape)
    interpreter.allocate_tensors()
    if must_run:
        for entry in interpreter.get_input_details():
            interpreter.set_tensor(entry["index"], np.zeros(entry["shape"], entry["dtype"]))
        interpreter.invoke()
    return {x["index"]: x["shape"].tolist() for x in interpreter.get_tensor_details()}
