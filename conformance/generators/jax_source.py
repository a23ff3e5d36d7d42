"""A layer as a JAX program: a chain of functions, each of which calls the one before it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.generators.jax_window import names_of, window_function
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.generators.python_text import (
    python_array,
    python_dtype,
    python_imports,
    python_tuple,
)
from conformance.spec.before import Stage
from conformance.spec.derivative import Derivative
from conformance.spec.dtypes import DType
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.other_sizes import other_shapes
from conformance.spec.steps import Broadcast, Convert, Pad, Reshape, Reverse, Slice, Transpose

# Gives the body of a function, from the op and the name of the function that it calls.
Wrapper = Callable[[Op, str], list[str]]


def _listed(*names: list[str]) -> str:
    return ", ".join(name for group in names for name in group)


def _dtype(dtype: DType) -> str:
    return python_dtype(np.zeros((), dtype.numpy))


def _directions(layer: Layer) -> list[str]:
    if layer.derivative == Derivative.VJP:
        return ["cotangent"]
    return [f"tangent{n}" for n in layer.differentiated] if layer.derivative else []


def _step(stage: Stage, x: str, dtype: DType) -> str:
    step = stage.step
    moved = zip(stage.dynamic, stage.dynamic_after, strict=True)
    sizes = {after: f"{x}.shape[{at}]" for at, after in moved}
    match step:
        case Pad(edges, interior):
            config = [(*pair, gap) for pair, gap in zip(edges, interior, strict=True)]
            return f"lax.pad({x}, {python_array(step.fill(dtype))}, {config})"
        case Slice(start, limit, strides):
            ends = {at: f"{size} - {stage.shape[at] - limit[at]}" for at, size in sizes.items()}
            return f"lax.slice({x}, {start}, {python_tuple(limit, ends)}, {strides})"
        case Transpose(permutation):
            return f"lax.transpose({x}, {permutation})"
        case Reverse(axes):
            return f"lax.rev({x}, {axes})"
        case Reshape(shape):
            return f"lax.reshape({x}, {python_tuple(shape, sizes)})"
        case Broadcast(shape, dimensions):
            return f"lax.broadcast_in_dim({x}, {python_tuple(shape, sizes)}, {dimensions})"
    assert isinstance(step, Convert)
    return f"lax.convert_element_type({x}, {_dtype(step.target)})"


def _steps(op: Op, inner: str) -> list[str]:
    layer, (inputs, inits), lines = valid_layer(op), names_of(op), []
    for x, (dtype, _) in zip(inputs, layer.input_types, strict=True):
        for stage in layer.before.stages(layer.dynamic):
            lines.append(f"{x} = {_step(stage, x, dtype)}")
            if isinstance(stage.step, Convert):
                dtype = stage.step.target
    return [*lines, f"return {inner}({_listed(inputs, inits)})"]


def _derivative(op: Op, inner: str) -> list[str]:
    layer, (inputs, _) = valid_layer(op), names_of(op)
    if layer.derivative == Derivative.VJP:
        return [f"_, pull_back = jax.vjp({inner}, x0)", "return list(pull_back([cotangent]))"]
    varied = _listed([inputs[n] for n in layer.differentiated])
    function = (
        inner if varied == _listed(inputs) else f"lambda {varied}: {inner}({_listed(inputs)})"
    )
    return [
        f"_, tangents = jax.jvp({function}, [{varied}], [{_listed(_directions(layer))}])",
        f"return [{_listed([f'tangents[{n}]' for n in layer.differentiated])}]",
    ]


def _vmap(op: Op, inner: str) -> list[str]:
    """Lane 0 holds other data, so that a leak between lanes shows."""
    (inputs, inits), directions = names_of(op), _directions(valid_layer(op))
    arrays, parameters = _listed(inputs, directions), _listed(inputs, inits, directions)
    return [
        f"lanes = [jax.numpy.stack([jax.numpy.flip(x), x]) for x in [{arrays}]]",
        f"results = jax.vmap(lambda {arrays}: {inner}({parameters}))(*lanes)",
        "return [result[1] for result in results]",
    ]


def _split_arguments(op: Op) -> list[str]:
    """A cotangent has the result's shape, and is left to the compiler."""
    layer, (inputs, _) = valid_layer(op), names_of(op)
    return inputs + _directions(layer) if layer.derivative == Derivative.JVP else inputs


