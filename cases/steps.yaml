# Steps before the window, which compilers fold into it.
defaults: {tags: steps}
cases:
  - name: cropped_first
    dtype: i32
    data: [[669, -763]]
    reducer: add
    expected: [[-763]]
    matrix:
      way:
        alone: {before: [pad: &crop {padding: [[0, 0], [-1, 0]], value: 0}], <<: &across {window_dimensions: [1, 2], padding: [[0, 0], [1, 0]]}}
        idle_interior: {before: [pad: {<<: *crop, interior: [1, 0]}], <<: *across}
        transposed: {before: [pad: *crop, transpose: [1, 0]], window_dimensions: [2, 1], padding: [[1, 0], [0, 0]]}

  # A pad may join the window's own padding only if its value is init, and only if it adds.
  - name: pad_first
    shape: [5, 6]
    data: negative
    window_dimensions: [2, 3]
    count_include_pad: false
    matrix:
      reducer: [add, max, mean]
      pad:
        zero: {before: [pad: {padding: [[1, 0], [1, 2]], value: 0}]}
        other: {before: [pad: {padding: [[1, 0], [1, 2]], value: 7}]}
        least: {before: [pad: {padding: [[1, 0], [1, 2]], value: -inf}]}
        crop_zero: {before: [pad: {padding: [[-1, 0], [1, -1]], value: 0}]}
        crop_least: {before: [pad: {padding: [[-1, 0], [1, -1]], value: -inf}]}
        interior: {before: [pad: {padding: [[0, 1], [1, 0]], interior: [1, 2], value: 0}]}
      window:
        plain: {}
        padded: {padding: [[1, 1], [1, 1]], window_strides: [2, 1]}
        holes: {base_dilations: [2, 1], padding: [[0, 0], [-1, 0]]}

  - name: step_first
    shape: [4, 1, 6]
    data: scattered
    window_dimensions: [2, 1, 3]
    window_strides: [1, 1, 2]
    padding: [[1, 0], [0, 0], [0, 2]]
    matrix:
      layer:
        add: {reducer: add}
        max: {reducer: max}
        add_vjp: {reducer: add, derivative: vjp}
        max_vjp: {reducer: max, derivative: vjp}
        max_jvp: {reducer: max, derivative: jvp}
      step:
        pad: {before: [pad: {padding: [[1, -1], [0, 1], [2, 0]], interior: [0, 0, 1], value: 3}]}
        slice: {before: [slice: {start: [1, 0, 1], limit: [4, 1, 6]}]}
        strided_slice: {before: [slice: {start: [0, 0, 1], strides: [2, 1, 2]}]}
        transpose: {before: [transpose: [2, 0, 1]]}
        reverse: {before: [reverse: [0, 2]]}
        reshape: {before: [reshape: [3, 2, 4]]}
        broadcast: {before: [broadcast: [4, 3, 6]]}
        new_axis: {before: [reshape: [4, 6], broadcast: {shape: [3, 4, 6], dimensions: [1, 2]}]}
        convert: {dtype: f16, before: [convert: f32]}
        convert_then_pad: {dtype: f16, before: [convert: f32, pad: {padding: [[0, 1], [0, 0], [1, 0]], value: 0.1}]}
        pad_then_transpose: {before: [pad: {padding: [[1, 0], [0, 2], [0, 0]]}, transpose: [1, 2, 0]]}

  # The sum must be taken after the convert, where it does not overflow.
  - name: widened_first
    shape: [9]
    data: extremes
    window_dimensions: [4]
    padding: [[1, 0]]
    matrix:
      reducer: [add, max]
      types:
        i8_i32: {dtype: i8, before: [convert: i32]}
        u8_i16: {dtype: u8, before: [convert: i16]}
        u8_f32: {dtype: u8, before: [convert: f32]}
        bool_i32: {dtype: bool, before: [convert: i32]}
        bf16_f32: {dtype: bf16, before: [convert: f32]}
        f32_f64: {dtype: f32, before: [convert: f64]}

  - name: pool_after
    shape: [1, 6, 6, 3]
    data: negative
    pool: {layout: NHWC, window: 3, stride: 2, padding: SAME}
    count_include_pad: false
    matrix:
      type: {f32: {}, int8: {dtype: i8, quantization: {scale: 0.5, zero_point: -3}}}
      reducer: [max, mean]
      step:
        pad: {before: [pad: {padding: [[0, 0], [1, 1], [0, 1], [0, 0]], value: 0}]}
        crop: {before: [pad: {padding: [[0, 0], [-1, 0], [0, -1], [0, 0]], value: 0}]}
        channel_pad: {before: [pad: {padding: [[0, 0], [0, 0], [0, 0], [0, 2]], value: -3}]}
        transpose: {before: [transpose: [0, 2, 3, 1]]}
        reverse: {before: [reverse: 2]}

  - name: max_pool_after_least
    shape: [1, 6, 6, 3]
    before: [pad: {padding: [[0, 0], [1, 1], [1, 1], [0, 0]], value: -inf}]
    reducer: max
    pool: {layout: NHWC, window: 3, stride: 2}

  - name: argmax_after
    shape: [3, 5]
    data: ties
    reducer: argmax
    window_dimensions: [2, 2]
    before: [reverse: 1, pad: {padding: [[0, 1], [1, 0]], value: 1}]

  - name: derivative_after_pad
    shape: [5]
    reducer: add
    window_dimensions: [2]
    padding: [[1, 0]]
    matrix:
      derivative: [vjp, jvp]
      pad:
        other_value: {before: [pad: {padding: [[1, 0]], value: 3}]}
        crop: {before: [pad: {padding: [[-1, 0]], value: 0}]}

  # Two pads become one only if their values agree and neither has an interior.
  - name: padded_twice
    shape: [4]
    data: scattered
    reducer: max
    window_dimensions: [2]
    matrix:
      way:
        same_value: {before: [pad: [[1, 0]], pad: [[0, 2]]]}
        other_value: {before: [pad: [[1, 0]], pad: {padding: [[1, 2]], value: 1000}]}
        interior_first: {before: [pad: {interior: [1]}, pad: [[0, 1]]]}
        interior_last: {before: [pad: [[0, 1]], pad: {interior: [1]}]}
        reversed: {before: [reverse: 0, pad: [[0, 1]]], padding: [[1, 0]]}
        sliced_twice: {before: [slice: [[0, 4, 2]], slice: [[1, 2]]], reducer: add, window_dimensions: [1], derivative: vjp}

  - name: pad_beyond_double
    data: [1, 2]
    dtype: i64
    before: [pad: {padding: [[1, 0]], value: 9007199254740993}]
    reducer: max
    window_dimensions: [2]
