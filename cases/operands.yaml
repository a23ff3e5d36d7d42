# Several operands in one op, each with its own reducer or reduced jointly.
defaults: {tags: operands}
cases:
  - name: separate
    matrix:
      operands:
        sum_count: {dtype: [f32, i32], reducer: add}
        min_max: {dtype: f32, reducer: [min, max]}
        mixed: {dtype: [i8, f64, bool], reducer: [max, mul, or]}
        own_inits: {dtype: [i32, i32], reducer: [max, min], init: [7, -9]}
        runtime_inits: {dtype: [f32, i64], reducer: [add, max], init: [0, 3], init_as: argument}
      form: &forms
        plain: {shape: [13], window_dimensions: [3]}
        pool: {shape: [1, 5, 6, 2], window_dimensions: [1, 2, 3, 1], window_strides: [1, 2, 2, 1], padding: SAME}
        edges: {shape: [4, 5], window_dimensions: [2, 3], padding: [[2, 0], [-1, 1]], base_dilations: [1, 2], window_dilations: [2, 1]}
        scan: {shape: [40], window_dimensions: [40], padding: [[39, 0]]}
      data: [scattered, negative]

  - name: joint
    matrix:
      reducer: [argmax, argmin, select_ge, select_le]
      dtype: [f32, i32, bf16]
      form: *forms
      data: [scattered, ties, negative, minus_inf]

  # The lower index wins a tie, even where it comes later in the window.
  - name: tie_break
    shape: [24]
    window_dimensions: [4]
    matrix:
      reducer: [argmax, argmin]
      dtype: [[f64, i64], [u8, i32]]
      data: [[ties, scattered], [signed_zeros, scattered], [extremes, index]]
