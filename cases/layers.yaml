# Pools and scans as models hold them: averages, quantized tensors and short forms.
defaults: {tags: layers}
cases:
  - name: network_layer
    data: random
    matrix:
      layer:
        resnet_stem: {shape: [1, 112, 112, 64], reducer: max, pool: {layout: NHWC, window: 3, stride: 2, padding: 1}}
        resnet_head: {shape: [1, 7, 7, 2048], reducer: mean, pool: {layout: NHWC, window: global}}
        googlenet_pool: {shape: [1, 56, 56, 192], reducer: max, pool: {layout: NHWC, window: 3, stride: 2, ceil_mode: true}}
        densenet_transition: {shape: [1, 56, 56, 128], reducer: mean, pool: {layout: NHWC, window: 2, stride: 2}}
        inception_branch:
          {shape: [1, 35, 35, 192], reducer: mean, count_include_pad: false, pool: {layout: NHWC, window: 3, stride: 1, padding: SAME}}
        vgg_pool: {shape: [1, 28, 28, 512], reducer: max, pool: {layout: NHWC, window: 2, stride: 2}}
        alexnet_pool: {shape: [1, 96, 55, 55], reducer: max, pool: {layout: NCHW, window: 3, stride: 2}}
        squeezenet_pool: {shape: [1, 128, 54, 54], reducer: max, pool: {layout: NCHW, window: 3, stride: 2, ceil_mode: true}}
        mobilenet_head: {shape: [1, 7, 7, 1280], reducer: mean, pool: {layout: NHWC, window: 7, stride: 2}}
        efficientnet_squeeze: {shape: [1, 144, 56, 56], reducer: mean, pool: {layout: NCHW, window: global}}
        yolo_pyramid: {shape: [1, 256, 13, 13], reducer: max, pool: {layout: NCHW, window: 5, stride: 1, padding: 2}}
        tiny_yolo_pool: {shape: [1, 13, 13, 512], reducer: max, pool: {layout: NHWC, window: 2, stride: 1, padding: SAME}}
        resnet_d_shortcut:
          shape: [1, 256, 15, 15]
          reducer: mean
          count_include_pad: false
          pool: {layout: NCHW, window: 2, stride: 2, ceil_mode: true}
        poolformer_mixer:
          {shape: [1, 14, 14, 320], reducer: mean, count_include_pad: true, pool: {layout: NHWC, window: 3, stride: 1, padding: SAME}}
        c3d_pool: {shape: [1, 64, 8, 14, 14], reducer: max, pool: {layout: NCHW, window: [1, 2, 2], stride: [1, 2, 2]}}
        m5_audio_pool: {shape: [1, 2000, 32], reducer: max, pool: {layout: NHWC, window: 4, stride: 4}}
      type: &float_and_int8
        f32: {dtype: f32}
        int8: {dtype: i8, data: extremes, quantization: {scale: 0.05, zero_point: -3}}

  - name: divisor
    shape: [1, 6, 5, 3]
    data: scattered
    reducer: mean
    matrix:
      type: *float_and_int8
      count_include_pad: [true, false]
      edges:
        same: {pool: {layout: NHWC, window: 3, stride: 2, padding: SAME}}
        same_lower: {pool: {layout: NHWC, window: 2, stride: 1, padding: SAME_LOWER}}
        top: {pool: {layout: NHWC, window: 3, stride: 1, padding: [[2, 0], [0, 0]]}}
        bottom: {pool: {layout: NHWC, window: 3, stride: 1, padding: [[0, 2], [0, 0]]}}
        left: {pool: {layout: NHWC, window: 3, stride: 1, padding: [[0, 0], [2, 0]]}}
        right: {pool: {layout: NHWC, window: 3, stride: 1, padding: [[0, 0], [0, 2]]}}
        width: {pool: {layout: NHWC, window: 3, stride: 1, padding: [0, 1]}}
        ceil: {pool: {layout: NHWC, window: 3, stride: 2, padding: 1, ceil_mode: true}}
        wider_than_input: {pool: {layout: NHWC, window: 9, stride: 1, padding: SAME}}
        wider_and_strided: {pool: {layout: NHWC, window: 8, stride: 2, padding: SAME}}
        dilated: {pool: {layout: NHWC, window: 2, stride: 1, padding: 1, dilation: 2}}
        channels_first: {pool: {layout: NCHW, window: 2, stride: 2, padding: 1}}

  # Each way of stating the padding, where the size is no multiple of the stride.
  - name: stated_padding
    data: scattered
    count_include_pad: true
    matrix:
      type: *float_and_int8
      reducer: [max, mean]
      way:
        same: {shape: [1, 3, 7], pool: {layout: NCHW, window: 2, stride: 2, padding: SAME}}
        same_lower: {shape: [1, 3, 7], pool: {layout: NCHW, window: 2, stride: 2, padding: SAME_LOWER}}
        same_dilated: {shape: [1, 3, 7, 6], pool: {layout: NCHW, window: 2, stride: 1, dilation: 2, padding: SAME}}
        same_long_stride: {shape: [1, 3, 8, 8], pool: {layout: NCHW, window: 1, stride: 4, padding: SAME}}
        ceil: {shape: [1, 3, 6, 5, 4], pool: {layout: NCHW, window: 3, stride: 2, padding: 1, ceil_mode: true}}
        ceil_adds_nothing: {shape: [1, 3, 5, 5], pool: {layout: NCHW, window: 2, stride: 2, padding: 1, ceil_mode: true}}
        ceil_wider_than_input: {shape: [1, 3, 2, 2], pool: {layout: NCHW, window: 3, stride: 2, ceil_mode: true}}

  - name: special_max
    shape: [1, 4, 4, 5]
    reducer: max
    matrix:
      data: [negative, with_nan, minus_inf, signed_zeros]
      way:
        channels_last: {pool: {layout: NHWC, window: 2, stride: 2}}
        channels_first: {pool: {layout: NCHW, window: 3, stride: 1, padding: 1}}
        global: {pool: {layout: NCHW, window: global}}

  # On ordinary data, the bound of so long a window could hide a lost term.
  - name: efficientnet_squeeze_exact
    shape: [1, 144, 56, 56]
    data: exact
    reducer: mean
    pool: {layout: NCHW, window: global}

  - name: average
    shape: [2, 6, 6, 17]
    reducer: mean
    pool: {layout: NHWC, window: [2, 3], stride: [2, 1]}
    matrix:
      dtype: [f16, bf16, f32, f64, i8, u8, i16, i32]
      data: [scattered, random, ties, extremes, exact, with_nan, with_inf]

  - name: quantized
    shape: [1, 5, 5, 9]
    matrix:
      type:
        i8_lowest: {dtype: i8, quantization: {scale: 0.5, zero_point: -128}}
        i8_highest: {dtype: i8, quantization: {scale: 3, zero_point: 127}}
        u8_middle: {dtype: u8, quantization: {scale: 0.02, zero_point: 128}}
        u8_highest: {dtype: u8, quantization: {scale: 1, zero_point: 255}}
        i16: {dtype: i16, quantization: {scale: 0.001}}
      layer:
        max: {reducer: max, pool: &padded {layout: NHWC, window: 2, stride: 2, padding: 1}}
        counted: {reducer: mean, count_include_pad: true, pool: *padded}
        uncounted: {reducer: mean, count_include_pad: false, pool: {layout: NHWC, window: 3, stride: 2, padding: SAME}}
      data: [scattered, extremes]

  # The sums do not fit in 16 bits.
  - name: large_average
    shape: [1, 40, 40, 3]
    reducer: mean
    pool: {layout: NHWC, window: global}
    matrix:
      dtype: [f32, i8, u8, i16]
      data: [extremes, negative, exact]

  - name: rounds_to_nearest_integer
    dtype: i8
    data: [[[[1], [2]], [[2], [2]]], [[[-1], [-2]], [[-2], [-2]]]]
    reducer: mean
    pool: {layout: NHWC, window: 2, stride: 1}
    expected: [[[[2]]], [[[-2]]]]

  # Either neighbour is right at a tie, but nothing further off.
  - name: rounding_ties
    dtype: i8
    data: [[[[0], [1], [2], [3], [-4], [-1], [0], [127], [126], [-127], [-128]]]]
    reducer: mean
    pool: {layout: NHWC, window: [1, 2], stride: 1}
    matrix:
      zero_point: {none: {}, odd: {quantization: {scale: 0.1, zero_point: 5}}}

  - name: cumulative_sum
    shape: [3, 5, 4]
    data: scattered
    reducer: add
    matrix:
      dtype: [f32, i32, i64]
      way:
        forward: {scan: {axis: 1}}
        reverse: {scan: {axis: 0, reverse: true}}
        exclusive: {scan: {axis: -1, exclusive: true}}
        reverse_exclusive: {scan: {axis: 1, reverse: true, exclusive: true}}
