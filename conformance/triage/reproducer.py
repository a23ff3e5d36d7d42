"""Scripts in plain framework code that fail for as long as a fault shows."""

import math
import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from typing import NamedTuple

from conformance.backends.backend import Backend
from conformance.backends.scripting import Call, Code, Lines
from conformance.generators.program import Program
from conformance.generators.python_data import ArrayWriter
from conformance.generators.python_layout import indented, wrapped
from conformance.generators.python_text import python_dict, python_string
from conformance.records.row import Death, Row
from conformance.runner.rows import failing_size
from conformance.spec.differences import Kind
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.triage.checks import Checks

SCRIPT = "repro.py"
_READ_AS_A_PROCESS_STARTS = re.compile(r"LD_|PYTHON|MALLOC_|GLIBC_|LC_|LANG$|[A-Z]+SAN_")
_DEFINITION = re.compile(r"(?:def |class )?(\w+)")


@dataclass(frozen=True)
class Script:
    files: Mapping[str, bytes]  # SCRIPT, and those that lie beside it
    fills_new_arrays: bool


class _Layout(NamedTuple):
    """How much a script holds itself."""

    lines_for_an_array: int = 5
    blank_lines: bool = True
    checks_every_element: bool = True
    holds_definitions: bool = True
    holds_earlier_calls: bool = True


_SHORTEST = _Layout(
    lines_for_an_array=1, blank_lines=False, holds_definitions=False, holds_earlier_calls=False
)
# The first that is short enough is taken.
_LAYOUTS = (
    _Layout(),
    _Layout(blank_lines=False),
    _Layout(blank_lines=False, lines_for_an_array=1),
    _Layout(holds_definitions=False),
    _Layout(holds_definitions=False, holds_earlier_calls=False),
    _SHORTEST,
    _SHORTEST._replace(checks_every_element=False),
)


@dataclass(frozen=True)
class Reproduction:
    """What a script has to do."""

    backend: Backend
    case: Case
    row: Row
    earlier: Sequence[Case] = ()
    tolerated: Collection[Kind] = ()
    timeout: float = 0
    printed: Callable[[], str | None] = lambda: None  # as in `Call`

    def scripts(self) -> Iterator[Script]:
        """The plainest first. None has been run."""
        case, sizes = self.case, self.case.at_each_size()
        failing = failing_size(case, self.row)
        call = _call(self.backend, case, "program", cache(self.printed))
        checks = None
        if call.is_run and not case.invalid:
            checks = Checks(failing, self.row, self.tolerated)
        sequences = [[failing]]
        if self.row.at_shape:  # the fault may need the sizes that came before
            shapes = [size.layer.input_shape for size in sizes]
            sequences.append(sizes[: shapes.index(failing.layer.input_shape) + 1])
        scripting = self.backend.route.scripting
        for code in scripting.ways(call):
            for sequence in sequences:
                for layout in _LAYOUTS:
                    files = _Draft(self, layout).files(call, code, sequence, checks)
                    if files[SCRIPT].count(b"\n") <= scripting.most_lines:
                        break
                yield Script(files, code.fills_new_arrays)


def _call(backend: Backend, case: Case, stem: str, printed: Callable[[], str | None]) -> Call:
    program = backend.program(case.op)
    assert isinstance(program, Program)  # the case has been run on this backend
    is_run = backend.runs(case.op)
    return Call(case.op, program, backend.options, is_run, stem, case.arguments(), printed)


