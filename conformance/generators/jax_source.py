"""A layer as a JAX program. A reproducer holds the same functions."""

from functools import partial

import numpy as np

from conformance.generators.argument_names import names_of
from conformance.generators.jax_window import Body, window_body
from conformance.generators.program import NEEDS_A_VERIFIER, Generator, Program
from conformance.generators.python_layout import indented, wrapped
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


def _listed(*names: list[str]) -> str:
    return ", ".join(name for group in names for name in group)


def _dtype(dtype: DType) -> str:
    return python_dtype(np.zeros((), dtype.numpy))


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


def _layer(op: Op) -> Body:
    layer, lines = valid_layer(op), []
    for x, (dtype, _) in zip(names_of(op).inputs, layer.input_types, strict=False):
        for stage in layer.before.stages(layer.dynamic):
            lines.append(f"{x} = {_step(stage, x, dtype)}")
            if isinstance(stage.step, Convert):
                dtype = stage.step.target
    window = window_body(op)
    return window._replace(statements=lines + window.statements)


def _derivative(op: Op) -> Body:
    layer, (inputs, _, directions) = valid_layer(op), names_of(op)
    if layer.derivative == Derivative.VJP:
        return Body(["_, pull_back = jax.vjp(layer, x)"], "pull_back(cotangent)[0]")
    varied, function = _listed([inputs[n] for n in layer.differentiated]), "layer"
    if varied != _listed(inputs):
        function = f"lambda {varied}: layer({_listed(inputs)})"
    call = f"jax.jvp({function}, [{varied}], [{_listed(directions)}])"
    if len(inputs) == 1:
        return Body([], f"{call}[1]")
    tangents = _listed([f"tangents[{n}]" for n in layer.differentiated])
    is_list = len(directions) > 1
    return Body([f"_, tangents = {call}"], f"[{tangents}]" if is_list else tangents, is_list)


def _vmap(op: Op, inner: str, is_list: bool) -> Body:
    """Lane 0 holds other data, so that a leak between lanes shows."""
    names = names_of(op)
    arrays = _listed(names.inputs, names.directions)
    lanes = f"lanes = [jax.numpy.stack([jax.numpy.flip(each), each]) for each in [{arrays}]]"
    function = f"lambda {arrays}: {inner}({_listed(names.all)})" if names.inits else inner
    call = f"jax.vmap({function})(*lanes)"
    return Body([lanes], f"[y[1] for y in {call}]" if is_list else f"{call}[1]", is_list)


def _split_arguments(op: Op) -> list[str]:
    """A cotangent has the result's shape, and is left to the compiler."""
    inputs, _, directions = names_of(op)
    return inputs + directions if valid_layer(op).derivative == Derivative.JVP else inputs


def arriving_split(op: Op) -> list[str]:
    """An argument can arrive split only in equal shards. Any other is split inside the program."""
    layer = valid_layer(op)
    if not layer.sharding:
        return []
    sizes = (shape[layer.sharding.axis] for shape in (layer.input_shape, *other_shapes(layer)))
    return [] if any(size % layer.sharding.devices for size in sizes) else _split_arguments(op)


def _split_function(layer: Layer) -> list[str]:
    assert layer.sharding
    devices = layer.sharding.devices
    spec = _listed(["None"] * layer.sharding.axis, ['"devices"'])
    return [
        "def split():",
        f'    mesh = jax.sharding.Mesh(np.array(jax.devices()[:{devices}]), ["devices"])',
        f"    return jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec({spec}))",
    ]


def functions(op: Op, name: str, vmap: bool, as_list: bool) -> list[list[str]]:
    """The lines of each function. The last has that name, and takes the program's arguments.

    Unless `as_list` is set, it returns a lone result as it is.
    """
    layer, names = valid_layer(op), names_of(op)
    chain = [("layer", names.inputs + names.inits, _layer(op))]
    if layer.derivative:
        chain.append(("derivative", names.all, _derivative(op)))
    if vmap:
        inner, _, body = chain[-1]
        chain.append((name, names.all, _vmap(op, inner, body.is_list)))

    *_, last = chain.pop()
    split = _split_arguments(op) if layer.sharding else []
    constraints = [f"{x} = lax.with_sharding_constraint({x}, split())" for x in split]
    result = f"[{last.result}]" if as_list and not last.is_list else last.result
    chain.append((name, names.all, Body(constraints + last.statements, result)))
    written = [
        [f"def {called}({_listed(taken)}):", *indented([*body.statements, f"return {body.result}"])]
        for called, taken, body in chain
    ]
    return [_split_function(layer), *written] if layer.sharding else written


def size_constraints(layer: Layer) -> list[str]:
    shapes = [layer.input_shape, *other_shapes(layer)]
    return [f"size{at} >= {min(shape[at] for shape in shapes)}" for at in layer.dynamic]


def symbolic_specs(layer: Layer) -> list[str]:
    """Statements that set `specs` to the arguments' types, with symbols for dynamic sizes."""
    sizes = python_tuple(layer.input_shape, {at: f"size{at}" for at in layer.dynamic})
    specs = [
        f"jax.ShapeDtypeStruct({'shape' if shape else ()}, {_dtype(dtype)})"
        for dtype, shape in layer.argument_types
    ]
    if layer.derivative == Derivative.VJP:  # the cotangent has the shape of the layer's value
        specs[1] = f"jax.eval_shape(layer, {specs[0]})"
    return [
        f'shape = jax.export.symbolic_shape("{sizes}", constraints={size_constraints(layer)})',
        f"specs = [{_listed(specs)}]",
    ]


def _route(layer: Layer, vmap: bool) -> str:
    route = [step.key for step in layer.before.steps]
    route += ["lax.reduce_window", "divide"] if layer.mean else ["lax.reduce_window"]
    if layer.derivative:
        route.insert(0, f"jax.{layer.derivative}")
    if vmap:
        route.insert(0, "vmap")
    if layer.sharding:
        route.insert(0, f"{layer.sharding.devices} devices")
    return " > ".join(route)


def _write(op: Op, vmap: bool = False) -> Program:
    layer, blocks = valid_layer(op), functions(op, "main", vmap, as_list=True)
    if layer.sharding:
        blocks.append([f"ARRIVING_SPLIT = {len(arriving_split(op))}  # of the first arguments"])
    if layer.dynamic:
        blocks.append([f"CONSTRAINTS = {size_constraints(layer)}"])
        blocks.append(
            ["def symbolic_arguments():", *indented([*symbolic_specs(layer), "return specs"])]
        )
    source = "\n\n\n".join("\n".join(wrapped(block)) for block in blocks)
    imports = f"import jax\n{python_imports(source)}from jax import lax\n"
    return Program(f"{imports}\n\n{source}\n", ".py", _route(layer, vmap))


_CANNOT_EXPRESS = NEEDS_A_VERIFIER | {
    "accumulator": "JAX cannot express a wider accumulator",
    "written_body or written_results or dynamic_shape": "JAX derives the types of body and results",
}
PLAIN = Generator(_write, _CANNOT_EXPRESS)
VMAPPED = Generator(partial(_write, vmap=True), _CANNOT_EXPRESS)
