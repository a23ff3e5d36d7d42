"""Python source that adds a reduce_window function to a Relax module."""

from conformance.generators.program import Program, python_array, python_imports
from conformance.spec.op import ATTRIBUTES, Op

_TEMPLATE = """\
from tvm import relax

from conformance.backends.runtimes.relax_lowering import {function}


def main(builder, name):
    parameters = [{parameters}]
    with builder.function(name, parameters):
        window = {window}
        builder.emit_func_output([{results}])
"""


def generate(op: Op) -> Program:
    count = len(op.dtypes)
    types = [(op.shape, dtype) for dtype in op.dtypes]
    values = [f"parameters[{n}]" for n in range(2 * count)]
    if op.takes_inits:
        types += [((), dtype) for dtype in op.dtypes]
    else:
        values[count:] = [
            f"relax.const({python_array(a)}, {a.dtype.name!r})" for a in op.init_arrays
        ]
    for n, (dtype, wide) in enumerate(zip(op.dtypes * 2, op.accumulators * 2, strict=True)):
        if dtype != wide:
            values[n] = f"builder.emit(relax.op.astype({values[n]}, {wide.name!r}))"
    if op.joint:
        operands = f"[{', '.join(values[:2])}], [{', '.join(values[2:])}]"
        results = [f"*select_window(builder, {operands}, {op.reducers[0].compare!r}, **window)"]
    else:
        results = [
            f"reduce_window(builder, {values[n]}, {values[count + n]}, {reducer.name!r}, **window)"
            for n, reducer in enumerate(op.reducers)
        ]
    source = _TEMPLATE.format(
        function="select_window" if op.joint else "reduce_window",
        parameters=", ".join(
            f'relax.Var("x{n}", relax.TensorType({shape}, "{dtype.name}"))'
            for n, (shape, dtype) in enumerate(types)
        ),
        window={key: getattr(op, key) for key in ATTRIBUTES},
        results=", ".join(results),
    )
    steps = {
        "astype": op.accumulators != op.dtypes,
        "dilate": not op.at_default("base_dilations"),
        "pad": any(max(pair) > 0 for pair in op.padding),
        "crop": any(min(pair) < 0 for pair in op.padding),
        "sliding_window": True,
        "+".join(dict.fromkeys(reducer.name for reducer in op.reducers)): True,
    }
    route = "zeros" if 0 in op.output_shape else " > ".join(s for s, used in steps.items() if used)
    return Program(python_imports(source) + source, ".py", route)
