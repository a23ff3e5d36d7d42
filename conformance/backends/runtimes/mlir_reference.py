"""The StableHLO and MHLO verifiers, and StableHLO's reference interpreter, from jaxlib."""

from __future__ import annotations

import jaxlib.version
from jaxlib.mlir import ir

from conformance.backends.runtimes.common import Arrays, Run
from conformance.backends.runtimes.mlir_values import evaluate, literal, new_context


def start() -> str:
    return str(jaxlib.version.__version__)


def load(program: str, arguments: Arrays) -> Run:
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
