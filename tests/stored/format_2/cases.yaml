defaults: {reducer: max, window_dimensions: [2]}
cases:
  - {name: finite, data: [1, 3, 2]}
  - {name: nan, data: [1, nan, 2]}
  - {name: pair, shape: [3], dtype: [f16, i8], reducer: argmax, padding: SAME, data: scattered}
  - {name: zero_stride, shape: [2], window_strides: [0], invalid: C7}
