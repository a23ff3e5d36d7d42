"""A backend again, in worker processes of its own."""

from dataclasses import replace

from conformance.backends.backend import Backend


def variant(backend: Backend, label: str, **options: object) -> Backend:
    """Workers are kept by `spec`, so the two share none."""
    choice = backend.choice
    spec, options = f"{choice.spec},{label}", {**choice.options, **options}
    return Backend(backend.route, replace(choice, spec=spec, options=options))
