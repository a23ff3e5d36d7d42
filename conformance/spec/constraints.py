"""StableHLO's constraints on reduce_window, C1 to C16, and I1: tensors are ranked."""

from collections.abc import Iterator, Sequence

from conformance.spec.op import VECTORS, Op, ValueType, promotable

CONSTRAINTS = (*(f"C{number}" for number in range(1, 17)), "I1")
Violations = Iterator[tuple[str, str]]


def violations(op: Op) -> dict[str, str]:
    """Each constraint that the op breaks, with the cause."""
    found = dict(_attributes(op))
    if op.signature.written() or op.accumulators != op.dtypes:
        types = op.types
        found |= dict(_operands(types)) | dict(_body(op, types))
        found |= dict(_results(op, types, check_shape=not found.keys() & CONSTRAINTS[3:12]))
    return {name: found[name] for name in CONSTRAINTS if name in found}


def _attributes(op: Op) -> Violations:
    if "window_dimensions" in op.omitted:
        yield "C4", "window_dimensions is absent"
    for position, key in enumerate(VECTORS):
        vector = getattr(op, key)
        if len(vector) != op.rank:
            yield f"C{4 + 2 * position}", f"{key} has length {len(vector)} for rank {op.rank}"
        if min(vector, default=1) <= 0:
            yield f"C{5 + 2 * position}", f"{key} must be positive, not {list(vector)}"
    pairs = all(isinstance(pair, tuple) and len(pair) == 2 for pair in op.padding)
    if len(op.padding) != op.rank or not pairs:
        yield "C12", f"padding needs a [low, high] pair for each axis, as in {[[0, 1]] * op.rank}"


def _compatible(shapes: Sequence[Sequence[int | None] | None]) -> bool:
    """Whether the dynamic sizes could be filled in so that all the shapes are equal."""
    ranked = [shape for shape in shapes if shape is not None]
    if len({len(shape) for shape in ranked}) > 1:
        return False
    return all(len(set(sizes) - {None}) <= 1 for sizes in zip(*ranked, strict=True))


def _operands(types: dict[str, tuple[ValueType, ...]]) -> Violations:
    inputs, inits, results = types["inputs"], types["inits"], types["results"]
    if not 0 < len(inputs) == len(inits) == len(results):
        yield "C1", f"{len(inputs)} inputs, {len(inits)} inits and {len(results)} results"
    if any(t.shape is None or t.form != "tensor" for t in (*inputs, *inits, *results)):
        yield "I1", "operands and results must be ranked tensors"
    if not _compatible([t.shape for t in inputs]):
        yield "C2", "the inputs differ in shape"
    if any(a.dtype != b.dtype for a, b in zip(inputs, inits, strict=False)):
        yield "C3", "an init's element type is not its input's"


def _body(op: Op, types: dict[str, tuple[ValueType, ...]]) -> Violations:
    arguments, returned = types["body_arguments"], types["body_results"]
    if len(returned) != len(types["inputs"]) or arguments != returned * 2:
        yield "C13", "the body must take its result types twice over and give one for each input"
    for value, operand, init in zip(returned, types["inputs"], types["inits"], strict=False):
        # A body may work on slices of the window; the init then has the slice's shape.
        window: Iterator[int | None] = iter(op.window_dimensions)
        is_slice = all(size in window for size in value.shape or ())
        if value.form != "tensor":
            yield "C13", f"the body gives {value}, which is not a tensor"
        elif not promotable(operand.dtype, value.dtype):
            yield "C13", f"{operand.dtype.name} cannot be promoted to {value.dtype.name}"
        elif not is_slice or value.shape != init.shape:
            yield "C13", f"the body's {value} must be a slice of the window, shaped as its init"


def _results(op: Op, types: dict[str, tuple[ValueType, ...]], check_shape: bool) -> Violations:
    results = types["results"]
    if not _compatible([t.shape for t in results]):
        yield "C14", "the results differ in shape"
    if check_shape and results and not _compatible([results[0].shape, op.output_shape]):
        yield "C15", f"the result's shape must be {list(op.output_shape)}"
    if any(a.dtype != b.dtype for a, b in zip(results, types["body_results"], strict=False)):
        yield "C16", "a result's element type is not the body's"
