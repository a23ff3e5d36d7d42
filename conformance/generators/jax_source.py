"""Python source for `jax.lax.reduce_window`."""

from conformance.generators.program import Program, python_array, python_imports
from conformance.spec.op import Op

_FUNCTIONS = {
    "add": "lax.add",
    "mul": "lax.mul",
    "min": "lax.min",
    "max": "lax.max",
    "and": "lax.bitwise_and",
    "or": "lax.bitwise_or",
    "logaddexp": "jax.numpy.logaddexp",
}
_COMPARISONS = {"GT": ">", "LT": "<", "GE": ">=", "LE": "<="}
# Lane 0 holds other data, so that a leak between lanes shows.
_VMAP = """

def main({parameters}):
    lanes = [jax.numpy.stack([jax.numpy.flip(x), x]) for x in [{inputs}]]
    results = jax.vmap(lambda {inputs}: one_lane({parameters}))(*lanes)
    return [result[1] for result in results]
"""


def _computation(op: Op) -> str:
    reducer = op.reducers[0]
    if op.joint:
        test = f"a[0] {_COMPARISONS[reducer.compare]} b[0]"
        if reducer.indexed:
            test = f"({test}) | (a[0] == b[0]) & (a[1] < b[1])"
        return f"lambda a, b: [lax.select({test}, *pair) for pair in zip(a, b)]"
    calls = (f"{_FUNCTIONS[r.name]}(a[{n}], b[{n}])" for n, r in enumerate(op.reducers))
    return f"lambda a, b: [{', '.join(calls)}]"


def generate(op: Op, vmap: bool = False) -> Program:
    inputs = [f"x{n}" for n in range(len(op.types["inputs"]))]
    arguments = [f"init{n}" for n in range(len(op.types["inits"]))] if op.takes_inits else []
    inits = arguments if op.takes_inits else list(map(python_array, op.init_arrays))
    # JAX picks its sum, min and max primitives only for a bare array and a bare function.
    bare = len(inputs) == len(inits) == len(op.reducers) == 1
    lines = (
        [inputs[0], inits[0], _FUNCTIONS[op.reducers[0].name]]
        if bare
        else [f"[{', '.join(inputs)}]", f"[{', '.join(inits)}]", _computation(op)]
    )
    if "window_dimensions" not in op.omitted:
        lines.append(f"window_dimensions={op.window_dimensions}")
    # Old releases have no default for these two.
    lines += [f"window_strides={op.window_strides}", f"padding={op.padding}"]
    optional = [key for key in ("base_dilations", "window_dilations") if key not in op.omitted]
    lines += [f"{key[:-1]}={getattr(op, key)}" for key in optional]
    parameters = ", ".join(inputs + arguments)
    source = (
        f"def {'one_lane' if vmap else 'main'}({parameters}):\n    result = lax.reduce_window(\n"
        + "".join(f"        {line},\n" for line in lines)
        + f"    )\n    return {'[result]' if bare else 'result'}\n"
        + (_VMAP.format(parameters=parameters, inputs=", ".join(inputs)) if vmap else "")
    )
    imports = f"import jax\n{python_imports(source)}from jax import lax\n\n\n"
    route = "vmap > lax.reduce_window" if vmap else "lax.reduce_window"
    return Program(imports + source, ".py", route)


def vmapped(op: Op) -> Program:
    return generate(op, vmap=True)
