"""Finding the first release on which a case fails."""

from collections.abc import Callable, Iterable, Sequence

from packaging.version import Version

from conformance.api.engine import Engine
from conformance.api.sources import Query, Sources, as_list
from conformance.backends.choose import resolve
from conformance.backends.release import is_version, without_passwords
from conformance.errors import InputError, StartError
from conformance.records.row import Row
from conformance.records.settings import Settings
from conformance.spec.verdict import Status
from conformance.triage.bisection import Bisection, first_bad


def bisect(
    cases: Sources,
    backend: str,
    versions: Iterable[str],
    *,
    names: Sequence[str] = (),
    timeout: float = Settings.timeout,
    tell: Callable[[str], None] = lambda _: None,
) -> Bisection:
    """The first release on which one of the cases fails, whether or not the fault is known.

    Plain versions are sorted. If any release is something else, the given order is oldest first.
    """
    chosen, base = Query(cases, names).cases(), resolve(backend)
    if base.choice.release or base.choice.python:
        spec = base.choice.spec
        raise InputError(f"bisect needs a backend without a release or an interpreter, not {spec}")
    if all(base.limit_on(case.op) for case in chosen):
        raise InputError(f"{backend} cannot run this: {base.limit_on(chosen[0].op)}")
    written = [version.strip() for version in as_list(versions)]
    if all(map(is_version, written)):
        written.sort(key=Version)
    if not written:
        raise InputError("there is no release to bisect")
    specs = {without_passwords(text): f"{backend},release={text}" for text in written}
    for spec in specs.values():
        resolve(spec)  # a mistake is better known before anything is installed

    def is_bad(release: str) -> bool | None:
        rows: list[Row] = []
        spec = specs[release]
        with Engine(Settings(backends=[spec], timeout=timeout, stock=True)) as engine:
            engine.execute(lambda _: iter([chosen]), rows.append)
        (lane,) = engine.lanes
        if failure := lane.failure or " ".join(lane.harness_errors.values()):
            tell(f"{release}: skipped: {' '.join(failure.split())}")
            return None
        if all(row.status == Status.UNSUPPORTED for row in rows):
            tell(f"{release}: skipped: it supports none of the cases")
            return None
        bad = [row for row in rows if row.failed]
        tell(f"{release}: bad ({bad[0].status} on {bad[0].case})" if bad else f"{release}: good")
        return bool(bad)

    result = first_bad(list(specs), is_bad)
    if not result.first_bad and not result.last_good:
        raise StartError("none of the releases could be installed and given the cases")
    return result
