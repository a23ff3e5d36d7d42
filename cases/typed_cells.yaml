# With types.yaml and values.yaml: every type with every reducer meets every attribute, a custom init
# and its special values. tests/test_corpus_cells.py plants a fault in each of these cells.
#
# Each program costs a compile, so cropping and window dilation share one. Kernels often refuse those
# two, or a custom init, so a stride and padding also have a program without them, and so has init.
defaults: {tags: types}
cases:
  - name: integer_cell
    <<: &cropped_and_dilated
      shape: [11, 15]
      window_dimensions: [2, 2]
      window_strides: [1, 2]
      padding: [[-1, 1], [1, -2]]
      window_dilations: [2, 3]
    matrix:
      dtype: &integers [i8, i16, i32, i64, u8, u16, u32, u64]
      reducer: [add, mul, min, max, and, or]
      data: [exact, negative]

  - name: float_cell
    <<: *cropped_and_dilated
    matrix:
      dtype: &floats [f16, bf16, f32, f64]
      reducer: [add, mul, min, max, logaddexp]
      data: [exact, negative]

  - name: complex_cell
    <<: *cropped_and_dilated
    matrix:
      dtype: [c64, c128]
      reducer: [add, mul, min, max]
      data: [exact, random]

  - name: bool_cell
    <<: *cropped_and_dilated
    dtype: bool
    matrix:
      reducer: [add, mul, min, max, and, or]
      data: [exact, scattered]

  # A stride and padding alone, for the types and reducers that `typed_pool` and `layer` leave out.
  - name: integer_pooled
    <<: &pooled {shape: [7, 11], window_dimensions: [2, 2], window_strides: [1, 2], padding: [[1, 0], [0, 1]]}
    matrix:
      dtype: *integers
      reducer: [mul, and, or]
      data: [exact, negative]

  - name: float_pooled
    <<: *pooled
    matrix:
      dtype: *floats
      reducer: [mul, logaddexp]
      data: [exact, negative]

  - name: complex_pooled
    <<: *pooled
    matrix:
      dtype: [c64, c128]
      reducer: [add, mul, min, max]
      data: [exact, random]

  - name: uint64_pooled
    <<: *pooled
    dtype: u64
    matrix:
      reducer: [add, min, max]
      data: [exact, random]

  - name: bool_pooled
    <<: *pooled
    dtype: bool
    data: exact
    matrix:
      reducer: [add, mul, min, max, and, or]
      seed: [0, 1, 2]

  # No repeat of an init is the identity, even where integers wrap: a summand is odd and a factor even.
  # A min's or max's init beats some windows that hold no padding, and loses to others.
  - name: integer_init
    <<: *pooled
    matrix:
      dtype: *integers
      kind:
        add: {reducer: add, init: 37}
        mul: {reducer: mul, init: 6}
        min: {reducer: min, init: 7}
        max: {reducer: max, init: 11}
        and: {reducer: and, init: 90}
        or: {reducer: or, init: 36}
      data: [exact, count, sparse]

  - name: float_init
    <<: *pooled
    matrix:
      dtype: *floats
      kind:
        add: {reducer: add, init: 37.5}
        mul: {reducer: mul, init: -1.5}
        min: {reducer: min, init: 7.5}
        max: {reducer: max, init: -2.5}
        logaddexp: {reducer: logaddexp, init: 3.5}
      data: [exact, count, negative]

  # Without padding, which IREE cannot fill with most complex values.
  - name: complex_init
    shape: [7, 11]
    window_dimensions: [2, 2]
    window_strides: [1, 2]
    matrix:
      dtype: [c64, c128]
      kind:
        add: {reducer: add, init: 37.5-20j}
        mul: {reducer: mul, init: 2+3j}
        min: {reducer: min, init: -0.25+3j}
        max: {reducer: max, init: 0.25-3j}
      data: [exact, random]

  - name: bool_init
    <<: *pooled
    dtype: bool
    data: exact
    matrix:
      kind:
        add: {reducer: add, init: true}
        mul: {reducer: mul, init: false}
        min: {reducer: min, init: false}
        max: {reducer: max, init: true}
        and: {reducer: and, init: false}
        or: {reducer: or, init: true}

  # These share the programs of `complex[...,plain]`.
  - name: complex_special
    shape: [37]
    window_dimensions: [3]
    matrix:
      dtype: [c64, c128]
      reducer: [add, mul, min, max]
      data: [minus_inf, plus_inf, signed_zeros, subnormals, extremes]

  # A joint reducer takes longest to compile, so one program carries every attribute and a custom init.
  # Both dilations are 2 on the last axis, so every other window there has no hole to bring init in.
  # Data is [keys, payloads]. Each type is also a payload, which `random` and `extremes` fill.
  - name: joint_integer_cell
    <<: &all_attributes
      shape: [11, 12]
      window_dimensions: [2, 2]
      window_strides: [2, 1]
      padding: [[-1, 2], [1, -2]]
      base_dilations: [1, 2]
      window_dilations: [3, 2]
    matrix:
      kind:
        argmax: &argmax {reducer: argmax, init: [1, 99]}
        argmin: &argmin {reducer: argmin, init: [7, 99]}
        select_ge: &select_ge {reducer: select_ge, init: [1, 99]}
        select_le: &select_le {reducer: select_le, init: [7, 99]}
      dtype: [[i8, u8], [i16, i8], [i32, u64], [i64, i16], [u8, u32], [u16, i64], [u32, u16], [u64, i32]]
      data: [[scattered, random], [extremes, extremes], [ties, random], [sparse, index], [count, extremes]]

  - name: float_index_cell
    <<: *all_attributes
    matrix:
      kind: {argmax: *argmax, argmin: *argmin}
      dtype: [[f16, i64], [bf16, i64], [f32, i64], [f64, i64]]
      data: [[scattered, random], [extremes, extremes], [ties, random], [count, extremes]]

  - name: float_select_cell
    <<: *all_attributes
    matrix:
      kind: {select_ge: *select_ge, select_le: *select_le}
      dtype: [[f16, f32], [bf16, bf16], [f32, f64], [f64, f16]]
      data:
        - [scattered, random]
        - [extremes, extremes]
        - [count, extremes]
        - [scattered, with_nan]
        - [scattered, signed_zeros]

  # The identity for init and no dilation, so that nothing hides a special key.
  - name: joint_special
    shape: [37]
    window_dimensions: [3]
    matrix:
      reducer: [argmax, argmin, select_ge, select_le]
      dtype: *floats
      data: [with_nan, with_inf, minus_inf, plus_inf, signed_zeros, subnormals, extremes]

  # In a min, the largest key matters only beside other large keys, which few data sets have.
  - name: joint_largest_key
    shape: [37]
    window_dimensions: [3]
    data: extremes
    matrix:
      reducer: [argmin, select_le]
      dtype: *floats
      seed: [1, 2, 3]

  # A kernel may count positions itself, in too few bits, and never read the payloads.
  - name: far_index
    shape: [70001]
    window_dimensions: [4]
    window_strides: [3]
    data: scattered
    matrix: {reducer: [argmax, argmin]}
