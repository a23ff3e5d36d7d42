"""The StableHLO and MHLO verifiers, and StableHLO's reference interpreter, from jaxlib."""

from __future__ import annotations

import jaxlib.version
from jaxlib.mlir import ir

from conformance.backends.stablehlo.closing import closed, signature
from conformance.backends.stablehlo.values import evaluate, interpret, new_context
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
    ir.Module.parse(program, context)  # parsing verifies
    return lambda arguments: interpret(context, closed(program, arguments), signature(program)[1])
