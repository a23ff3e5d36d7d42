"""Is this model safe on these routes?"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from conformance.api import execution
from conformance.api.recording import Progress
from conformance.api.sources import Query
from conformance.backends.catalogue import ROUTES
from conformance.backends.choose import choose
from conformance.errors import InputError
from conformance.importers.models import Format, Model, ModelLayer, import_models
from conformance.records.checked import Check, CheckedLayer
from conformance.records.settings import Settings
from conformance.report.overview import Overview
from conformance.suite.case import Case
from conformance.suite.describe import describe
from conformance.suite.patterns import needs_exact_data

_ROUTES_BY_FORMAT = {
    Format.JAX: ("jax", "tflite-converter", "tflite-int8", "tvm-converter", "iree"),
    Format.MLIR: ("jax", "iree"),
    Format.ONNX: ("onnxruntime", "tvm-onnx"),
    Format.TFLITE: ("tflite-pool", "litert-pool", "tvm-tflite-pool"),
}
# A TFLite model is run as it is, and so its layer goes to the routes that hold the same op.
_ROUTES_BY_OP = {
    "REDUCE_WINDOW": ("tflite", "litert", "tvm-tflite"),
    "STABLEHLO_REDUCE_WINDOW": ("tflite-stablehlo", "litert-stablehlo", "tvm-tflite-stablehlo"),
}
_ORDINARY = ("random", "negative")
_FOR_FLOATS = ("with_nan", "with_inf", "minus_inf", "signed_zeros")
_FOR_INTEGERS = ("scattered", "extremes")


def check_models(
    models: Sequence[Model],
    dims: Mapping[str, int],
    settings: Settings,
    out: str | Path | None,
    progress: Progress,
) -> Overview:
    imported = import_models(models, dims)
    if not imported.cases:
        raise InputError("\n".join(["nothing to check:", *imported.left_out, *imported.notes]))
    named = [backend.target for backend in choose(settings.backends)] if settings.backends else []

    alike: dict[object, list[ModelLayer]] = defaultdict(list)
    for layer in imported.layers:
        if layer.case:
            alike[layer.case.name, tuple(named or _fitting_routes(layer))].append(layer)
        else:
            alike[layer.model.source, layer.name].append(layer)

    layers = []
    cases: dict[str, Case] = {}
    for first, *others in alike.values():
        names = [_name(layer, len(models)) for layer in (first, *others)]
        if first.case is None:
            layers.append(CheckedLayer(names=names, obstacle=first.obstacle))
            continue
        its_cases = {case.name: case for case in _with_each_data_set(first.case)}
        cases |= its_cases
        layers.append(
            CheckedLayer(
                names=names,
                description=describe(first.case.layer),
                cases=list(its_cases),
                targets=named or _fitting_routes(first),
            )
        )

    picked = list(dict.fromkeys(target for layer in layers for target in layer.targets))
    settings = replace(settings, backends=settings.backends or picked, cautions=True)
    check = Check(layers=layers, notes=imported.notes, routes_were_named=bool(named))
    return execution.start(settings, Query(list(cases.values())), out, progress, check=check)


def _name(layer: ModelLayer, models: int) -> str:
    return f"{layer.model.source}: {layer.name}" if models > 1 else layer.name


def _fitting_routes(layer: ModelLayer) -> list[str]:
    """Such a model is made for the first. The others count if they are installed."""
    first, *others = _ROUTES_BY_OP.get(layer.op, _ROUTES_BY_FORMAT[layer.model.format])
    return [first, *filter(_is_installed, others)]


def _is_installed(route: str) -> bool:
    installation = ROUTES[route].installation
    assert installation
    try:
        version(installation.distribution)
    except PackageNotFoundError:
        return False
    return True


def _with_each_data_set(case: Case) -> Iterator[Case]:
    """Ordinary data comes first."""
    layer = case.layer
    patterns = [*_ORDINARY, *(_FOR_FLOATS if layer.operands[0].dtype.inexact else _FOR_INTEGERS)]
    if needs_exact_data(layer):
        patterns.append("exact")
    for pattern in patterns:
        data = [pattern] * len(case.data)
        if layer.joint:
            data[1] = "index"
        yield replace(case, name=f"{case.name}[{pattern}]", data=tuple(data))
    if not all(isinstance(source, str) for source in case.data):  # the model's own constants
        yield case
