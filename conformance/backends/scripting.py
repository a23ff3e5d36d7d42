"""How a route is driven in a script that needs nothing of ours.

A route gives the lines that compile and call one program. `triage/reproducer.py` puts the data
before them and the checks after them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from conformance.generators.argument_names import names_of, numbered
from conformance.generators.program import Program
from conformance.spec.dtypes import Array
from conformance.spec.layer import Layer
from conformance.spec.op import Op, valid_layer
from conformance.spec.verdict import Status

Lines = Sequence[str]


@dataclass(frozen=True)
class Call:
    """The program that a script is to call."""

    op: Op
    program: Program
    options: Mapping[str, object]
    is_run: bool  # and not only verified
    stem: str  # for the names of its files
    arrays: Sequence[Array]  # the arguments, for a route that has to write them into a file
    # Asks the runtime for the framework's own text of the program, which it may fail to give.
    printed: Callable[[], str | None]

    @property
    def layer(self) -> Layer:
        return valid_layer(self.op)

    @property
    def arguments(self) -> list[str]:
        return names_of(self.op).all

    @property
    def listed(self) -> str:
        return ", ".join(self.arguments)

    @cached_property
    def results(self) -> list[str]:
        return result_names(self.layer)

    @property
    def file(self) -> str:
        return self.stem + self.program.suffix

    @property
    def path(self) -> str:
        """An expression for the program's file, which lies beside the script."""
        return f'HERE / "{self.file}"'

    @property
    def files(self) -> dict[str, str | bytes]:
        return {self.file: self.program.source}

    def unpack(self, results: str) -> str:
        """A statement that names the results, given an expression for all of them."""
        if not isinstance(self.op, Layer):  # there is no right number of them
            return f"results = list({results})"
        targets = ", ".join(self.results) if len(self.results) > 1 else f"({self.results[0]},)"
        return f"{targets} = {results}"

    def unpack_unless_lone(self, results: str, to_numpy: str) -> str:
        """The same, where a lone result comes in no list. `to_numpy` has `{}` for a result."""
        if not isinstance(self.op, Layer):
            return f"print({results})"
        if len(self.results) > 1:
            return self.unpack(f"[{to_numpy.format('y')} for y in {results}]")
        return f"y = {to_numpy.format(results)}"


def result_names(layer: Layer) -> list[str]:
    return numbered("y", len(layer.result_types))


@dataclass(frozen=True, kw_only=True)
class Code:
    """One way of making a call. Each line is a whole statement, however long."""

    environment: Mapping[str, str] = field(default_factory=dict)  # set before any import
    imports: Lines = ()  # besides NumPy and ml_dtypes
    setup: Lines = ()  # once in a process
    # Blocks of definitions. If they are long, they go into a module beside the script.
    definitions: Sequence[Lines] = ()
    load: Lines = ()  # compiles the program
    run: Lines = ()  # calls it, and leaves NumPy arrays under the names of the results
    files: Mapping[str, str | bytes] = field(default_factory=dict)
    fills_new_arrays: bool = False  # so an element that is never written is wrong every time


@dataclass(frozen=True)
class Scripting:
    ways: Callable[[Call], Iterator[Code]]  # the plainest first; they are tried in turn
    most_lines: int = 50
    # Where a tool in a process of its own fails: a part of the message that the script then gives.
    tool_failures: Mapping[Status, str] = field(default_factory=dict)
