# Cumulative ops, as JAX lowers them, and forms that are nearly one.
defaults: {tags: scans}
cases:
  - name: scan
    matrix:
      form:
        prefix: {shape: [9], window_dimensions: [9], padding: [[8, 0]]}
        suffix: {shape: [9], window_dimensions: [9], padding: [[0, 8]]}
        rows: {shape: [3, 17], window_dimensions: [1, 17], padding: [[0, 0], [16, 0]]}
        columns_suffix: {shape: [6, 5], window_dimensions: [6, 1], padding: [[0, 5], [0, 0]]}
        middle: {shape: [2, 5, 3], window_dimensions: [1, 5, 1], padding: [[0, 0], [4, 0], [0, 0]]}
      kind:
        add: {reducer: add}
        add_i32: {dtype: i32, reducer: add}
        add_u8: {dtype: u8, reducer: add}
        mul: {dtype: f64, reducer: mul}
        max: {reducer: max}
        min_i64: {dtype: i64, reducer: min}
        logaddexp: {reducer: logaddexp}
      data: [scattered, negative, random, with_nan]

  - name: scan_axis
    matrix:
      form:
        first: {shape: [5, 3, 2], window_dimensions: [5, 1, 1], padding: [[4, 0], [0, 0], [0, 0]]}
        first_suffix: {shape: [5, 3, 2], window_dimensions: [5, 1, 1], padding: [[0, 4], [0, 0], [0, 0]]}
        middle_suffix: {shape: [2, 5, 3], window_dimensions: [1, 5, 1], padding: [[0, 0], [0, 4], [0, 0]]}
        last: {shape: [2, 3, 5], window_dimensions: [1, 1, 5], padding: [[0, 0], [0, 0], [4, 0]]}
        last_suffix: {shape: [2, 3, 5], window_dimensions: [1, 1, 5], padding: [[0, 0], [0, 0], [0, 4]]}
        rows_suffix: {shape: [3, 6], window_dimensions: [1, 6], padding: [[0, 0], [0, 5]]}
        columns: {shape: [6, 3], window_dimensions: [6, 1], padding: [[5, 0], [0, 0]]}
        height: {shape: [2, 5, 3, 2], window_dimensions: [1, 5, 1, 1], padding: [[0, 0], [4, 0], [0, 0], [0, 0]]}
        channels_suffix: {shape: [2, 2, 3, 5], window_dimensions: [1, 1, 1, 5], padding: [[0, 0], [0, 0], [0, 0], [0, 4]]}
      reducer: [add, max, min]
      data: [scattered, negative]

  - name: typed_scan
    shape: [2, 19]
    window_dimensions: [1, 19]
    padding: [[0, 0], [18, 0]]
    matrix:
      dtype: [f16, bf16, f64, i8, i16, i64]
      reducer: [add, mul, max]
      data: [scattered, random, units, exact]

  # Compilers split long scans into blocks; these lengths lie on both sides of a block.
  - name: long_scan
    matrix:
      form:
        "33": {shape: [33], window_dimensions: [33], padding: [[32, 0]]}
        "129": {shape: [2, 129], window_dimensions: [1, 129], padding: [[0, 0], [128, 0]]}
        256_suffix: {shape: [256], window_dimensions: [256], padding: [[0, 255]]}
        "1025": {shape: [1025], window_dimensions: [1025], padding: [[1024, 0]]}
      kind:
        add: {reducer: add}
        max: {dtype: i32, reducer: max}
        add_init: {dtype: i32, reducer: add, init: 100003}
      data: [scattered, random, exact]

  - name: near_scan
    matrix:
      step:
        exclusive: {shape: [8], window_dimensions: [8], padding: [[8, -1]]}
        one_more: {shape: [8], window_dimensions: [8], padding: [[8, 0]]}
        one_fewer: {shape: [8], window_dimensions: [8], padding: [[6, 0]]}
        short_window: {shape: [8], window_dimensions: [7], padding: [[6, 0]]}
        long_window: {shape: [8], window_dimensions: [9], padding: [[8, 0]]}
        both_sides: {shape: [8], window_dimensions: [8], padding: [[7, 7]]}
        split_padding: {shape: [8], window_dimensions: [8], padding: [[6, 1]]}
        strided: {shape: [8], window_dimensions: [8], padding: [[7, 0]], window_strides: [2]}
        window_dilated: {shape: [8], window_dimensions: [8], padding: [[14, 0]], window_dilations: [2]}
        base_dilated: {shape: [8], window_dimensions: [8], padding: [[7, 0]], base_dilations: [2]}
        other_init: {shape: [8], window_dimensions: [8], padding: [[7, 0]], init: 2000}
        two_axes: {shape: [4, 5], window_dimensions: [4, 5], padding: [[3, 0], [4, 0]]}
        other_axis_window: {shape: [4, 5], window_dimensions: [4, 2], padding: [[3, 0], [0, 0]]}
        other_axis_stride: {shape: [4, 5], window_dimensions: [4, 1], padding: [[3, 0], [0, 0]], window_strides: [1, 2]}
        other_axis_padded: {shape: [4, 5], window_dimensions: [4, 1], padding: [[3, 0], [1, 0]]}
        long_strided: {shape: [70], window_dimensions: [70], padding: [[69, 0]], window_strides: [3]}
        long_base_dilated: {shape: [70], window_dimensions: [70], padding: [[69, 0]], base_dilations: [2]}
        long_short_window: {shape: [70], window_dimensions: [69], padding: [[0, 68]]}
      kind:
        add: {reducer: add}
        max: {dtype: i32, reducer: max}
      data: [scattered, negative]
