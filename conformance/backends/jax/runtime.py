"""JAX, jitted or eager, on a named platform."""

from __future__ import annotations

import os

import jax
import numpy as np

from conformance.backends.worker_side import Arrays, Run, defined_by, main_of, with_route


def _configure(platform: str, devices: int, flags: str) -> None:
    """This must come before JAX first uses a device."""
    if devices > 1:
        flags += f" --xla_force_host_platform_device_count={devices}"
    if flags not in os.environ.get("XLA_FLAGS", ""):
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} {flags}"
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", platform)  # with one platform named, there is no fallback


def start(platform: str = "cpu", eager: bool = False, devices: int = 1, flags: str = "") -> str:
    _configure(platform, devices, flags)
    try:
        jax.devices(platform)
    except Exception as error:
        raise RuntimeError(
            f"JAX has no {platform!r} platform here; install its plug-in. {error}"
        ) from None
    return str(jax.__version__)


def load(
    program: str,
    arguments: Arrays,
    platform: str = "cpu",
    eager: bool = False,
    devices: int = 1,
    flags: str = "",
) -> Run:
    _configure(platform, devices, flags)
    if len(jax.devices(platform)) < devices:
        raise RuntimeError(f"{platform} has too few devices for {devices} shards")
    defined = defined_by(program)
    function, way = defined["main"], "eager" if eager else "jit"

    def placed(arguments: Arrays) -> Arrays:
        if devices == 1:
            return list(jax.device_put(arguments))
        split, count = defined["split"](), defined["ARRIVING_SPLIT"]
        whole = jax.sharding.NamedSharding(split.mesh, jax.sharding.PartitionSpec())
        return [jax.device_put(x, split if n < count else whole) for n, x in enumerate(arguments)]

    if "symbolic_arguments" in defined:
        exported = jax.export.export(jax.jit(function))(*defined["symbolic_arguments"]())
        function, way = jax.jit(exported.call), "jax.export"
    elif not eager:
        function = jax.jit(function).lower(*placed(arguments)).compile()

    def run(arguments: Arrays) -> Arrays:
        return [np.asarray(result) for result in function(*placed(arguments))]

    return with_route(run, f"{way} on {platform}")


def run_many(
    programs: list[str], calls: list[list[Arrays]], platform: str = "cpu", **_: object
) -> tuple[str, list[list[Arrays]]]:
    functions = list(map(main_of, programs))
    together = jax.jit(lambda lists: [f(*arguments) for f, arguments in zip(functions, lists)])
    results: list[list[Arrays]] = [[] for _ in programs]
    for turn in range(max(map(len, calls))):
        # A program that has had all its calls repeats the last one, which is ignored.
        outputs = together([its_calls[min(turn, len(its_calls) - 1)] for its_calls in calls])
        for its_calls, collected, arrays in zip(calls, results, outputs):
            if turn < len(its_calls):
                collected.append(list(map(np.asarray, arrays)))
    return f"jit on {platform}", results
