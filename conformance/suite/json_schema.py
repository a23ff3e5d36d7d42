"""A JSON Schema for case files, with which an editor completes keys and marks mistakes.

The loader has the last word: it also checks shapes, values and constraints.
"""

import re
from collections.abc import Iterable

from conformance.spec import dtypes, reducers
from conformance.spec.constraints import CONSTRAINTS
from conformance.spec.form import InitAs
from conformance.spec.padding_as import PaddingAs
from conformance.spec.signature import Signature
from conformance.suite.document import FORMAT_VERSION
from conformance.suite.patterns import PATTERNS
from conformance.suite.short_forms import CHANNELS_FIRST, CHANNELS_LAST, PADDINGS

Schema = dict[str, object]

# YAML reads `1e3` and `inf` as text, and the loader reads all text by its meaning.
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_INTEGER: Schema = {"type": ["integer", "string"], "pattern": r"^\s*[-+\u2212]?\d"}
_VALUES: Schema = {
    "type": ["array", "string", "number", "boolean", "object"],
    "properties": {"fill": _SCALAR, "except": {"type": "object", "additionalProperties": _SCALAR}},
    "required": ["fill"],
    "additionalProperties": False,
}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def _one_or_more(item: Schema) -> Schema:
    return _either(item, _list_of(item))


def _word(words: Iterable[str]) -> Schema:
    """The list is for completion. The pattern admits the same words in any letter case."""

    def in_any_case(word: str) -> str:
        return re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", word.lower())

    listed = list(map(str, words))
    pattern = f"^({'|'.join(map(in_any_case, listed))})$"
    return _either({"enum": listed}, {"type": "string", "pattern": pattern})


def _mapping(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _pool() -> Schema:
    numbers = _one_or_more(_INTEGER)
    keys = {
        "layout": _word(CHANNELS_LAST + CHANNELS_FIRST),
        "window": _either(numbers, _word(["global"])),
        "stride": numbers,
        "padding": _either(_word(PADDINGS), _one_or_more(numbers)),
        "dilation": numbers,
        "ceil_mode": _SCALAR,
    }
    return _mapping(keys) | {"required": ["layout", "window"]}


def _step() -> Schema:
    integers = _list_of(_INTEGER)
    vectors = dict.fromkeys(("start", "limit", "strides"), integers)
    pad = {"padding": _list_of(integers), "interior": integers, "value": _SCALAR}
    keys = {
        "pad": _either(_mapping(pad), _list_of(integers)),
        "slice": _either(_mapping(vectors), _list_of(integers)),
        "transpose": integers,
        "reverse": _one_or_more(_INTEGER),
        "reshape": integers,
        "broadcast": _either(integers, _mapping({"shape": integers, "dimensions": integers})),
        "convert": _word(dtypes.SPELLINGS),
    }
    return _mapping(keys) | {"minProperties": 1, "maxProperties": 1}


def _keys() -> dict[str, Schema]:
    integers, dtype = _list_of(_INTEGER), _one_or_more(_word(dtypes.SPELLINGS))
    reducer = _word([*reducers.SPELLINGS, *reducers.MEAN_SPELLINGS])
    described: dict[str, tuple[str, Schema]] = {
        "name": ("Any text, unique within a run.", _SCALAR),
        "tags": ("Words by which --tag selects the case.", _one_or_more(_SCALAR)),
        "dtype": ("The input's element type; a list for several operands. Default: f32.", dtype),
        "accumulator": ("A wider type for the body and the result.", dtype),
        "shape": ("The input's shape. Default: that of `data`.", integers),
        "data": (
            "A pattern, nested values, a .npy file, or {fill: VALUE, except: {POSITION: VALUE}}.",
            _either(_word(PATTERNS), _VALUES),
        ),
        "seed": ("Varies a pattern.", _INTEGER),
        "reducer": ("How a window is reduced.", _one_or_more(reducer)),
        "init": ("Default: the reducer's identity.", _one_or_more(_SCALAR)),
        "init_as": ("How the program gets its init.", _word(InitAs)),
        "window_dimensions": ("One number for each axis.", _either(integers, {"const": "absent"})),
        "window_strides": ("One number for each axis.", integers),
        "base_dilations": ("One number for each axis; 2 puts a hole between elements.", integers),
        "window_dilations": ("One number for each axis.", integers),
        "padding": (
            "[low, high] for each axis, where a negative number crops; or SAME, or VALID.",
            _either(_word(["SAME", "VALID"]), _list_of(_one_or_more(_INTEGER))),
        ),
        "pool": ("A pool, in place of the five attributes.", _pool()),
        "scan": (
            "A cumulative op, in place of the five attributes.",
            _mapping({"axis": _INTEGER, "reverse": _SCALAR, "exclusive": _SCALAR}),
        ),
        "count_include_pad": ("Whether a mean counts padding.", _SCALAR),
        "overhang": ("For each axis, the high padding that a mean never counts.", integers),
        "padding_as": ("How an ONNX model states the padding.", _word(PaddingAs)),
        "quantization": (
            "What the stored integers of the input and the result stand for.",
            _mapping({"scale": _SCALAR, "zero_point": _INTEGER}) | {"required": ["scale"]},
        ),
        "before": ("Steps between the input and the window.", _one_or_more(_step())),
        "derivative": (
            "Computed in place of the layer's value.",
            _word(["vjp", "grad", "jvp", "none"]),
        ),
        "tangent": ("For a jvp; as `data`.", _either(_word(PATTERNS), _VALUES)),
        "cotangent": ("For a vjp; as `data`.", _either(_word(PATTERNS), _VALUES)),
        "dynamic": ("The axes whose sizes the compiler is not told.", _one_or_more(_INTEGER)),
        "sharded": (
            "An axis of the input that is split over devices.",
            _mapping({"axis": _INTEGER, "devices": _INTEGER}) | {"required": ["axis", "devices"]},
        ),
        "signature": (
            "Types written out, for verifiers.",
            _mapping(dict.fromkeys(Signature._fields, _list_of(_SCALAR))),
        ),
        "expected": ("Values that the spec must allow.", _VALUES),
        "invalid": ("The constraint that the case breaks.", _word(CONSTRAINTS)),
    }
    return {key: {"description": text, **schema} for key, (text, schema) in described.items()}


def case_file_schema() -> Schema:
    keys = _keys()
    references: dict[str, Schema] = {key: {"$ref": f"#/definitions/{key}"} for key in keys}
    shared = {key: reference for key, reference in references.items() if key != "name"}
    variants: Schema = {"type": "object", "additionalProperties": {"$ref": "#/definitions/shared"}}
    matrix: Schema = {
        "description": "A case for each combination of these values, or of these named variants.",
        "type": "object",
        "properties": {key: _either(_list_of(shared[key]), variants) for key in shared},
        "additionalProperties": variants,
    }
    case = _mapping({**references, "matrix": matrix}) | {"required": ["name"]}
    top_level: dict[str, Schema] = {
        "version": {"enum": [FORMAT_VERSION, str(FORMAT_VERSION)]},
        "defaults": {"$ref": "#/definitions/shared"},
        "cases": _list_of(case) | {"minItems": 1},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "reduce_window cases",
        **_mapping(top_level),
        "required": ["cases"],
        "definitions": {**keys, "shared": _mapping(shared)},
    }
