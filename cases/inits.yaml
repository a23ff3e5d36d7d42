# Inits that are not the identity, and each way of passing one. They are far from the data's
# values, so that a missing init cannot pass for a repeated one.
defaults: {tags: inits}
cases:
  - name: init
    matrix:
      kind:
        add: {reducer: add, init: 4096}
        add_i32: {dtype: i32, reducer: add, init: -100003}
        mul: {dtype: f64, reducer: mul, init: 1.5}
        mul_i64: {dtype: i64, reducer: mul, init: 3}
        max: {reducer: max, init: 0}
        max_i8: {dtype: i8, reducer: max, init: 5}
        min: {reducer: min, init: -100}
        min_u16: {dtype: u16, reducer: min, init: 9}
        or: {dtype: u8, reducer: or, init: 64}
        and: {dtype: bool, reducer: and, init: false}
        logaddexp: {reducer: logaddexp, init: 2}
      form:
        plain: {shape: [9], window_dimensions: [3]}
        padded: {shape: [9], window_dimensions: [3], padding: [[2, 0]]}
        holes: {shape: [3, 4], window_dimensions: [2, 2], base_dilations: [2, 3], padding: [[0, 0], [0, 2]]}
      init_as: [constant, argument]
      data: [scattered, negative]

  - name: identity_passed
    shape: [5, 4]
    window_dimensions: [2, 2]
    padding: [[1, 0], [0, 1]]
    matrix:
      kind:
        add: {reducer: add}
        mul: {dtype: i32, reducer: mul}
        max: {reducer: max}
        min: {dtype: i16, reducer: min}
        or: {dtype: bool, reducer: or}
        and: {dtype: bool, reducer: and}
        other: {dtype: i32, reducer: max, init: -3}
      init_as: [argument, vector]
      data: [scattered, negative]

  - name: special_init
    shape: [6]
    window_dimensions: [2]
    padding: [[2, 0]]
    matrix:
      kind:
        add_nan: {reducer: add, init: nan}
        max_nan: {reducer: max, init: nan}
        max_inf: {reducer: max, init: inf}
        max_lowest: {reducer: max, init: -3.4028235e38}
        min_minus_zero: {reducer: min, init: -0.0}
        add_minus_zero: {reducer: add, init: -0.0}
        mul_zero: {reducer: mul, init: 0}
        add_fraction: {dtype: f64, reducer: add, init: 0.1}
        add_complex: {dtype: c64, reducer: add, init: 1000-500j}
        max_i64: {dtype: i64, reducer: max, init: 9007199254740993}
        min_u64: {dtype: u64, reducer: min, init: 18446744073709551614}
        or_true: {dtype: bool, reducer: or, init: true}
      data: [scattered, signed_zeros, minus_inf]
