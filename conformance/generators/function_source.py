"""Python source that calls a user's function."""

from conformance.generators.program import Program, python_array, python_imports
from conformance.spec.op import ATTRIBUTES, Op


def generate(op: Op) -> Program:
    names = tuple(reducer.name for reducer in op.reducers)
    pairs = zip(op.init_arrays, op.accumulators, strict=True)
    inits = ", ".join(python_array(init.astype(dtype.numpy)) for init, dtype in pairs)
    keywords = {
        "inputs": f"list(arrays[:{len(names)}])",
        "inits": f"[{inits}]",
        "reducer": repr(names[0] if op.joint or len(names) == 1 else names),
        **{key: repr(getattr(op, key)) for key in ATTRIBUTES},
    }
    lines = "".join(f"        {key}={value},\n" for key, value in keywords.items())
    source = f"def main(kernel, *arrays):\n    return kernel(\n{lines}    )\n"
    return Program(f"{python_imports(source)}\n\n{source}", ".py", "function")
