"""The routes through the tools that jaxlib carries."""

from conformance.backends.jax.routes import JAX
from conformance.backends.route import Route
from conformance.backends.stablehlo import scripts
from conformance.generators import mlir_text

_INTERPRETER = Route(
    name="stablehlo",
    summary="StableHLO's verifier and reference interpreter, from jaxlib",
    generator=mlir_text.STABLEHLO,
    runtime="stablehlo.runtime",
    scripting=scripts.PARSED,
    installation=JAX,
    options={"interprets": True},
    not_tried={
        "gathered > 300000": "the interpreter is too slow for over 300,000 window elements",
        "dynamic": "we give the interpreter its inputs as constants, which have static sizes",
    },
    verifies_only="signature or invalid",
)
_MHLO_VERIFIER = Route(
    name="mhlo",
    summary="MHLO's verifier, from jaxlib; nothing is run",
    generator=mlir_text.MHLO,
    runtime="stablehlo.runtime",
    scripting=scripts.PARSED,
    installation=JAX,
    options={"interprets": False},
    verifies_only="rank >= 0",
)
ROUTES = (_INTERPRETER, _MHLO_VERIFIER)
