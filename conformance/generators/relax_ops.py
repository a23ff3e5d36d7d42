"""The ops around a window, as Python statements that emit Relax."""

from collections.abc import Sequence

from conformance.generators.python_text import python_array, python_number
from conformance.spec.before import Stage
from conformance.spec.dtypes import Array, DType
from conformance.spec.layer import Layer
from conformance.spec.steps import Broadcast, Convert, Pad, Reshape, Reverse, Slice, Transpose

Value = tuple[str, DType]  # an expression
NO_SCATTER = "Relax has no select_and_scatter"


def constant(array: Array) -> str:
    return f"relax.const({python_array(array)}, {array.dtype.name!r})"


class RelaxOps:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.route: list[str] = []
        self.lowerings: set[str] = set()  # the functions of relax_lowering that the lines call

    def _bind(self, expression: str, dtype: DType) -> Value:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name, dtype

    def _emit(self, op: str, value: Value, *arguments: object, dtype: DType | None = None) -> Value:
        listed = ", ".join([value[0], *map(str, arguments)])
        return self._bind(f"builder.emit(relax.op.{op}({listed}))", dtype or value[1])

    def lower(self, function: str, layer: Layer, *arguments: str) -> str:
        """The call of one of our lowerings, on the layer's window."""
        self.lowerings.add(function)
        return f"{function}(builder, {', '.join(arguments)}, **{layer.attributes._asdict()})"

    def scalar(self, number: int, dtype: DType) -> Value:
        return self.convert((f'relax.const({number}, "int64")', dtype), dtype)

    def convert(self, value: Value, dtype: DType) -> Value:
        return self._emit("astype", value, repr(dtype.name), dtype=dtype)

    def elementwise(self, op: str, left: Value, right: Value) -> Value:
        is_integer_divide = op == "divide" and not left[1].inexact
        return self._emit("floor_divide" if is_integer_divide else op, left, right[0])

    def step(self, stage: Stage, value: Value) -> Value:
        step, axes = stage.step, list(range(len(stage.shape)))
        self.route.append(step.key)
        match step:
            case Pad():
                return self._pad(step, value)
            case Slice(start, limit, strides):
                vectors = map(list, (axes, start, limit, strides))
                return self._emit("strided_slice", value, *vectors) if axes else value
            case Transpose(permutation):
                return self._emit("permute_dims", value, list(permutation))
            case Reverse(reversed_axes):
                for at in reversed_axes:
                    value = self._emit("flip", value, at)
                return value
            case Reshape(shape):
                return self._emit("reshape", value, f"relax.ShapeExpr({shape})")
            case Broadcast(shape):
                aligned = f"relax.ShapeExpr({step.aligned(stage.shape)})"
                return self._emit("broadcast_to", self._emit("reshape", value, aligned), shape)
        assert isinstance(step, Convert)
        return self.convert(value, step.target)

    def _pad(self, step: Pad, value: Value) -> Value:
        """Relax's pad takes neither an interior nor a negative edge."""
        name, dtype = value
        fill = step.fill(dtype)
        if any(step.interior):
            self.lowerings.add("dilate")
            steps = [gap + 1 for gap in step.interior]
            value = self._bind(f"builder.emit_te(dilate, {name}, {constant(fill)}, {steps})", dtype)
        widths = [max(0, edge) for edges in step.edges for edge in edges]
        if any(widths):
            number = python_number(fill.item() if dtype.inexact else int(fill))
            value = self._emit("nn.pad", value, widths, '"constant"', number)
        if any(min(edges) < 0 for edges in step.edges):
            self.lowerings.add("crop")
            value = self._bind(f"builder.emit_te(crop, {value[0]}, {step.edges})", dtype)
        return value

    def window(self, layer: Layer, data: Value) -> Value:
        (operand,) = layer.operands
        init = constant(operand.init_array), operand.dtype
        if operand.accumulator != operand.dtype:
            data, init = (self.convert(value, operand.accumulator) for value in (data, init))
        reducer = repr(operand.reducer.name)
        call = self.lower("reduce_window", layer, data[0], init[0], reducer)
        return self._bind(call, operand.accumulator)

    def counts(self, layer: Layer, data: Value) -> Value:
        assert layer.mean
        _, counting = layer.summing_layers
        dtype, shape = counting.input_types[0]
        sizes = list(map(str, shape))
        for at in layer.dynamic:
            if layer.mean.depends_on_size(layer.window.axes[at]):
                sizes[at] = f"{data[0]}.ty.shape[{at}]"
        ones = self._emit("ones", (f"[{', '.join(sizes)}]", dtype), repr(dtype.name))
        return self.window(counting, ones)

    def follow(
        self, layer: Layer, inputs: Sequence[Value], tangents: Sequence[Value]
    ) -> list[Value]:
        inits = [constant(operand.init_array) for operand in layer.operands]
        inits += [self.scalar(0, dtype)[0] for _, dtype in tangents]
        data = ", ".join(name for name, _ in (*inputs, *tangents))
        comparison = repr(layer.operands[0].reducer.as_joint.compare)
        call = self.lower("select_window", layer, f"[{data}]", f"[{', '.join(inits)}]", comparison)
        picked, _ = self._bind(call, inputs[0][1])
        return [(f"{picked}[{len(inputs) + n}]", dtype) for n, (_, dtype) in enumerate(tangents)]

    def select_and_scatter(self, layer: Layer, data: Value, cotangent: Value) -> Value:
        raise NotImplementedError(NO_SCATTER)
