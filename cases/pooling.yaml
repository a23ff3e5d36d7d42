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
      data: [scattered, negative, random, with_nan, minus_inf, signed_zeros]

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
