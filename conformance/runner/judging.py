"""From a batch to its rows. This runs in the parent, in a judge process, or on a Dask worker."""

from collections.abc import Callable, Iterator

from conformance.backends.backend import Backend
from conformance.errors import StartError, describe_harness_error
from conformance.runner.executor import Attempts, Batch, Job, Judged, Unjudged
from conformance.runner.rows import judged_row

Execute = Callable[[Backend, list[Job]], Attempts]


def judged(execute: Execute, batch: Batch) -> Iterator[Judged]:
    cases = batch.cases
    for name, attempt in execute(batch.backend, batch.jobs):
        row = judged_row(cases[name], batch.backend, batch.version, attempt, batch.tolerated)
        yield Judged(name, row, attempt.process)


def judged_to_the_end(execute: Execute, batch: Batch) -> Iterator[Judged | Unjudged]:
    """An error of ours costs only its own case."""
    left = batch.cases
    try:
        for done in judged(execute, batch):
            del left[done.name]
            yield done
    except (StartError, OSError):
        raise
    except Exception as error:
        for name in left:
            if len(batch.cases) == 1:
                yield Unjudged(name, describe_harness_error(error))
            else:
                yield from judged_to_the_end(execute, batch.only({name}))
