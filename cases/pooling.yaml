# Pooling layers of well-known networks, at reduced sizes, and forms that are nearly a pool.
defaults: {tags: pooling}
cases:
  - name: layer
    matrix:
      layer:
        resnet_stem: {shape: [1, 28, 28, 8], window_dimensions: [1, 3, 3, 1], window_strides: [1, 2, 2, 1], padding: SAME}
        torch_stem:
          shape: [1, 4, 14, 14]
          window_dimensions: [1, 1, 3, 3]
          window_strides: [1, 1, 2, 2]
          padding: [[0, 0], [0, 0], [1, 1], [1, 1]]
        vgg: {shape: [2, 8, 8, 16], window_dimensions: [1, 2, 2, 1], window_strides: [1, 2, 2, 1]}
        alexnet: {shape: [1, 13, 13, 6], window_dimensions: [1, 3, 3, 1], window_strides: [1, 2, 2, 1]}
        inception: {shape: [1, 7, 7, 5], window_dimensions: [1, 3, 3, 1], padding: SAME}
        global: {shape: [2, 7, 7, 12], window_dimensions: [1, 7, 7, 1]}
        yolo_spp: {shape: [1, 10, 10, 3], window_dimensions: [1, 5, 5, 1], padding: SAME}
        audio: {shape: [2, 25, 4], window_dimensions: [1, 4, 1], window_strides: [1, 4, 1]}
        video: {shape: [1, 4, 6, 6, 3], window_dimensions: [1, 2, 3, 3, 1], window_strides: [1, 2, 2, 2, 1], padding: SAME}
        response_norm: {shape: [1, 3, 3, 12], window_dimensions: [1, 1, 1, 5], padding: SAME}
      kind:
        max: {reducer: max}
        add: {reducer: add}
        max_i8: {dtype: i8, reducer: max}
        add_bf16: {dtype: bf16, reducer: add}
      data: [scattered, negative, random, with_nan, minus_inf, signed_zeros, exact]

  # Each is one step from an NHWC pool, so a fast path that takes it is wrong.
  - name: near_pool
    shape: [2, 6, 7, 4]
    window_dimensions: [1, 3, 3, 1]
    matrix:
      step:
        width_padded: {shape: [1, 4, 4, 1], padding: [[0, 0], [0, 0], [1, 1], [0, 0]]}
        height_padded: {padding: [[0, 0], [1, 1], [0, 0], [0, 0]]}
        same_lower: {window_strides: [1, 2, 2, 1], padding: [[0, 0], [1, 0], [1, 1], [0, 0]]}
        padded_more: {padding: [[0, 0], [2, 2], [2, 2], [0, 0]]}
        padded_past_window: {padding: [[0, 0], [3, 0], [0, 3], [0, 0]]}
        cropped: {padding: [[0, 0], [-1, 0], [0, -1], [0, 0]]}
        batch_padded: {padding: [[1, 0], [0, 0], [0, 0], [0, 0]]}
        channel_padded: {padding: [[0, 0], [0, 0], [0, 0], [0, 1]]}
        batch_window: {window_dimensions: [2, 3, 3, 1]}
        channel_window: {window_dimensions: [1, 3, 3, 2]}
        batch_stride: {window_strides: [2, 1, 1, 1]}
        channel_stride: {window_strides: [1, 1, 1, 2]}
        oblong: {window_dimensions: [1, 2, 3, 1], window_strides: [1, 3, 1, 1]}
        window_dilated: {window_dilations: [1, 2, 2, 1]}
        base_dilated: {base_dilations: [1, 2, 1, 1]}
        channel_dilated: {base_dilations: [1, 1, 1, 2]}
        other_init: {init: -5}
        runtime_init: {init: -5, init_as: argument}
      reducer: [max, add, min]
      data: [scattered, negative]

  # Windows that tile the input can be a reshape and a reduction, but none of these steps away can.
  - name: near_tiles
    matrix:
      step:
        exact: {shape: [6, 12], window_dimensions: [2, 3], window_strides: [2, 3]}
        leftover: {shape: [7, 14], window_dimensions: [2, 3], window_strides: [2, 3]}
        window_dilated: {shape: [6, 12], window_dimensions: [2, 3], window_strides: [2, 3], window_dilations: [1, 2]}
        base_dilated: {shape: [6, 12], window_dimensions: [2, 3], window_strides: [2, 3], base_dilations: [2, 1]}
        padded: {shape: [6, 12], window_dimensions: [2, 3], window_strides: [2, 3], padding: [[1, 1], [0, 3]]}
        shifted: {shape: [6, 12], window_dimensions: [2, 3], window_strides: [2, 3], padding: [[0, 0], [-1, 1]]}
        other_init: {shape: [6, 12], window_dimensions: [2, 3], window_strides: [2, 3], init: 2000}
        line_dilated: {shape: [12], window_dimensions: [3], window_strides: [3], window_dilations: [2]}
        line_leftover: {shape: [14], window_dimensions: [4], window_strides: [4]}
        pool_leftover: {shape: [2, 5, 7, 8], window_dimensions: [1, 2, 2, 1], window_strides: [1, 2, 2, 1]}
        pool_same: {shape: [2, 5, 7, 8], window_dimensions: [1, 2, 2, 1], window_strides: [1, 2, 2, 1], padding: SAME}
        pool_dilated: {shape: [2, 6, 8, 8], window_dimensions: [1, 2, 2, 1], window_strides: [1, 2, 2, 1], window_dilations: [1, 2, 2, 1]}
        pool_gaps: {shape: [2, 6, 9, 8], window_dimensions: [1, 2, 2, 1], window_strides: [1, 3, 3, 1]}
      reducer: [max, add]
      data: [scattered, negative]

  # One window along an axis need not cover it, and a window as long as the axis need not be alone.
  - name: near_global
    matrix:
      step:
        leftover: {shape: [2, 7, 8, 8], window_dimensions: [1, 5, 5, 1], window_strides: [1, 5, 5, 1]}
        padded: {shape: [2, 5, 5, 8], window_dimensions: [1, 5, 5, 1], padding: [[0, 0], [1, 0], [0, 1], [0, 0]]}
        shifted: {shape: [2, 5, 5, 8], window_dimensions: [1, 5, 5, 1], padding: [[0, 0], [2, -2], [-1, 1], [0, 0]]}
        window_dilated: {shape: [2, 5, 5, 8], window_dimensions: [1, 3, 3, 1], window_dilations: [1, 2, 2, 1]}
        other_init: {shape: [2, 5, 5, 8], window_dimensions: [1, 5, 5, 1], init: 2000}
        channels_first: {shape: [2, 3, 7, 8], window_dimensions: [1, 1, 5, 5], window_strides: [1, 1, 5, 5]}
        whole: {shape: [4, 9], window_dimensions: [4, 9]}
        whole_leftover: {shape: [4, 9], window_dimensions: [3, 6], window_strides: [3, 6]}
        whole_base_dilated: {shape: [4, 9], window_dimensions: [4, 9], window_strides: [4, 9], base_dilations: [1, 2]}
        rows: {shape: [5, 9], window_dimensions: [1, 9]}
        rows_strided: {shape: [5, 9], window_dimensions: [1, 9], window_strides: [2, 1]}
        line_padded: {shape: [9], window_dimensions: [9], window_strides: [9], padding: [[4, 0]]}
        line_dilated: {shape: [9], window_dimensions: [5], window_dilations: [2]}
      reducer: [max, add]
      data: [scattered, negative, random]

  # Libraries have a pooling kernel for each type, with a vector body and a scalar tail.
  - name: typed_pool
    shape: [1, 7, 6, 19]
    window_dimensions: [1, 3, 3, 1]
    window_strides: [1, 2, 2, 1]
    padding: SAME
    matrix:
      dtype: [f16, bf16, f64, i8, i16, i32, i64, u8, u16, u32]
      reducer: [max, min, add]
      data: [scattered, negative, random]
