"""The StableHLO and MHLO verifiers, and StableHLO's reference interpreter, from jaxlib."""

from __future__ import annotations

import jaxlib.version
from jaxlib.mlir import ir

from conformance.backends.stablehlo.values import evaluate, literal, new_context
from conformance.backends.worker_side import Arrays, Run

OLDEST_INTERPRETER = "0.4.33"


def _interpreter_answers() -> bool:
    """Old bindings have no `eval_module`, or one that returns an empty list."""
    try:
        constant = "%r0 = stablehlo.constant dense<1> : tensor<i32>"
        evaluate(new_context(), constant, ["tensor<i32>"])
    except (AttributeError, StopIteration):
        return False
    return True


def start(interprets: bool = True) -> str:
    version = str(jaxlib.version.__version__)
    if interprets and not _interpreter_answers():
        raise RuntimeError(
            f"the harness cannot drive StableHLO's interpreter in jaxlib {version}, whose Python "
            f"bindings give no results from it. Use {OLDEST_INTERPRETER} or later."
        )
    return version


def load(program: str, arguments: Arrays, interprets: bool = True) -> Run:
    context = new_context()
    module = ir.Module.parse(program, context)  # parsing verifies
    signature = module.body.operations[0].type
    inputs, results = list(map(str, signature.inputs)), list(map(str, signature.results))

    def run(arguments: Arrays) -> Arrays:
        lines = [
            f"%x{n} = stablehlo.constant {literal(array)} : {inputs[n]}"
            for n, array in enumerate(arguments)
        ]
        outputs = ", ".join(f"%r{n}" for n in range(len(results)))
        operands = ", ".join(f"%x{n}" for n in range(len(inputs)))
        lines.append(f"{outputs} = func.call @op({operands}) : {signature}")
        return evaluate(context, "\n".join(lines), results, program.replace("@main", "@op"))

    return run