def _sharded(op: Op, inner: str) -> list[str]:
    lines = [f"{x} = lax.with_sharding_constraint({x}, split())" for x in _split_arguments(op)]
    return [*lines, f"return {inner}({_listed(*names_of(op), _directions(valid_layer(op)))})"]


def _placement(op: Op) -> str:
    layer = valid_layer(op)
    assert layer.sharding
    axis, devices = layer.sharding.axis, layer.sharding.devices
    # An argument can arrive split only in equal shards. Any other is split inside the program.
    is_even = all(s[axis] % devices == 0 for s in (layer.input_shape, *other_shapes(layer)))
    arriving = len(_split_arguments(op)) if is_even else 0
    spec = _listed(["None"] * axis, ['"devices"'])
    return (
        f"ARRIVING_SPLIT = {arriving}  # of the first arguments\n\n\n"
        "def split():\n"
        f'    mesh = jax.sharding.Mesh(np.array(jax.devices()[:{devices}]), ["devices"])\n'
        f"    return jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec({spec}))\n"
    )


def _symbolic_arguments(layer: Layer, value_function: str) -> str:
    shapes = [layer.input_shape, *other_shapes(layer)]
    constraints = [f"size{at} >= {min(shape[at] for shape in shapes)}" for at in layer.dynamic]
    sizes = python_tuple(layer.input_shape, {at: f"size{at}" for at in layer.dynamic})
    types = layer.argument_types
    shaped = [f"({'shape' if each.shape else ()}, {_dtype(each.dtype)})" for each in types]
    result = "arguments"
    if layer.derivative == Derivative.VJP:  # the cotangent has the shape of the layer's value
        shaped, result = shaped[:1], f"arguments + jax.eval_shape({value_function}, *arguments)"
    return (
        f"CONSTRAINTS = {constraints}\n\n\n"
        "def symbolic_arguments():\n"
        f'    shape = jax.export.symbolic_shape("{sizes}", constraints=CONSTRAINTS)\n'
        f"    arguments = [jax.ShapeDtypeStruct(*each) for each in [{_listed(shaped)}]]\n"
        f"    return {result}\n"
    )


def _write(op: Op, vmap: bool = False) -> Program:
    layer = valid_layer(op)
    wrappers: dict[str, Wrapper] = {}
    route = [step.key for step in layer.before.steps]
    route += ["lax.reduce_window", "divide"] if layer.mean else ["lax.reduce_window"]
    if layer.steps:
        wrappers["forward"] = _steps
    if layer.derivative:
        wrappers["derivative"] = _derivative
        route.insert(0, f"jax.{layer.derivative}")
    if vmap:
        wrappers["in_lanes"] = _vmap
        route.insert(0, "vmap")
    if layer.sharding:
        wrappers["sharded"] = _sharded
        route.insert(0, f"{layer.sharding.devices} devices")

    names = [*["window", *wrappers][:-1], "main"]
    functions = [window_function(names[0], op)]
    for inner, name, wrapper in zip(names, names[1:], wrappers.values(), strict=False):
        directions = [] if wrapper is _steps else _directions(layer)
        body = "".join(f"    {line}\n" for line in wrapper(op, inner))
        functions.append(f"def {name}({_listed(*names_of(op), directions)}):\n{body}")
    if layer.sharding:
        functions.append(_placement(op))
    if layer.dynamic:
        functions.append(_symbolic_arguments(layer, "forward" if layer.steps else "window"))
    source = "\n\n".join(functions)
    imports = f"import jax\n{python_imports(source)}from jax import lax\n\n\n"
    return Program(imports + source, ".py", " > ".join(route))


_CANNOT_EXPRESS = NEEDS_A_VERIFIER | {
    "accumulator": "JAX cannot express a wider accumulator",
    "written_body or written_results or dynamic_shape": "JAX derives the types of body and results",
}
PLAIN = Generator(_write, _CANNOT_EXPRESS)
VMAPPED = Generator(partial(_write, vmap=True), _CANNOT_EXPRESS)
