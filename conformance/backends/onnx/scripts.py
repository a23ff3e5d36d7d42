"""ONNX Runtime in a reproducer."""

from collections.abc import Iterator

from conformance.backends.scripting import Call, Code, Scripting


def _ways(call: Call) -> Iterator[Code]:
    feed = ", ".join(f'"x{n}": {name}' for n, name in enumerate(call.arguments))
    one_thread = ["options = onnxruntime.SessionOptions()", "options.intra_op_num_threads = 1"]
    for lines in ([], one_thread):  # the second way is the runtime's
        options = "options, " if lines else ""
        arguments = f'str({call.path}), {options}providers=["CPUExecutionProvider"]'
        yield Code(
            imports=["import onnxruntime"],
            load=[*lines, f"session = onnxruntime.InferenceSession({arguments})"],
            run=[call.unpack(f"session.run(None, {{{feed}}})")],
            files=call.files,
        )


SESSION = Scripting(_ways)
