"""From models to cases."""

import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from conformance.errors import InputError
from conformance.importers import tflite_reader
from conformance.importers.found import Found
from conformance.spec.dtypes import Array
from conformance.spec.judge import Oracle
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.loader import from_fields
from conformance.suite.patterns import needs_exact_data


@dataclass
class Imported:
    cases: dict[str, Case] = field(default_factory=dict)  # by identity
    expected: dict[str, list[Array | str]] = field(default_factory=dict)
    duplicates: int = 0
    left_out: list[str] = field(default_factory=list)


def _is_tflite(content: bytes) -> bool:
    return content[4:8] == b"TFL3"


def _read_mlir(contents: Sequence[bytes]) -> list[list[Found]]:
    if not contents:
        return []
    command = [sys.executable, "-P", "-m", "conformance.importers.mlir_reader"]
    done = subprocess.run(command, input=pickle.dumps(contents), capture_output=True)
    if not done.returncode:
        return list(pickle.loads(done.stdout))
    if len(contents) > 1:  # MLIR aborts on some damaged files
        return [found for content in contents for found in _read_mlir([content])]
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    obstacle = f"MLIR cannot read it: {last_words or 'the parser crashed'}"
    return [[Found("the file", obstacle=obstacle)]]


def import_models(models: Sequence[tuple[str, str, bytes]]) -> Imported:
    """Each model is (where it came from, a stem for its cases' names, its content)."""
    mlir = iter(_read_mlir([content for *_, content in models if not _is_tflite(content)]))
    imported, uses = Imported(), Counter[str]()
    for source, stem, content in models:
        finds = tflite_reader.read(content) if _is_tflite(content) else next(mlir)
        unreadable = [f for f in finds if f.where == "the file" or f.where.startswith("line ")]
        if len(unreadable) == len(finds) == 1:
            line = unreadable[0].where.partition("line ")[2]
            raise InputError(f"{source}{':' * bool(line)}{line}: {unreadable[0].obstacle}")
        if not finds:
            imported.left_out.append(f"{source}: it holds no reduce_window")
        for found in finds:
            place = f"{source}, {found.where}"
            base = stem if len(finds) == 1 else f"{stem}.{found.where.replace(' ', '_')}"
            name = base + f"#{uses[base] + 1}" * bool(uses[base])
            try:
                if found.obstacle:
                    raise InputError(f"{place}: {found.obstacle}")
                case = _case(found, place, name)
            except InputError as error:
                imported.left_out.append(str(error))
                continue
            if imported.cases.setdefault(case.id, case) is case:
                uses[base] += 1
                if needs_exact_data(case.op):  # or the bound would be too wide to catch much
                    data = ("exact",) * len(case.data)
                    exact = replace(case, name=f"{name}[exact]", data=data)
                    imported.cases.setdefault(exact.id, exact)
            else:
                imported.duplicates += 1
            _add_expected(imported, case, found)
    return imported


def _case(found: Found, place: str, name: str) -> Case:
    case = from_fields(Node({**found.fields, "data": "random"}, place), name)
    pairs = zip(found.inputs, case.data, strict=True)
    return replace(
        case, data=tuple(pattern if array is None else array for array, pattern in pairs)
    )


def _add_expected(imported: Imported, case: Case, found: Found) -> None:
    if not found.expected or any(array is None for array in found.inputs):
        return
    oracle = Oracle(case.op, case.inputs())
    verdict = oracle.judge([found.expected.get(n, own) for n, own in enumerate(oracle.reference)])
    if verdict.status == "mismatch":
        imported.left_out.append(
            f"{case.place}: its expected values, since the spec rules out {verdict.actual} "
            f"at {list(verdict.index or ())}; the case itself is imported"
        )
    else:
        imported.expected[case.id] = [found.expected.get(n, "any") for n in range(len(case.data))]
