"""What IREE's compiler is told."""

from __future__ import annotations

_DEFAULTS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-input-demote-f64-to-f32=false",
]


def with_defaults(flags: str) -> list[str]:
    """The compiler refuses a flag that is given twice, so the user's replace ours."""
    given = flags.split()
    names = {flag.partition("=")[0] for flag in given}
    return [flag for flag in _DEFAULTS if flag.partition("=")[0] not in names] + given
