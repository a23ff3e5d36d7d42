"""Cases and backends as tables."""

from collections.abc import Sequence

import pandas as pd

from conformance.api.sources import Query, Sources
from conformance.backends.catalogue import DEFAULT
from conformance.backends.choose import choose
from conformance.suite.op_fields import full_fields


def list_cases(
    cases: Sources = None, *, names: Sequence[str] = (), tags: Sequence[str] = (), where: str = ""
) -> pd.DataFrame:
    """One row for each case."""
    return pd.DataFrame(
        {
            "case": case.name,
            "id": case.id,
            **full_fields(case.op),
            "invalid": case.invalid,
            "tags": list(case.tags),
            "place": case.place,
        }
        for case in Query(cases, names, tags, where).cases()
    )


def list_backends() -> pd.DataFrame:
    """One row for each built-in backend."""
    return pd.DataFrame(
        {
            "backend": backend.name,
            "default": backend.name in DEFAULT,
            "summary": backend.route.summary,
            "limits": backend.limits,
        }
        for backend in choose(["all"])
    )