class _Draft:
    """One script in one layout."""

    def __init__(self, task: Reproduction, layout: _Layout) -> None:
        self._task, self._layout = task, layout
        self._arrays = ArrayWriter(layout.lines_for_an_array)
        self._beside: dict[str, str | bytes] = {}

    def files(
        self, call: Call, code: Code, sizes: Sequence[Case], checks: Checks | None
    ) -> dict[str, bytes]:
        task, row = self._task, self._task.row
        self._beside.update(code.files)
        earlier_imports, earlier = self._earlier_calls(code.setup)
        imports, definitions = self._definitions(code)
        data, calls = self._data(call, code, sizes[0], ""), [*code.load, *code.run]
        for number, size in enumerate(sizes[1:], 1):
            calls += ["", *self._data(call, code, size, f"size_{number}_"), *code.run]
        if task.case.invalid:
            calls = _expecting_a_refusal(calls, task.case.invalid)
        elif checks:
            calls += checks.lines(self._arrays, self._layout.checks_every_element)
        blocks = [*earlier, *definitions, [*data, *calls]]  # each call defines the same names
        if row.death == Death.QUIET_EXIT:
            blocks = [_in_a_child(list(chain(*blocks)))]
            imports += ["import os", "import traceback"]
        if row.status == Status.TIMEOUT:
            alarm = f"signal.alarm({math.ceil(task.timeout)})  # ends the script if it still hangs"
            blocks.insert(0, [alarm])
            imports.append("import signal")

        environment = _environment(task.backend.choice.env, code.environment)
        text = _module([*imports, *earlier_imports], [code.setup, *blocks], environment)
        if not self._layout.blank_lines:
            text = re.sub(r"\n+", "\n", text)
        files = {SCRIPT: text, **self._beside, **self._arrays.files}
        return {name: x.encode() if isinstance(x, str) else x for name, x in files.items()}

    def _data(self, call: Call, code: Code, case: Case, file_prefix: str) -> list[str]:
        """Only the arguments that the code uses."""
        used = set(re.findall(r"\w+", " ".join([*code.load, *code.run])))
        pairs = zip(call.arguments, case.arguments(), strict=True)
        assignments = (
            self._arrays.assign(x, array, file_prefix) for x, array in pairs if x in used
        )
        return list(chain.from_iterable(assignments))

    def _definitions(self, code: Code) -> tuple[list[str], list[Lines]]:
        """The imports, and the definitions or else the statement that imports them."""
        if self._layout.holds_definitions or not code.definitions:
            return list(code.imports), list(code.definitions)
        self._beside["definitions.py"] = _module(code.imports, code.definitions)
        matches = (_DEFINITION.match(line) for line in chain(*code.definitions))
        calls = " ".join([*code.load, *code.run])
        names = [found[1] for found in matches if found and _mentions(calls, found[1])]
        return list(code.imports), [[f"from definitions import {', '.join(names)}"]]

    def _earlier_calls(self, done: Lines) -> tuple[list[str], list[Lines]]:
        """The imports and the blocks. What comes of these calls does not matter."""
        backend, imports, setup, blocks = self._task.backend, ["import contextlib"], [], []
        runs = groupby(self._task.earlier, key=lambda case: (case.id, case.op.form))
        for number, (_, equal_calls) in enumerate(runs, 1):
            case, *repeats = equal_calls
            call = _call(backend, case, f"call_{number}", lambda: None)
            code = next(backend.route.scripting.ways(call))
            self._beside.update(code.files)
            imports += code.imports
            setup += [line for line in code.setup if line not in setup]
            lines = ["with contextlib.suppress(Exception):", *indented([*code.load, *code.run])]
            if repeats:
                lines = [f"for _ in range({len(repeats) + 1}):", *indented(lines)]
            blocks += [*code.definitions, [*self._data(call, code, case, f"{call.stem}_"), *lines]]
        if not blocks or self._layout.holds_earlier_calls:
            return imports, [[line for line in setup if line not in done], *blocks]
        self._beside["earlier_calls.py"] = _module(imports, [setup, *blocks])
        return [], [["import earlier_calls  # which makes them"]]


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}\b", text))


def _expecting_a_refusal(calls: Lines, constraint: str) -> list[str]:
    return [
        "try:",
        *indented(calls),
        "except Exception as refusal:",
        '    print("refused:", refusal)',
        "else:",
        f'    raise AssertionError("accepted, although it breaks constraint {constraint}")',
    ]


def _in_a_child(calls: Lines) -> list[str]:
    """A call that ends its process with status 0 would look like success."""
    return [
        "reader, writer = os.pipe()",
        "if not os.fork():",
        "    try:",
        *indented(indented([*calls, 'os.write(writer, b".")'])),
        "    except Exception:",
        "        traceback.print_exc()",
        "    finally:",
        "        os._exit(0)",
        "os.close(writer)",
        'assert os.read(reader, 1), "the call ended its process, or failed"',
    ]


def _environment(users: Mapping[str, str], routes: Mapping[str, str]) -> list[str]:
    """The route adds to a variable that the user has set too."""
    variables = dict(users)
    for name, value in routes.items():
        variables[name] = f"{users[name]} {value}" if name in users else value
    early = {name: users[name] for name in users if _READ_AS_A_PROCESS_STARTS.match(name)}
    later = {name: value for name, value in variables.items() if name not in early}
    lines = ["import os"] if variables else []
    if early:
        lines = [
            "import os, subprocess, sys",
            f"ENV = {python_dict(early)}",
            "if not ENV.items() <= os.environ.items():  # these are read only as a process starts",
            "    sys.exit(subprocess.call([sys.executable, __file__], env=os.environ | ENV))",
        ]
    if len(later) == 1:
        ((name, value),) = later.items()
        lines.append(f"os.environ[{python_string(name)}] = {python_string(value)}")
    elif later:
        lines.append(f"os.environ.update({python_dict(later)})")
    return lines


def _module(imports: Lines, blocks: Sequence[Lines], environment: Lines = ()) -> str:
    """With those of the imports that it uses. `environment` goes first, with imports of its own."""
    text = "\n".join(chain(*blocks))
    if _mentions(text, "HERE"):
        blocks = [["HERE = Path(__file__).resolve().parent", *blocks[0]], *blocks[1:]]
        text += " Path"
    usual = ["from pathlib import Path", "import ml_dtypes", "import numpy as np"]
    imported = environment[0].removeprefix("import ").split(", ") if environment else []
    used = {
        line
        for line in (*usual, *imports)
        if _mentions(text, line.split()[-1]) and line.removeprefix("import ") not in imported
    }
    ordered = sorted(used, key=lambda line: (line.startswith("from "), line))
    standard = [
        line for line in ordered if line.split()[1].split(".")[0] in sys.stdlib_module_names
    ]
    others = [line for line in ordered if line not in standard]
    filled = filter(None, [environment, standard, others, *blocks])
    return "\n\n".join("\n".join(wrapped(block)) for block in filled) + "\n"
