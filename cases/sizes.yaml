# Sizes at which another code path begins: vector widths, tiles, and 4,096 elements.
defaults: {tags: sizes}
cases:
  - name: vector_tail
    window_dimensions: [2, 1]
    matrix:
      shape: [[3, 7], [3, 8], [3, 9], [3, 15], [3, 16], [3, 17], [3, 31], [3, 33], [3, 64], [3, 65], [3, 129], [3, 257]]
      kind:
        add: {reducer: add}
        max_i8: {dtype: i8, reducer: max}
      data: [scattered, negative]

  - name: long_window
    matrix:
      form:
        "8": {shape: [20], window_dimensions: [8]}
        "17": {shape: [40], window_dimensions: [17], padding: [[3, 5]]}
        "32": {shape: [70], window_dimensions: [32], window_strides: [3]}
        "33": {shape: [70], window_dimensions: [33], window_dilations: [2]}
        "65": {shape: [2, 100], window_dimensions: [1, 65], base_dilations: [1, 2]}
        "129": {shape: [200], window_dimensions: [129], window_strides: [7]}
        "300": {shape: [700], window_dimensions: [300], window_strides: [50]}
        17x19: {shape: [20, 24], window_dimensions: [17, 19], padding: [[1, 0], [0, -1]]}
        "4100": {shape: [4110], window_dimensions: [4100], window_strides: [5]}
      kind:
        add: {reducer: add}
        add_i32: {dtype: i32, reducer: add}
        min: {reducer: min}
        mul: {dtype: f64, reducer: mul}
      data: [scattered, random, units, exact]

  # Kernels are unrolled for particular small windows and strides.
  - name: unrolled
    shape: [2, 41]
    matrix:
      form:
        "4": {window_dimensions: [1, 4], window_strides: [1, 3]}
        "5": {window_dimensions: [1, 5]}
        "6": {window_dimensions: [1, 6], window_strides: [1, 5]}
        "7": {window_dimensions: [1, 7], window_strides: [1, 2]}
        "9": {window_dimensions: [1, 9]}
        "10": {window_dimensions: [1, 10], window_strides: [1, 8]}
        "12": {window_dimensions: [1, 12]}
        "15": {window_dimensions: [1, 15], window_dilations: [1, 2]}
        "16": {window_dimensions: [1, 16]}
      reducer: [add, max]
      data: [scattered, negative]

  # With `count` the last tap decides a max, and with `sparse` every tap shows in a sum.
  - name: typed_long_window
    shape: [300]
    window_dimensions: [261]
    matrix:
      dtype: [f16, bf16, f64, i8, i16, i64, u8, u16, u32, u64]
      reducer: [add, max]
      data: [count, scattered, sparse, exact]

  # Mostly zeros, so every partial sum is exact even in half precision and the bound is zero.
  - name: long_half_sum
    reducer: add
    data: sparse
    shape: [640]
    window_dimensions: [600]
    matrix: {dtype: [f16, bf16], seed: [0, 1]}

  - name: threshold
    matrix:
      shape: [[63, 65], [64, 128]]
      form:
        plain: {window_dimensions: [2, 3]}
        strided: {window_dimensions: [3, 2], window_strides: [2, 3]}
        padded: {window_dimensions: [3, 3], padding: [[1, 2], [2, 0]]}
        cropped: {window_dimensions: [2, 2], padding: [[-1, 0], [1, -2]]}
        base_dilated: {window_dimensions: [2, 1], window_strides: [2, 1], base_dilations: [1, 2]}
        window_dilated: {window_dimensions: [2, 2], window_dilations: [3, 2]}
      kind:
        max: {reducer: max}
        add: {reducer: add}
        min_i32: {dtype: i32, reducer: min}
      data: [scattered, negative]

  - name: large_values
    shape: [64, 64]
    window_dimensions: [2, 3]
    window_strides: [1, 2]
    matrix:
      kind:
        max: {reducer: max}
        min: {reducer: min}
        add: {reducer: add}
        mul: {reducer: mul}
        add_init: {reducer: add, init: 5000}
        max_init: {reducer: max, init: 0}
        max_f16: {dtype: f16, reducer: max}
        add_f64: {dtype: f64, reducer: add}
        add_i64: {dtype: i64, reducer: add}
        max_u8: {dtype: u8, reducer: max}
      data: [random, extremes, with_nan, minus_inf, plus_inf, signed_zeros, subnormals]

  # Large and strided is where pooling libraries take over from generated loops.
  - name: large_pool
    shape: [2, 32, 32, 4]
    window_dimensions: [1, 2, 2, 1]
    window_strides: [1, 2, 2, 1]
    matrix:
      reducer: [max, min, add]
      data: [scattered, with_nan, minus_inf, signed_zeros]

  - name: large_idle_axis_padded
    shape: [256, 16, 1]
    reducer: add
    window_dimensions: [1, 1, 1]
    window_strides: [1, 2, 1]
    padding: [[0, 0], [0, 0], [0, 1]]

  # Indices, strides and padding that do not fit in 8 or 16 bits.
  - name: wide_numbers
    data: scattered
    matrix:
      form:
        elements: {shape: [70001], window_dimensions: [2]}
        stride: {shape: [1000], window_dimensions: [2], window_strides: [300]}
        padding: {shape: [3], window_dimensions: [2], padding: [[300, 130]]}
        dilations: {shape: [3], window_dimensions: [2], base_dilations: [260], window_dilations: [260]}
      reducer: [add, max]
