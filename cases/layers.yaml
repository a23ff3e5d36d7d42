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
        width: {pool: {layout: NHWC, window: 3, stride: 1, padding: [0, 1]}}
        ceil: {pool: {layout: NHWC, window: 3, stride: 2, padding: 1, ceil_mode: true}}
        wider_than_input: {pool: {layout: NHWC, window: 9, stride: 1, padding: SAME}}
        dilated: {pool: {layout: NHWC, window: 2, stride: 1, padding: 1, dilation: 2}}
        channels_first: {pool: {layout: NCHW, window: 2, stride: 2, padding: 1}}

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
