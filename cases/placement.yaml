# Dynamic axes, and inputs that are split over devices.
defaults: {tags: placement, data: scattered, count_include_pad: false}
cases:
  - name: dynamic_pool
    shape: [2, 8, 7, 3]
    matrix:
      reducer: [max, mean]
      padding_and_stride:
        valid: {pool: {layout: NHWC, window: 2, stride: 2}}
        one_window: {pool: {layout: NHWC, window: [2, 4], stride: [2, 4]}}
        padded: {pool: {layout: NHWC, window: 3, stride: 2, padding: 1}}
      axes: {batch: {dynamic: [0]}, image: {dynamic: [1, 2]}, channels: {dynamic: [3]}}

  - name: dynamic_window
    shape: [7, 4]
    reducer: add
    window_dimensions: [3, 1]
    dynamic: [0]
    matrix:
      with:
        nothing: {}
        crop: {padding: [[-1, 2], [0, 0]]}
        holes: {base_dilations: [2, 1], window_strides: [3, 1]}
        dilation: {window_dilations: [2, 1]}
        scan_padding: {window_dimensions: [7, 1], padding: [[6, 0], [0, 0]]}
        argmax: {reducer: argmax}
        pad: {before: [pad: {padding: [[2, -1], [0, 0]], value: 5}]}
        transpose: {before: [transpose: [1, 0], reverse: 1], window_dimensions: [1, 3]}
        slice: {before: [slice: {start: [1, 0], limit: [6, 4], strides: [2, 1]}], window_dimensions: [2, 1]}
        jvp: {derivative: jvp, reducer: max}
        vjp: {derivative: vjp, window_strides: [2, 1]}
        max_vjp: {derivative: vjp, reducer: max, padding: [[1, 1], [0, 0]]}
        mean_vjp: {derivative: vjp, reducer: mean, padding: [[1, 1], [0, 0]]}
        batch_vjp: {derivative: vjp, dynamic: [1]}
        batch_scan: {dynamic: [1], window_dimensions: [7, 1], padding: [[6, 0], [0, 0]]}

  - name: sharded
    shape: [8, 6]
    window_dimensions: [3, 2]
    sharded: {axis: 0, devices: 4}
    matrix:
      reducer: [add, max]
      with:
        idle_axis: {window_dimensions: [1, 2]}
        halo: {}
        same: {padding: [[1, 1], [0, 1]]}
        wide_halo: {window_dimensions: [6, 1], padding: [[2, 3], [0, 0]]}
        uneven_padding: {padding: [[4, 0], [0, 0]]}
        crop: {padding: [[-1, 2], [0, 0]]}
        strided_crop: {shape: [4, 6], window_dimensions: [2, 1], window_strides: [3, 1], padding: [[-1, 0], [0, 0]]}
        signed_zeros: {data: signed_zeros}
        one_window_vjp: {shape: [4, 6], window_dimensions: [4, 1], derivative: vjp}
        stride: {window_strides: [3, 1], padding: [[1, 1], [0, 0]]}
        holes: {base_dilations: [2, 1]}
        dilation: {window_dilations: [2, 1], padding: [[2, 2], [0, 0]]}
        scan: {window_dimensions: [8, 1], padding: [[7, 0], [0, 0]]}
        uneven_shards: {shape: [10, 6], padding: [[1, 1], [0, 0]]}
        vjp: {derivative: vjp, window_strides: [2, 1], padding: [[1, 1], [0, 0]]}
        jvp: {derivative: jvp}

  - name: sharded_layer
    shape: [8, 6]
    window_dimensions: [3, 2]
    padding: [[1, 1], [0, 0]]
    sharded: {axis: 0, devices: 2}
    matrix:
      with:
        mean: {reducer: mean}
        argmax: {reducer: argmax}
        init: {reducer: max, init: 100}
        steps: {reducer: add, before: [reverse: 0, pad: {padding: [[1, 2], [0, 0]], value: 1}]}
        dynamic: {reducer: add, dynamic: [1]}

  - name: wide_halo_derivative
    shape: [8, 6]
    window_dimensions: [7, 1]
    padding: [[3, 3], [0, 0]]
    sharded: {axis: 0, devices: 4}
    matrix:
      derivative: [vjp, jvp]
      reducer: [add, max]
