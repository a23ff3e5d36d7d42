# Over a long window, the rounding bound of ordinary data could hide a lost term. With `exact` data
# nothing rounds or overflows. Other files give such data to their own long windows.
defaults: {tags: sizes, data: exact}
cases:
  - name: global_sum
    reducer: add
    matrix:
      form:
        f16: {dtype: f16, shape: [1, 128, 128, 3], window_dimensions: [1, 128, 128, 1]}
        bf16: {dtype: bf16, shape: [1, 128, 128, 3], window_dimensions: [1, 128, 128, 1]}
        f32: {dtype: f32, shape: [1, 512, 512, 3], window_dimensions: [1, 512, 512, 1]}
        f16_line: {dtype: f16, shape: [70001], window_dimensions: [70001]}
      seed: [0, 1]

  # A count of trues that is kept in 8 bits wraps to false here.
  - name: long_bool_window
    dtype: bool
    shape: [256]
    window_dimensions: [256]
    matrix:
      reducer: [add, or, and]
      data: [ones, zeros, exact]

  - name: long_typed_product
    shape: [300]
    window_dimensions: [261]
    reducer: mul
    matrix:
      dtype: [f16, bf16, f32, i32, c64]

  - name: long_logaddexp
    shape: [300]
    window_dimensions: [261]
    reducer: logaddexp
    matrix:
      dtype: [f16, f32]

  # These share the programs of other entries, of which only a few variants have a long window.
  - name: long_half_sum_exact
    reducer: add
    shape: [640]
    window_dimensions: [600]
    matrix: {dtype: [f16, bf16]}

  - name: bfloat_window_exact
    dtype: bf16
    matrix:
      reducer: [add, mul, logaddexp]
      form:
        edges: {shape: [5, 6], window_dimensions: [2, 3], window_strides: [1, 2], padding: [[2, 0], [1, 2]], base_dilations: [1, 2]}
        padded: {shape: [7, 9], window_dimensions: [2, 2], padding: [[1, 0], [0, 2]]}

  - name: sum_count_scan_exact
    dtype: [f32, i32]
    reducer: add
    shape: [40]
    window_dimensions: [40]
    padding: [[39, 0]]

  - name: integer_scan_exact
    reducer: add
    shape: [3, 17]
    window_dimensions: [1, 17]
    padding: [[0, 0], [16, 0]]
    matrix: {dtype: [i32, u8]}

  - name: typed_pool_exact
    dtype: bf16
    reducer: add
    shape: [1, 7, 6, 19]
    window_dimensions: [1, 3, 3, 1]
    window_strides: [1, 2, 2, 1]
    padding: SAME
