"""StableHLO's constraints on reduce_window, C1 to C16, and I1: tensors are ranked."""

from collections.abc import Iterator, Sequence

from conformance.spec.operand import promotable
from conformance.spec.signature import Signature
from conformance.spec.window import VECTORS
from conformance.spec.written_op import WrittenOp

CONSTRAINTS = (*(f"C{number}" for number in range(1, 17)), "I1")
# For each vector, the constraint on its length and that on its values.
_OF_A_VECTOR = {
    "window_dimensions": ("C4", "C5"),
    "window_strides": ("C6", "C7"),
    "base_dilations": ("C8", "C9"),
    "window_dilations": ("C10", "C11"),
}
ATTRIBUTE_AT_FAULT = {name: key for key in VECTORS for name in _OF_A_VECTOR[key]}
ATTRIBUTE_AT_FAULT["C12"] = "padding"
Violations = Iterator[tuple[str, str]]


def violations(op: WrittenOp) -> dict[str, str]:
    """Each constraint that the op breaks, with the cause."""
    found = dict(_attributes(op))
    if op.written or op.accumulators != op.twin.accumulators:  # or else its types are the twin's
        found.update(_results(op, check_shape=not found))
        found.update(_operands(op.signature))
        found.update(_body(op))
    return {name: found[name] for name in CONSTRAINTS if name in found}


def _attributes(op: WrittenOp) -> Violations:
    rank, padding = op.twin.window.rank, op.attributes.padding
    if "window_dimensions" in op.form.omitted:
        yield "C4", "window_dimensions is absent"
    for key, (on_length, on_values) in _OF_A_VECTOR.items():
        vector = getattr(op.attributes, key)
        if len(vector) != rank:
            yield on_length, f"{key} has length {len(vector)} for rank {rank}"
        if min(vector, default=1) <= 0:
            yield on_values, f"{key} must be positive, not {list(vector)}"
    all_pairs = all(isinstance(pair, tuple) and len(pair) == 2 for pair in padding)
    if len(padding) != rank or not all_pairs:
        yield "C12", f"padding needs a [low, high] pair for each axis, as in {[[0, 1]] * rank}"


def _compatible(shapes: Sequence[Sequence[int | None] | None]) -> bool:
    """Whether the dynamic sizes could be filled in so that all the shapes are equal."""
    ranked = [shape for shape in shapes if shape is not None]
    if len({len(shape) for shape in ranked}) > 1:
        return False
    return all(len(set(sizes) - {None}) <= 1 for sizes in zip(*ranked, strict=True))


def _operands(types: Signature) -> Violations:
    inputs, inits, results = types.inputs, types.inits, types.results
    if not 0 < len(inputs) == len(inits) == len(results):
        yield "C1", f"{len(inputs)} inputs, {len(inits)} inits and {len(results)} results"
    if any(t.shape is None or t.form != "tensor" for t in (*inputs, *inits, *results)):
        yield "I1", "operands and results must be ranked tensors"
    if not _compatible([t.shape for t in inputs]):
        yield "C2", "the inputs differ in shape"
    if any(a.dtype != b.dtype for a, b in zip(inputs, inits, strict=False)):
        yield "C3", "an init's element type is not its input's"


def _body(op: WrittenOp) -> Violations:
    types = op.signature
    arguments, returned = types.body_arguments, types.body_results
    if len(returned) != len(types.inputs) or arguments != returned * 2:
        yield "C13", "the body must take its result types twice over and give one for each input"
    for value, operand, init in zip(returned, types.inputs, types.inits, strict=False):
        # A body may work on slices of the window; the init then has the slice's shape.
        window: Iterator[int | None] = iter(op.attributes.window_dimensions)
        is_slice = all(size in window for size in value.shape or ())
        if value.form != "tensor":
            yield "C13", f"the body gives {value}, which is not a tensor"
        elif not promotable(operand.dtype, value.dtype):
            yield "C13", f"{operand.dtype.name} cannot be promoted to {value.dtype.name}"
        elif not is_slice or value.shape != init.shape:
            yield "C13", f"the body's {value} must be a slice of the window, shaped as its init"


def _results(op: WrittenOp, check_shape: bool) -> Violations:
    types, shape = op.signature, op.twin.window.output_shape
    results = types.results
    if not _compatible([t.shape for t in results]):
        yield "C14", "the results differ in shape"
    if check_shape and results and not _compatible([results[0].shape, shape]):
        yield "C15", f"the result's shape must be {list(shape)}"
    if any(a.dtype != b.dtype for a, b in zip(results, types.body_results, strict=False)):
        yield "C16", "a result's element type is not the body's"
