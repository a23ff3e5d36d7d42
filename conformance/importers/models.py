"""From models to cases."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from importlib.util import find_spec
from numbers import Integral

from conformance.errors import InputError
from conformance.importers import isolated, magic, tflite_reader
from conformance.importers.fitting import fitted_case
from conformance.importers.found import Found, Unreadable
from conformance.importers.names import layer_name
from conformance.importers.sizes import Reading, Sizes
from conformance.spec.dtypes import Array
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.patterns import needs_exact_data

KNOWN_FORMATS = (
    "the known formats are TFLite models, ONNX models, serialized jax.export files, "
    "and StableHLO or MHLO as text or bytecode"
)
_LARGEST_SIZE = 2**31 - 1  # TFLite and jax.export hold sizes in 32 bits


class Format(StrEnum):
    TFLITE = "tflite"
    ONNX = "onnx"
    MLIR = "mlir"
    JAX = "jax"  # a jax.export file, or a traced function


@dataclass(frozen=True)
class Model:
    source: str  # where it came from
    stem: str  # the start of its cases' names
    content: bytes = field(repr=False)
    is_traced: bool = False  # whether the content was lowered from a JAX function

    @property
    def format(self) -> Format:
        """By the content, whatever the file is called. InputError if it is none that we know."""
        if magic.is_tflite(self.content):
            return Format.TFLITE
        if self.is_traced or magic.is_jax_export(self.content):
            return Format.JAX
        if magic.is_onnx(self.content):
            return Format.ONNX
        if magic.is_mlir(self.content):
            return Format.MLIR
        raise InputError(f"{self.source}: unknown format; {KNOWN_FORMATS}")


@dataclass(frozen=True)
class ModelLayer:
    name: str  # a layer's is unique within its model
    model: Model
    case: Case | None  # equal layers share one
    obstacle: str = ""  # why it has no case
    op: str = ""  # in a TFLite model, its opcode


@dataclass
class Imported:
    cases: dict[object, Case] = field(default_factory=dict)  # by `_key`
    layers: list[ModelLayer] = field(default_factory=list)  # all of them, in their models' order
    expected: dict[str, list[Array | str]] = field(default_factory=dict)
    duplicates: int = 0
    notes: list[str] = field(default_factory=list)  # what a case changes, or does not cover
    left_out: list[str] = field(default_factory=list)

    def add_model(self, model: Model, reading: Reading) -> None:
        finds, sizes = reading
        match finds:
            case []:
                self.notes.append(f"{model.source}: it holds no pooling layer")
                return
            case [Unreadable(cause, line)]:
                place = f"{model.source}:{line}" if line else model.source
                raise InputError(f"{place}: {cause}")
        if sizes.bound:
            failure = f", but its shapes do not work out: {sizes.failure}" if sizes.failure else ""
            self.notes.append(f"{model.source}: its dynamic sizes are bound as {sizes}{failure}")
        stem = model.stem.encode(errors="backslashreplace").decode()  # a case file is UTF-8
        mark, uses = _mark(model, sizes), Counter[str]()
        for found in finds:
            if isinstance(found, Unreadable):
                where = f"line {found.line}" if found.line else "a part of the file"
                self._leave_out(where, model, found.cause)
                continue
            name = layer_name(found)
            uses[name] += 1
            if uses[name] > 1:
                name += f"#{uses[name]}"
            place = f"{model.source}, {name}"
            try:
                case = fitted_case(found, sizes, f"{stem}/{name}@{mark}", place)
            except ValueError as error:
                self._leave_out(name, model, str(error))
                continue
            self._add_case(case, found)
            self.layers.append(ModelLayer(name, model, self.cases[_key(case)], op=found.op))

    def _leave_out(self, name: str, model: Model, obstacle: str) -> None:
        self.layers.append(ModelLayer(name, model, None, obstacle))
        self.left_out.append(f"{model.source}, {name}: {obstacle}")

    def _add_case(self, case: Case, found: Found) -> None:
        self.notes += [f"{case.place}: {note}" for note in found.notes]
        if _key(case) in self.cases:
            self.duplicates += 1
        else:
            self.cases[_key(case)] = case
            if needs_exact_data(case.layer):  # or the bound would be too wide to catch much
                exact = replace(case, name=f"{case.name}[exact]", data=("exact",) * len(case.data))
                self.cases.setdefault(_key(exact), exact)
        has_every_argument = len(found.inputs) == len(case.data) and (
            found.cotangent is not None or not case.layer.derivative
        )
        if found.expected and has_every_argument:
            self._add_expected(case, found.expected)

    def _add_expected(self, case: Case, expected: dict[int, Array]) -> None:
        oracle = case.oracle()
        verdict = oracle.judge([expected.get(n, right) for n, right in enumerate(oracle.reference)])
        if verdict.status == Status.MISMATCH:
            self.left_out.append(
                f"{case.place}: its expected values, since the spec rules out {verdict.actual} "
                f"at {list(verdict.index or ())}; the case itself is imported"
            )
        else:
            self.expected[case.id] = [expected.get(n, "any") for n in range(len(case.data))]


def _key(case: Case) -> object:
    """The identity leaves out how the padding is stated, and a fault can depend on that."""
    return case.id, case.op.form.padding_as


def _mark(model: Model, sizes: Sizes) -> str:
    """Tells apart the cases of models of one name, even if each is imported on its own."""
    digest = hashlib.sha256(ascii([model.source, sizes.bound]).encode())
    digest.update(model.content)
    return digest.hexdigest()[:5]


def import_models(models: Sequence[Model], dims: Mapping[str, int] = {}) -> Imported:
    given = {str(key): _size(key, size) for key, size in dims.items()}
    readings = _read(models, given)
    imported = Imported()
    for model, reading in zip(models, readings, strict=True):
        imported.add_model(model, reading)
    keys = sorted({key for reading in readings for key in reading.sizes.keys})
    for key in given:
        if key not in keys:
            known = f"choose from {', '.join(keys)}" if keys else "all sizes are static"
            raise InputError(f"--dim: no model has a dynamic size {key!r}; {known}")
    return imported


def _size(key: str, size: object) -> int:
    if not isinstance(size, Integral) or not 1 <= int(size) <= _LARGEST_SIZE:
        cause = f"must be a whole number from 1 to {_LARGEST_SIZE:,}, not {size!r}"
        raise InputError(f"--dim: the size of {key!r} {cause}")
    return int(size)


def _read(models: Sequence[Model], given: dict[str, int]) -> list[Reading]:
    formats = [model.format for model in models]
    if Format.ONNX in formats and not find_spec("onnx"):
        source = models[formats.index(Format.ONNX)].source
        remedy = "pip install 'reduce-window-conformance[onnx]'"
        raise InputError(f"{source}: reading an ONNX model needs the onnx package; {remedy}")
    readings = {
        n: tflite_reader.read(model.content, Sizes(given))
        for n, model in enumerate(models)
        if formats[n] == Format.TFLITE
    }
    for parser, its_formats in (("ONNX", [Format.ONNX]), ("MLIR", [Format.MLIR, Format.JAX])):
        chosen = [n for n in range(len(models)) if formats[n] in its_formats]
        calls = [(models[n].content, Sizes(given)) for n in chosen]
        results = isolated.call_each(f"conformance.importers.{parser.lower()}_reader:read", calls)
        for n, result in zip(chosen, results, strict=True):
            if isinstance(result, ChildProcessError):
                result = Reading([Unreadable(f"{parser} cannot read it: {result}")], Sizes(given))
            readings[n] = result
    return [readings[n] for n in range(len(models))]
