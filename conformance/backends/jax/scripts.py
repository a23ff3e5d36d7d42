"""JAX in a reproducer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from conformance.backends.scripting import Call, Code, Scripting
from conformance.generators.jax_source import arriving_split, functions, symbolic_specs
from conformance.generators.python_text import python_string

_MOST_LINES = 25
_X64 = 'jax.config.update("jax_enable_x64", True)'


def jax_functions(call: Call, platform: object, vmap: bool = False) -> Iterator[Code]:
    """They define `f`. A run has 64-bit types on, which only a few faults need without them."""
    code = Code(
        imports=["import jax", "from jax import lax"],
        setup=[f'jax.config.update("jax_platforms", {python_string(str(platform))})'],
        definitions=functions(call.op, "f", vmap, as_list=False),
    )
    types = " ".join(array.dtype.name for array in call.arrays)
    if not re.search("int64|float64|complex128", f"{types} {call.program.source!s}"):
        yield code
    yield replace(code, setup=[*code.setup, _X64])


def _ways(call: Call, vmap: bool) -> Iterator[Code]:
    layer, flags = call.layer, str(call.options["flags"]).split()
    if layer.sharding:
        flags.append(f"--xla_force_host_platform_device_count={layer.sharding.devices}")
    arguments = [
        f"jax.device_put({name}, split())" if name in arriving_split(call.op) else name
        for name in call.arguments
    ]
    function, load = "jax.jit(f)", []
    if layer.dynamic:
        function = "jax.jit(exported.call)"
        load = [*symbolic_specs(layer), "exported = jax.export.export(jax.jit(f))(*specs)"]
    elif call.options.get("eager"):
        function = "f"
        arguments = [f"jax.device_put({x})" if x.isidentifier() else x for x in arguments]
    run = [call.unpack_unless_lone(f"{function}({', '.join(arguments)})", "np.asarray({})")]
    environment = {"XLA_FLAGS": " ".join(flags)} if flags else {}
    for code in jax_functions(call, call.options["platform"], vmap):
        yield replace(code, environment=environment, load=load, run=run)


PLAIN = Scripting(partial(_ways, vmap=False), _MOST_LINES)
VMAPPED = Scripting(partial(_ways, vmap=True), _MOST_LINES)
