"""TFLite's interpreters and its converter in a reproducer."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.backends.jax.scripts import jax_functions
from conformance.backends.scripting import Call, Code, Scripting
from conformance.generators.jax_source import size_constraints, symbolic_specs

_TENSORFLOW = "import tensorflow as tf"
_INT8 = [
    "converter.optimizations = [tf.lite.Optimize.DEFAULT]",
    "converter.representative_dataset = lambda: [[x]]",
    "converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]",
]


def _interpreter(call: Call, model: str, name: str, resolvers: str) -> list[str]:
    if call.options["delegates"] == "on":
        return [f"interpreter = {name}({model})"]
    return [
        f"resolver = {resolvers}.BUILTIN_WITHOUT_DEFAULT_DELEGATES",
        f"interpreter = {name}({model}, experimental_op_resolver_type=resolver)",
    ]


def _in_tensorflow(call: Call, model: str) -> list[str]:
    return _interpreter(call, model, "tf.lite.Interpreter", "tf.lite.experimental.OpResolverType")


def _invoking(call: Call) -> list[str]:
    inputs = [(f'inputs[{n}]["index"]', name) for n, name in enumerate(call.arguments)]
    resizing = [
        f"interpreter.resize_tensor_input({at}, {x}.shape, strict=True)" for at, x in inputs
    ]
    return [
        "inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()",
        *(resizing if call.layer.dynamic else []),
        "interpreter.allocate_tensors()",
        *(f"interpreter.set_tensor({at}, {x})" for at, x in inputs),
        "interpreter.invoke()",
        call.unpack('[interpreter.get_tensor(output["index"]) for output in outputs]'),
    ]


def _tensorflow_ways(call: Call) -> Iterator[Code]:
    load = _in_tensorflow(call, f"str({call.path})")
    yield Code(imports=[_TENSORFLOW], load=load, run=_invoking(call), files=call.files)


def _litert_ways(call: Call) -> Iterator[Code]:
    names = "Interpreter" if call.options["delegates"] == "on" else "Interpreter, OpResolverType"
    yield Code(
        imports=[f"from ai_edge_litert.interpreter import {names}"],
        load=_interpreter(call, f"str({call.path})", "Interpreter", "OpResolverType"),
        run=_invoking(call),
        files=call.files,
    )


def converting(call: Call) -> Iterator[Code]:
    """They leave the bytes of a .tflite model in `model`."""
    layer, lines, options = call.layer, [], ""
    tensors = [f"tf.TensorSpec({name}.shape, {name}.dtype)" for name in call.arguments]
    if layer.dynamic:
        lines = symbolic_specs(layer)
        options = ", polymorphic_shapes=[str(spec.shape) for spec in specs]"
        options += f", polymorphic_constraints={size_constraints(layer)}"
        for n, (name, axes) in enumerate(zip(call.arguments, layer.dynamic_in_arguments)):
            sizes = [None if at in axes else size for at, size in enumerate(call.arrays[n].shape)]
            tensors[n] = f"tf.TensorSpec({sizes}, {name}.dtype)"
    lines += [
        f"function = tf.function(jax2tf.convert(f, with_gradient=False{options}), autograph=False)",
        f"concrete = function.get_concrete_function({', '.join(tensors)})",
        "converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete])",
        *(_INT8 if call.options.get("int8") else []),
        "model = converter.convert()",
    ]
    for code in jax_functions(call, "cpu"):
        imports = [*code.imports, _TENSORFLOW, "from jax.experimental import jax2tf"]
        yield replace(code, imports=imports, load=lines)


def _converter_ways(call: Call) -> Iterator[Code]:
    for code in converting(call):
        load = [*code.load, "", *_in_tensorflow(call, "model_content=model")]
        yield replace(code, load=load, run=_invoking(call))


ON_TENSORFLOW = Scripting(_tensorflow_ways)
ON_LITERT = Scripting(_litert_ways)
CONVERTED = Scripting(_converter_ways)
