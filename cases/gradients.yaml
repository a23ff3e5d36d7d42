# Derivatives: every training step runs one.
defaults: {tags: gradients}
cases:
  - name: pool_gradient
    data: [1, 3, 2]
    reducer: max
    window_dimensions: [2]
    derivative: vjp
    cotangent: [10, 100]
    expected: [0, 110, 0]

  - name: derivative
    shape: [6, 7]
    window_dimensions: [2, 3]
    count_include_pad: false
    matrix:
      derivative: [vjp, jvp]
      reducer: [add, mean, max, min]
      geometry:
        overlapping: {}
        tiled: {window_strides: [2, 3]}
        gaps: {window_strides: [3, 4]}
        padded: {window_strides: [2, 2], padding: [[1, 0], [1, 2]]}
        padding_alone: {padding: [[3, 0], [0, 4]], window_strides: [2, 3]}
        cropped: {padding: [[-1, 0], [1, -2]]}
        holes: {base_dilations: [2, 3], window_strides: [1, 2]}
        dilated: {window_dilations: [2, 2], padding: [[0, 1], [1, 0]]}
        both_dilations: {base_dilations: [2, 1], window_dilations: [3, 2], window_strides: [2, 1]}
      data: [random, ties]

  - name: pool_derivative
    shape: [2, 9, 9, 5]
    matrix:
      derivative: [vjp, jvp]
      layer:
        stem: {reducer: max, data: negative, pool: &stem {layout: NHWC, window: 3, stride: 2, padding: 1}}
        counted: &counted {reducer: mean, count_include_pad: true, pool: {layout: NHWC, window: 4, stride: 2, padding: 1, ceil_mode: true}}
        head: &head {reducer: mean, pool: {layout: NHWC, window: global}}
      dtype: [f32, f16, bf16, f64]

  # In half precision these windows are long enough for the bound to hide a lost term.
  - name: exact_derivative
    shape: [2, 9, 9, 5]
    data: exact
    matrix:
      way: {vjp: {derivative: vjp, cotangent: exact}, jvp: {derivative: jvp, tangent: exact}}
      layer: {counted: *counted, head: *head}
      dtype: [f16, bf16]

  - name: full_precision_direction
    shape: [9]
    data: random
    window_dimensions: [3]
    matrix:
      way: {vjp: {derivative: vjp, cotangent: random}, jvp: {derivative: jvp, tangent: random}}
      reducer: [add, max]
      dtype: [f32, f64]

  - name: special_keys
    shape: [12]
    reducer: max
    window_dimensions: [3]
    padding: [[1, 1]]
    matrix:
      derivative: [vjp, jvp]
      data: [ones, with_nan, minus_inf, signed_zeros, subnormals]

  - name: large_gradient
    shape: [1, 56, 56, 16]
    data: random
    derivative: vjp
    count_include_pad: false
    pool: *stem
    matrix:
      reducer: [max, mean]

  - name: scan_derivative
    data: scattered
    matrix:
      derivative: [vjp, jvp]
      reducer: [add, max]
      way:
        forward: {shape: [2, 7], scan: {axis: 1}}
        reverse: {shape: [7, 2], scan: {axis: 0, reverse: true}}
        exclusive: {shape: [7], scan: {exclusive: true}}
        long: {shape: [300], scan: {axis: 0}}

  - name: derivative_with_init
    shape: [8]
    data: scattered
    init: 0.5
    window_dimensions: [2]
    padding: [[1, 0]]
    matrix:
      derivative: [vjp, jvp]
      reducer: [add, max]

  - name: joint_tangent
    shape: [4, 6]
    window_dimensions: [2, 3]
    window_strides: [1, 2]
    padding: [[1, 0], [0, 1]]
    derivative: jvp
    matrix:
      reducer: [argmax, argmin, select_ge, select_le]
      data: [scattered, ties]

  - name: argmax_tangent
    data: [[1, 2], index]
    reducer: argmax
    window_dimensions: [2]
    derivative: jvp
    tangent: [10, 100]
    expected: [100]
