"""A script's assertions on its results.

- They hold for every result that the judge calls `pass` or `divergent`.
- They fail for the wrong element that the row names.
- In a small result, they fail for any other wrong element too. Where an element's
  legal values are no single interval, that holds exactly for a few elements; the rest are held to
  the least and the greatest of theirs.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from conformance.backends.scripting import result_names
from conformance.generators.python_data import ArrayWriter, python_index
from conformance.generators.python_layout import WIDTH
from conformance.generators.python_text import python_dtype, python_number
from conformance.records.row import Row
from conformance.spec.differences import Kind
from conformance.spec.dtypes import parse_value
from conformance.suite.case import Case
from conformance.triage.legal_values import Column, Legal, Values

_MOST_ELEMENTS = 256  # that are all checked
_MOST_PLACES = 1 << 14  # in all their windows
_MOST_SINGLED_OUT = 4  # elements that get an assertion of their own
_MOST_CHOICES = 6  # that an assertion lists
_MOST_TIED_LISTED = 16


class Checks:
    def __init__(self, case: Case, row: Row, tolerated: Collection[Kind]) -> None:
        self._layer, self._row, self._tolerated = case.layer, row, tolerated
        self._oracle = case.oracle(row.as_int8)
        self._names, self._shape = result_names(case.layer), case.layer.result_shape
        self._size = math.prod(self._shape)
        self._legal_by_element: dict[int, list[Legal]] = {}
        # Where no element is wrong, as after a crash, the first stands for all.
        self._element = int(np.ravel_multi_index(row.index, self._shape)) if row.index else 0

    def lines(self, arrays: ArrayWriter, thorough: bool) -> list[str]:
        """Unless `thorough`, they look at one element only."""
        lines: list[str] = []
        typed = set()  # the results whose shape and type an assertion has looked at
        if thorough:
            for column, sets in self._by_column.items():
                lines += self._on_every_element(column, sets, arrays)
                if _is_compared_strictly(column, sets):
                    typed.add(column.operand)
        for element, legal in self._singled_out(thorough):
            lines += self._on_one_element(element, legal)
        untyped = [n for n in range(len(self._names)) if n not in typed]
        odd = [*self._on_a_gap(), *self._on_the_ties(arrays)]
        return [*map(self._on_the_type, untyped), *lines, *odd]

    def _singled_out(self, thorough: bool) -> list[tuple[int, Legal]]:
        """Those of which the checks of every element do not say all; the row's own comes first."""
        if not self._size:
            return []
        if not (thorough and self._by_column):
            groups = self._legal(self._element)
            blamed = (x for x in groups if self._row.operand in (c.operand for c in x.columns))
            return [(self._element, legal) for legal in (groups if thorough else blamed)]
        if self._row.index is None:  # no value was wrong, so the finer points would only distract
            return []
        settled = {column: _settled(sets) for column, sets in self._by_column.items()}
        unsettled = [
            (element, legal)
            for element in range(self._size)
            for legal in self._legal(element)
            if legal.answers[1:] or not all(settled[column][element] for column in legal.columns)
        ]
        unsettled.sort(key=lambda pair: pair[0] != self._element)
        of_the_rows_element = sum(element == self._element for element, _ in unsettled)
        return unsettled[: max(of_the_rows_element, _MOST_SINGLED_OUT)]

    def _legal(self, element: int) -> list[Legal]:
        """For each group of results that are computed together."""
        if element not in self._legal_by_element:
            groups = self._legal_by_element.setdefault(element, [])
            for operand in range(len(self._names)):
                if not groups or groups[-1].columns[-1].operand < operand:
                    groups.append(Legal.at(self._oracle, operand, element, self._tolerated))
        return self._legal_by_element[element]

    @cached_property
    def _by_column(self) -> dict[Column, list[Values]]:
        columns: dict[Column, list[Values]] = {}
        if 1 < self._size <= _MOST_ELEMENTS and self._size * self._layer.window.size < _MOST_PLACES:
            for element in range(self._size):
                for legal in self._legal(element):
                    for column, values in zip(legal.columns, legal.by_column(), strict=True):
                        columns.setdefault(column, []).append(values)
        return columns

    def _on_the_type(self, operand: int) -> str:
        y, dtype = self._names[operand], python_dtype(self._oracle.reference[operand])
        test = f"{y}.shape == {self._shape} and {y}.dtype == {dtype}"
        return _assertion(test, f"({y}.shape, {y}.dtype)")

    def _on_every_element(
        self, column: Column, sets: list[Values], arrays: ArrayWriter
    ) -> Iterator[str]:
        name = self._names[column.operand]
        y = f"{name}.{column.component}" if column.component else name
        real = column.dtype.limits.dtype if column.component else column.dtype.numpy

        lows = [values.intervals[0][0] if values.intervals else np.nan for values in sets]
        highs = [values.intervals[-1][1] if values.intervals else np.nan for values in sets]

        def assign(variable: str, ends: list[float]) -> list[str]:
            array = np.array(ends, real).reshape(self._shape)
            return arrays.assign(variable, array, file_prefix=f"{y.replace('.', '_')}_")

        if _is_compared_strictly(column, sets):
            yield from assign("expected", lows)
            yield f"np.testing.assert_array_equal({y}, expected, strict=True)"
        else:
            yield from (*assign("low", lows), *assign("high", highs))
            test = f"(low <= {y}) & ({y} <= high)"
            if not _knows_the_nans(sets):
                test += f" | np.isnan({y})"
            elif any(values.nan for values in sets):
                test += f" | np.isnan(low) & np.isnan({y})"
            yield _assertion(f"np.all({test})", y)
        if signs := _signs_of_zeros(sets):
            negative, bits = [sign < 0 for sign in signs], f"np.signbit({y}[{y} == 0])"
            test = f"{bits}.tolist() == {negative}"
            if len(set(negative)) == 1:
                test = f"{bits}.all()" if negative[0] else f"not {bits}.any()"
            yield _assertion(test, f'f"a zero has the wrong sign: {{{y}}}"')

    def _on_one_element(self, element: int, legal: Legal) -> Iterator[str]:
        index, answers = python_index(element, self._shape), legal.answers
        if len(answers) > _MOST_CHOICES:
            answers = [legal.by_column()]
        elements = [
            f"{self._names[operand]}[{index}]{'.' if component else ''}{component}"
            for operand, _, component in legal.columns
        ]
        wrong = list(map(self._wrong_value, legal.columns))
        first, *others = (
            [values.widened(_MOST_CHOICES, x) for values, x in zip(answer, wrong, strict=True)]
            for answer in answers
        )
        # NumPy would round a Python integer of 64 bits, and has no rule for bfloat16 and a float.
        is_plain = legal.columns[0].dtype.name not in ("int64", "uint64", "bfloat16")
        if len(elements) > 1 or not (is_plain and first[0].is_one_value):
            names = "abcd"[: len(elements)] if elements[1:] else ["got"]
            yield f"{', '.join(names)} = {', '.join(f'{x}.item()' for x in elements)}"
            elements = list(names)
        choices = []
        for answer in (first, *others):
            pairs = zip(elements, answer, strict=True)
            tests = [_test(x, values) for x, values in pairs if not values.is_anything]
            if not tests:
                return
            choices.append(
                " and ".join(f"({x})" if tests[1:] and " or " in x else x for x in tests)
            )
        shown = f"({', '.join(elements)})" if elements[1:] else elements[0]
        yield _assertion(" or ".join(choices), shown)

    def _wrong_value(self, column: Column) -> float:
        """NaN if the row names none in this column."""
        row = self._row
        if row.index is None or row.operand != column.operand or column.dtype.family == "bool":
            return np.nan
        if not column.dtype.inexact:
            return int(row.actual)
        value = np.array(parse_value(row.actual, column.dtype), column.dtype.numpy)
        return float(getattr(value, column.component or "real"))

    def _on_a_gap(self) -> Iterator[str]:
        """Saturating or flushing gives only some values of an interval, and not the wrong one."""
        row, layer = self._row, self._layer
        if row.index is None or layer.operands[row.operand].reducer.name != "add":
            return
        legal = next(x for x in self._legal(self._element) if x.columns[0].operand == row.operand)
        wrong = list(map(self._wrong_value, legal.columns))
        pairs = list(zip(wrong, legal.by_column(), strict=True))
        if all(values.holds(x) and not (x == 0 and values.zero_sign) for x, values in pairs):
            y = f"{self._names[row.operand]}[{python_index(self._element, self._shape)}]"
            number = complex(*wrong) if wrong[1:] else wrong[0]
            yield _assertion(f"{y}.item() != {python_number(number)}", y)

    def _on_the_ties(self, arrays: ArrayWriter) -> Iterator[str]:
        """Each element of a tied gradient may be legal, and yet their sum not."""
        total = self._oracle.total_with(self._element) if self._size else None
        if not total or self._legal(self._element)[0].by_column()[0].nan:
            return
        tied = str(total.elements.tolist())
        if total.elements.size > _MOST_TIED_LISTED:
            yield from arrays.assign("tied", total.elements)
            tied = "tied"
        yield f"total = y.ravel()[{tied}].astype(float).sum()  # these elements are tied"
        yield _assertion(f"{total.low!r} <= total <= {total.high!r}", "total")


