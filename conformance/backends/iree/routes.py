"""The route through IREE."""

from conformance.backends.iree import scripts
from conformance.backends.route import Installation, Route
from conformance.generators import mlir_text

_CPU = Route(
    name="iree",
    summary="StableHLO text compiled by IREE for this CPU",
    generator=mlir_text.RUNNABLE,
    runtime="iree.runtime",
    scripting=scripts.COMPILED,
    installation=Installation("iree-base-compiler", same_release=("iree-base-runtime",)),
    options={"flags": ""},
    refusals={
        "map dtype dtype(bfloat16)": "this release's Python bindings cannot take bfloat16",
        "VM Buffer -> numpy dtype": "this release's Python bindings cannot return bfloat16",
    },
    batch=48,
)
ROUTES = (_CPU,)
