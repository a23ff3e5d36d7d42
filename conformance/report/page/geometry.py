"""A row's shapes and window as a layer, which is all that a measure reads.

Loading the case would give the same numbers, at ten times the cost.
"""

import json
from functools import lru_cache

from conformance.errors import InputError
from conformance.records.row import Row
from conformance.spec.before import Before
from conformance.spec.dtypes import DTYPES
from conformance.spec.form import Form
from conformance.spec.layer import Layer
from conformance.spec.operand import Operand
from conformance.spec.reducers import REDUCERS
from conformance.spec.window import Attributes, Shape
from conformance.spec.written_op import WrittenOp
from conformance.suite.document import Node
from conformance.suite.step_parser import parse_before


def as_list(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]


def geometry_of(row: Row) -> Layer:
    """The layer sums the row's first operand. An invalid op gives that of its valid twin."""
    attributes = Attributes(
        tuple(row.window_dimensions),
        tuple(row.window_strides),
        tuple(row.base_dilations),
        tuple(row.window_dilations),
        tuple(tuple(pair) if isinstance(pair, list) else pair for pair in row.padding),
    )
    try:
        return _layer(as_list(row.dtype)[0], tuple(row.shape), json.dumps(row.before), attributes)
    except (LookupError, ValueError, InputError) as error:
        raise InputError(f"the stored row of {row.case!r} is damaged: {error}") from None


@lru_cache(maxsize=4096)
def _layer(dtype_name: str, shape: Shape, steps_as_json: str, attributes: Attributes) -> Layer:
    dtype, before = DTYPES[dtype_name], Before(shape)
    if steps := json.loads(steps_as_json):
        before = parse_before(Node(steps, "before"), shape, dtype)
        dtype = before.converts[-1].target if before.converts else dtype
    operands = [Operand.plain(dtype, REDUCERS["add"])]
    layer = WrittenOp.of(before.shapes[-1], operands, attributes, [dtype], Form(), {}).twin
    return layer.with_before(before) if before.steps else layer