def _knows_the_nans(sets: Sequence[Values]) -> bool:
    """Whether each element either must be NaN or must not."""
    return not any(values.nan and values.intervals for values in sets)


def _is_compared_strictly(column: Column, sets: Sequence[Values]) -> bool:
    """NumPy's own assertion takes no NaN of bfloat16, and looks at the type of the whole."""
    is_plain = not column.component and column.dtype.name != "bfloat16"
    return is_plain and all(values.is_one_value for values in sets)


def _signs_of_zeros(sets: Sequence[Values]) -> list[int]:
    """Empty unless it is known which elements are zero, and the sign of each."""
    zeros = [values for values in sets if values.holds(0)]
    are_known = all(values.is_one_value and values.zero_sign for values in zeros)
    return [values.zero_sign for values in zeros] if are_known else []


def _settled(sets: Sequence[Values]) -> list[bool]:
    """For each element, whether the checks of every element say all that there is to say of it."""
    knows_the_nans, knows_the_signs = _knows_the_nans(sets), bool(_signs_of_zeros(sets))
    return [
        len(values.intervals) < 2
        and (knows_the_nans or values.nan)
        and (knows_the_signs or not values.zero_sign)
        for values in sets
    ]


def _test(x: str, values: Values) -> str:
    points = [low for low, high in values.intervals if low == high]
    tests = [
        f"{python_number(low)} <= {x} <= {python_number(high)}"
        for low, high in values.intervals
        if low < high
    ]
    if points:
        numbers = ", ".join(map(python_number, points))
        tests.insert(0, f"{x} in ({numbers})" if points[1:] else f"{x} == {numbers}")
    if values.nan:
        tests.append(f"np.isnan({x})")
    test = " or ".join(tests)
    if not values.zero_sign:
        return test
    if values.is_one_value:
        return f'str({x}) == "{values.zero_sign * 0.0}"'
    return f'({test}) and str({x}) != "{values.zero_sign * -0.0}"'


def _assertion(test: str, message: str) -> str:
    line = f"assert {test}, {message}"
    return line if len(line) <= WIDTH else f"assert ({test}), {message}"
