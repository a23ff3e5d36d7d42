# Every element type with every reducer that is defined on it, on data that tells types apart.
defaults: {tags: types}
cases:
  - name: integer
    matrix:
      dtype: [i8, i16, i32, i64, u8, u16, u32, u64]
      reducer: [add, mul, min, max, and, or]
      # The second form makes the identity itself visible, in padding and in holes.
      form: &forms
        plain: {shape: [37], window_dimensions: [3]}
        edges:
          shape: [5, 6]
          window_dimensions: [2, 3]
          window_strides: [1, 2]
          padding: [[2, 0], [1, 2]]
          base_dilations: [1, 2]
      data: [scattered, negative, random, extremes]

  - name: float
    matrix:
      dtype: [f16, bf16, f32, f64]
      reducer: [add, mul, min, max, logaddexp]
      form: *forms
      data: [scattered, negative, random, extremes]

  - name: complex
    matrix:
      dtype: [c64, c128]
      reducer: [add, mul, min, max]
      form: *forms
      data: [scattered, negative, random, ties, with_nan, with_inf]

  - name: bool
    dtype: bool
    matrix:
      reducer: [add, mul, min, max, and, or]
      form: *forms
      data: [scattered, sparse, negative]

  # Each total fits the accumulator and would overflow, or round, in the input's type.
  - name: widened
    shape: [4, 21]
    window_dimensions: [2, 5]
    padding: [[0, 1], [1, 0]]
    matrix:
      types:
        i8_i32: {dtype: i8, accumulator: i32}
        u8_u32: {dtype: u8, accumulator: u32}
        u8_i16: {dtype: u8, accumulator: i16}
        i32_i64: {dtype: i32, accumulator: i64}
        f16_f32: {dtype: f16, accumulator: f32}
        bf16_f32: {dtype: bf16, accumulator: f32}
        f32_f64: {dtype: f32, accumulator: f64}
        c64_c128: {dtype: c64, accumulator: c128}
      reducer: [add, mul, max]
      data: [random, extremes, negative]
