# Shapes and windows that simplifiers rewrite away, and that loops forget.
defaults: {tags: degenerate}
cases:
  - name: degenerate
    matrix:
      form:
        scalar: {shape: [], window_dimensions: []}
        single: {shape: [1], window_dimensions: [1]}
        copy: {shape: [3, 4], window_dimensions: [1, 1]}
        subsample: {shape: [7, 4], window_dimensions: [1, 1], window_strides: [3, 2]}
        pad_only: {shape: [3], window_dimensions: [1], padding: [[2, 1]]}
        crop_only: {shape: [3], window_dimensions: [1], padding: [[-1, 0]]}
        shift: {shape: [4], window_dimensions: [1], padding: [[1, -1]]}
        dilate_only: {shape: [3], window_dimensions: [1], base_dilations: [3]}
        idle_dilation: {shape: [1, 5], window_dimensions: [1, 1], base_dilations: [4, 1], window_dilations: [1, 3]}
        whole: {shape: [3, 5], window_dimensions: [3, 5]}
        whole_row: {shape: [3, 5], window_dimensions: [1, 5]}
        leftover: {shape: [3], window_dimensions: [2], window_strides: [2]}
        long_stride: {shape: [4], window_dimensions: [2], window_strides: [9]}
        wider_than_input: {shape: [2], window_dimensions: [5], padding: [[2, 2]]}
        inside_padding: {shape: [3], window_dimensions: [2], padding: [[4, 5]]}
        inside_holes: {shape: [3], window_dimensions: [2], base_dilations: [4]}
        only_padding_left: {shape: [2], window_dimensions: [2], padding: [[-3, 4]]}
        empty_but_padded: {shape: [0, 2], window_dimensions: [2, 1], padding: [[1, 2], [0, 0]]}
        empty_dilated_padded: {shape: [0], window_dimensions: [1], base_dilations: [3], padding: [[1, 1]]}
      kind:
        add: {reducer: add}
        max: {reducer: max}
        mul: {dtype: i32, reducer: mul}
        add_init: {dtype: i32, reducer: add, init: 1000}
        min_init: {reducer: min, init: -7}
      data: [count, negative]

  - name: empty_result
    matrix:
      form:
        empty: {shape: [0], window_dimensions: [1]}
        empty_axis: {shape: [3, 0, 2], window_dimensions: [2, 1, 1]}
        empty_dilated: {shape: [0, 3], window_dimensions: [1, 1], base_dilations: [1, 2]}
        window_too_wide: {shape: [2, 3], window_dimensions: [1, 4]}
        far_too_wide: {shape: [2], window_dimensions: [7], window_strides: [2]}
        too_wide_strided: {shape: [2], window_dimensions: [3], window_strides: [2]}
        dilated_too_wide: {shape: [4], window_dimensions: [2], window_dilations: [4]}
        cropped_to_nothing: {shape: [3, 2], window_dimensions: [1, 1], padding: [[-1, -2], [0, 0]]}
        cropped_past_nothing: {shape: [3], window_dimensions: [1], padding: [[-2, -3]]}
      kind:
        add: {reducer: add}
        max: {dtype: i32, reducer: max}
