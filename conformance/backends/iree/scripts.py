"""IREE in a reproducer."""

from collections.abc import Iterator

from conformance.backends.iree.flags import with_defaults
from conformance.backends.scripting import Call, Code, Scripting
from conformance.generators.python_text import python_string
from conformance.spec.verdict import Status


def _ways(call: Call) -> Iterator[Code]:
    flags = map(python_string, with_defaults(str(call.options["flags"])))
    yield Code(
        imports=["import iree.compiler", "import iree.runtime"],
        load=[
            f"flags = [{', '.join(flags)}]",
            f"text = ({call.path}).read_text()",
            'binary = iree.compiler.compile_str(text, input_type="stablehlo", extra_args=flags)',
            'context = iree.runtime.SystemContext(config=iree.runtime.Config("local-sync"))',
            "context.add_vm_module(iree.runtime.VmModule.copy_buffer(context.instance, binary))",
        ],
        run=[
            call.unpack_unless_lone(
                f"context.modules.module.main({call.listed})", "np.array({}.to_host())"
            )
        ],
        files=call.files,
    )


COMPILED = Scripting(_ways, tool_failures={Status.CRASH: "Error code: -"})
