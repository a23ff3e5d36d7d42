"""Python source that calls a user's function."""

from conformance.generators.program import Generator, Program
from conformance.generators.python_text import python_array, python_imports
from conformance.spec.op import Op, valid_layer


def keywords(op: Op, inputs: str) -> list[str]:
    """The call's arguments, given an expression for the list of inputs."""
    layer = valid_layer(op)
    names = tuple(operand.reducer.name for operand in layer.operands)
    inits = [operand.init_array.astype(operand.accumulator.numpy) for operand in layer.operands]
    values = {
        "inputs": inputs,
        "inits": f"[{', '.join(map(python_array, inits))}]",
        "reducer": repr(names[0] if layer.joint or len(names) == 1 else names),
        **{key: repr(value) for key, value in op.attributes._asdict().items()},
    }
    return [f"{key}={value}" for key, value in values.items()]


def _write(op: Op) -> Program:
    inputs = f"list(arrays[:{len(valid_layer(op).operands)}])"
    lines = "".join(f"        {keyword},\n" for keyword in keywords(op, inputs))
    source = f"def main(kernel, *arrays):\n    return kernel(\n{lines}    )\n"
    return Program(f"{python_imports(source)}\n\n{source}", ".py", "function")


CALL = Generator(
    _write,
    cannot_express={
        "signature or no_window or misshapen_padding or C13": "its arguments cannot say this",
        "mean or quantized or before or derivative or dynamic or sharded": (
            "its arguments describe the bare op"
        ),
        "select_ge or select_le": "a function is not given this reducer",
    },
)
