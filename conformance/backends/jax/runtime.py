"""JAX, jitted or eager, on a named platform."""

from __future__ import annotations

import jax
import numpy as np

from conformance.backends.worker_side import Arrays, Run, main_of, with_route

jax.config.update("jax_enable_x64", True)


def start(platform: str = "cpu", eager: bool = False) -> str:
    jax.config.update("jax_platforms", platform)  # with one platform named, there is no fallback
    try:
        jax.devices(platform)
    except Exception as error:
        raise RuntimeError(
            f"JAX has no {platform!r} platform here; install its plug-in. {error}"
        ) from None
    return str(jax.__version__)


def load(program: str, arguments: Arrays, platform: str = "cpu", eager: bool = False) -> Run:
    device, function = jax.devices(platform)[0], main_of(program)
    if not eager:
        with jax.default_device(device):
            function = jax.jit(function).lower(*arguments).compile()

    def run(arguments: Arrays) -> Arrays:
        with jax.default_device(device):
            return [np.asarray(result) for result in function(*jax.device_put(arguments))]

    return with_route(run, f"{'eager' if eager else 'jit'} on {platform}")


def run_many(
    programs: list[str], calls: list[list[Arrays]], platform: str = "cpu", eager: bool = False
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
