# NaN, infinities, both zeros, subnormals and cancellation, at each place in a window.
defaults: {tags: values}
cases:
  - name: special
    matrix:
      dtype: [f16, bf16, f32, f64]
      reducer: [add, mul, min, max, logaddexp]
      form:
        plain: {shape: [37], window_dimensions: [3]}
        padded: {shape: [7, 9], window_dimensions: [2, 2], padding: [[1, 0], [0, 2]]}
      data: [with_nan, with_inf, minus_inf, plus_inf, signed_zeros, subnormals, cancelling]

  - name: nan_position
    window_dimensions: [3]
    matrix:
      reducer: [min, max, add]
      data: [[nan, 5, 1], [5, nan, 1], [5, 1, nan]]

  - name: only_infinities
    window_dimensions: [2]
    matrix:
      reducer: [min, max, add, mul]
      data: [[-inf, -inf], [inf, inf], [inf, -inf], [inf, 0]]

  - name: zero_order
    window_dimensions: [2]
    matrix:
      reducer: [min, max, add, mul]
      data: [[0, -0.0], [-0.0, 0], [-0.0, -0.0]]

  # Differences of prefix sums, and running sums, carry an early value into later windows.
  - name: no_carry_over
    reducer: add
    window_dimensions: [2]
    matrix:
      dtype: [f32, f64]
      data: [[1e30, 1, 2, 3, 4], [inf, 1, 2, 3, 4], [nan, 1, 2, 3, 4]]

  # These neighbours are equal once they pass through a floating-point type.
  - name: integer_precision
    window_dimensions: [2]
    matrix:
      values:
        i32: {dtype: i32, data: [16777217, 16777216, 0, -16777219, 1]}
        i64: {dtype: i64, data: [9007199254740993, 9007199254740992, 0, -9007199254740995, 1]}
        u64: {dtype: u64, data: [18446744073709551615, 0, 9223372036854775809, 2, 1]}
      reducer: [add, min, max]

  # A plain log(exp(a) + exp(b)) overflows or underflows here.
  - name: logaddexp_range
    reducer: logaddexp
    window_dimensions: [2]
    data: [1000, 1000.5, -1000, -1001, 0, -40]
    matrix: {dtype: [f32, f64]}
