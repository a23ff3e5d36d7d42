"""The routes through JAX."""

from dataclasses import replace

from conformance.backends.jax import scripts
from conformance.backends.route import Installation, Route
from conformance.generators import jax_source

JAX = Installation(
    "jax",
    extras={"cpu": "cpu", "cuda": "cuda12", "tpu": "tpu"},
    pins_below={"0.4.26": ("numpy<2", "scipy<1.13")},
)
LAX_LIMITS = {
    "bool_arithmetic": "lax.add and lax.mul refuse bool",
    "vjp, max or min, window_dilation": "JAX has no vjp of max or min under window dilation",
    "vjp, custom_init": "JAX has no vjp of a window whose init is not the identity",
}

_JITTED = Route(
    name="jax",
    summary="jax.lax.reduce_window under jit",
    generator=jax_source.PLAIN,
    runtime="jax.runtime",
    scripting=scripts.PLAIN,
    installation=JAX,
    options={"platform": "cpu", "flags": ""},
    limits=LAX_LIMITS,
    refusals={"has too few devices": "the platform has too few devices"},
    batch=32,
    # XLA has faults that show only where such an op's tuple is the whole module's result.
    unbatched="several_operands",
)
_EAGER = replace(
    _JITTED,
    name="jax-eager",
    summary="jax.lax.reduce_window without jit",
    options={"platform": "cpu", "flags": "", "eager": True},
    not_tried={"dynamic": "without jit, there is no compile for several sizes to share"},
    limits=LAX_LIMITS | {"uneven_shards": "outside jit, JAX makes only equal shards"},
    batch=1,
)
_VMAPPED = replace(
    _JITTED,
    name="jax-vmap",
    summary="jax.lax.reduce_window under vmap and jit",
    generator=jax_source.VMAPPED,
    scripting=scripts.VMAPPED,
)
ROUTES = (_JITTED, _EAGER, _VMAPPED)
