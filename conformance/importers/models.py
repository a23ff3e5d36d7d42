"""From models to cases."""

import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from conformance.errors import InputError
from conformance.importers import tflite_reader
from conformance.importers.found import Finds, Found, Unreadable
from conformance.spec.dtypes import Array
from conformance.spec.judge import Oracle
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.loader import from_fields
from conformance.suite.patterns import needs_exact_data


class Model(NamedTuple):
    source: str  # where it came from
    stem: str  # the start of its cases' names
    content: bytes

    @property
    def is_tflite(self) -> bool:
        return self.content[4:8] == b"TFL3"


@dataclass
class Imported:
    cases: dict[str, Case] = field(default_factory=dict)  # by identity
    expected: dict[str, list[Array | str]] = field(default_factory=dict)
    duplicates: int = 0
    left_out: list[str] = field(default_factory=list)
    _name_uses: Counter[str] = field(default_factory=Counter)

    def add_model(self, model: Model, finds: Finds) -> None:
        match finds:
            case []:
                self.left_out.append(f"{model.source}: it holds no reduce_window")
            case [Unreadable(cause, line)]:
                place = f"{model.source}:{line}" if line else model.source
                raise InputError(f"{place}: {cause}")
        for found in finds:
            if isinstance(found, Unreadable):
                where = f"line {found.line}" if found.line else "the file"
                self.left_out.append(f"{model.source}, {where}: {found.cause}")
            elif found.obstacle:
                self.left_out.append(f"{model.source}, {found.where}: {found.obstacle}")
            else:
                suffix = f".{found.where.replace(' ', '_')}" if len(finds) > 1 else ""
                self._add_op(found, f"{model.source}, {found.where}", model.stem + suffix)

    def _add_op(self, found: Found, place: str, wanted_name: str) -> None:
        uses = self._name_uses[wanted_name]
        name = f"{wanted_name}#{uses + 1}" if uses else wanted_name
        try:
            case = from_fields(Node({**found.fields, "data": "random"}, place), name)
        except InputError as error:
            self.left_out.append(str(error))
            return
        pairs = zip(found.inputs, case.data, strict=True)
        case = replace(case, data=tuple(pattern if x is None else x for x, pattern in pairs))
        if case.id in self.cases:
            self.duplicates += 1
        else:
            self._name_uses[wanted_name] += 1
            self.cases[case.id] = case
            if needs_exact_data(case.layer):  # or the bound would be too wide to catch much
                exact = replace(case, name=f"{name}[exact]", data=("exact",) * len(case.data))
                self.cases.setdefault(exact.id, exact)
        if found.expected and all(array is not None for array in found.inputs):
            self._add_expected(case, found.expected)

    def _add_expected(self, case: Case, expected: dict[int, Array]) -> None:
        oracle = Oracle(case.layer, case.inputs())
        verdict = oracle.judge([expected.get(n, right) for n, right in enumerate(oracle.reference)])
        if verdict.status == Status.MISMATCH:
            self.left_out.append(
                f"{case.place}: its expected values, since the spec rules out {verdict.actual} "
                f"at {list(verdict.index or ())}; the case itself is imported"
            )
        else:
            self.expected[case.id] = [expected.get(n, "any") for n in range(len(case.data))]


def import_models(models: Sequence[Model]) -> Imported:
    in_mlir = iter(_read_mlir([model.content for model in models if not model.is_tflite]))
    imported = Imported()
    for model in models:
        finds = tflite_reader.read(model.content) if model.is_tflite else next(in_mlir)
        imported.add_model(model, finds)
    return imported


def _read_mlir(contents: Sequence[bytes]) -> list[Finds]:
    """MLIR aborts on some damaged files, and so it gets a process of its own."""
    if not contents:
        return []
    command = [sys.executable, "-P", "-m", "conformance.importers.mlir_reader"]
    done = subprocess.run(command, input=pickle.dumps(contents), capture_output=True)
    if not done.returncode:
        return list(pickle.loads(done.stdout))
    if len(contents) > 1:
        return [finds for content in contents for finds in _read_mlir([content])]
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return [[Unreadable(f"MLIR cannot read it: {last_words or 'the parser crashed'}")]]
