# Every axis of every rank from 1 to 7 meets every attribute. tests/test_corpus_cells.py plants a fault
# in each of these cells.
defaults: {tags: geometry}
cases:
  # One attribute to a program, so that a kernel which refuses another is still tested. Neighbouring
  # axes differ, so that mixing them up shows.
  - name: every_axis
    matrix:
      form:
        stride_1: {shape: [6], window_dimensions: [2], window_strides: [2]}
        padding_1: {shape: [4], window_dimensions: [2], padding: [[2, 1]]}
        cropping_1: {shape: [6], window_dimensions: [2], padding: [[-2, -1]]}
        base_dilation_1: {shape: [4], window_dimensions: [2], base_dilations: [2]}
        window_dilation_1: {shape: [6], window_dimensions: [2], window_dilations: [3]}
        stride_2: {shape: [6, 9], window_dimensions: [2, 3], window_strides: [2, 3]}
        padding_2: {shape: [4, 3], window_dimensions: [2, 3], padding: [[2, 1], [1, 2]]}
        cropping_2: {shape: [6, 7], window_dimensions: [2, 3], padding: [[-2, -1], [-1, -2]]}
        base_dilation_2: {shape: [4, 3], window_dimensions: [2, 3], base_dilations: [2, 3]}
        window_dilation_2: {shape: [6, 6], window_dimensions: [2, 3], window_dilations: [3, 2]}
        stride_3: {shape: [6, 9, 6], window_dimensions: [2, 3, 2], window_strides: [2, 3, 2]}
        padding_3: {shape: [4, 3, 4], window_dimensions: [2, 3, 2], padding: [[2, 1], [1, 2], [2, 1]]}
        cropping_3: {shape: [6, 7, 6], window_dimensions: [2, 3, 2], padding: [[-2, -1], [-1, -2], [-2, -1]]}
        base_dilation_3: {shape: [4, 3, 4], window_dimensions: [2, 3, 2], base_dilations: [2, 3, 2]}
        window_dilation_3: {shape: [6, 6, 6], window_dimensions: [2, 3, 2], window_dilations: [3, 2, 3]}
        stride_4: {shape: [5, 6, 5, 6], window_dimensions: [2, 3, 2, 3], window_strides: [2, 3, 2, 3]}
        padding_4: {shape: [4, 3, 4, 3], window_dimensions: [2, 3, 2, 3], padding: [[2, 1], [1, 2], [2, 1], [1, 2]]}
        cropping_4: {shape: [6, 7, 6, 7], window_dimensions: [2, 3, 2, 3], padding: [[-2, -1], [-1, -2], [-2, -1], [-1, -2]]}
        base_dilation_4: {shape: [4, 3, 4, 3], window_dimensions: [2, 3, 2, 3], base_dilations: [2, 3, 2, 3]}
        window_dilation_4: {shape: [6, 6, 6, 6], window_dimensions: [2, 3, 2, 3], window_dilations: [3, 2, 3, 2]}
        stride_5: {shape: [4, 5, 4, 5, 4], window_dimensions: [2, 2, 2, 2, 2], window_strides: [2, 3, 2, 3, 2]}
        padding_5: {shape: [2, 2, 2, 2, 2], window_dimensions: [2, 2, 2, 2, 2], padding: [[1, 1], [1, 1], [1, 1], [1, 1], [1, 1]]}
        cropping_5: {shape: [4, 4, 4, 4, 4], window_dimensions: [2, 2, 2, 2, 2], padding: [[-1, -1], [-1, -1], [-1, -1], [-1, -1], [-1, -1]]}
        base_dilation_5: {shape: [2, 2, 2, 2, 2], window_dimensions: [2, 2, 2, 2, 2], base_dilations: [2, 3, 2, 3, 2]}
        window_dilation_5: {shape: [4, 3, 4, 3, 4], window_dimensions: [2, 2, 2, 2, 2], window_dilations: [3, 2, 3, 2, 3]}
        stride_6: {shape: [4, 5, 4, 5, 4, 5], window_dimensions: [2, 2, 2, 2, 2, 2], window_strides: [2, 3, 2, 3, 2, 3]}
        padding_6: {shape: [2, 2, 2, 2, 2, 2], window_dimensions: [2, 2, 2, 2, 2, 2], padding: [[1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1]]}
        cropping_6: {shape: [4, 4, 4, 4, 4, 4], window_dimensions: [2, 2, 2, 2, 2, 2], padding: [[-1, -1], [-1, -1], [-1, -1], [-1, -1], [-1, -1], [-1, -1]]}
        base_dilation_6: {shape: [2, 2, 2, 2, 2, 2], window_dimensions: [2, 2, 2, 2, 2, 2], base_dilations: [2, 3, 2, 3, 2, 3]}
        window_dilation_6: {shape: [4, 3, 4, 3, 4, 3], window_dimensions: [2, 2, 2, 2, 2, 2], window_dilations: [3, 2, 3, 2, 3, 2]}
        stride_7: {shape: [4, 5, 4, 5, 4, 5, 4], window_dimensions: [2, 2, 2, 2, 2, 2, 2], window_strides: [2, 3, 2, 3, 2, 3, 2]}
        padding_7: {shape: [2, 2, 2, 2, 2, 2, 2], window_dimensions: [2, 2, 2, 2, 2, 2, 2], padding: [[1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1]]}
        cropping_7: {shape: [4, 4, 4, 4, 4, 4, 4], window_dimensions: [2, 2, 2, 2, 2, 2, 2], padding: [[-1, -1], [-1, -1], [-1, -1], [-1, -1], [-1, -1], [-1, -1], [-1, -1]]}
        base_dilation_7: {shape: [2, 2, 2, 2, 2, 2, 2], window_dimensions: [2, 2, 2, 2, 2, 2, 2], base_dilations: [2, 3, 2, 3, 2, 3, 2]}
        window_dilation_7: {shape: [4, 3, 4, 3, 4, 3, 4], window_dimensions: [2, 2, 2, 2, 2, 2, 2], window_dilations: [3, 2, 3, 2, 3, 2, 3]}
      reducer: [add, max]
      data: [scattered, negative]

  # An axis whose window is 1 is easily taken for a batch axis, and its attributes forgotten.
  - name: unit_window_axes
    reducer: add
    dtype: i32
    data: exact
    matrix:
      form:
        leading_2:
          shape: [3, 3]
          window_dimensions: [1, 2]
          window_strides: [2, 1]
          padding: [[2, -1], [0, 0]]
        last_2:
          shape: [3, 3]
          window_dimensions: [2, 1]
          window_strides: [1, 2]
          padding: [[0, 0], [-1, 2]]
        leading_3:
          shape: [3, 3, 3]
          window_dimensions: [1, 1, 2]
          window_strides: [2, 2, 1]
          padding: [[2, -1], [2, -1], [0, 0]]
        last_3:
          shape: [3, 3, 3]
          window_dimensions: [2, 2, 1]
          window_strides: [1, 1, 2]
          padding: [[0, 0], [0, 0], [-1, 2]]
        leading_4:
          shape: [3, 3, 3, 3]
          window_dimensions: [1, 1, 1, 2]
          window_strides: [2, 2, 2, 1]
          padding: [[2, -1], [2, -1], [2, -1], [0, 0]]
        last_4:
          shape: [3, 3, 3, 3]
          window_dimensions: [2, 2, 2, 1]
          window_strides: [1, 1, 1, 2]
          padding: [[0, 0], [0, 0], [0, 0], [-1, 2]]
        leading_5:
          shape: [3, 3, 3, 3, 3]
          window_dimensions: [1, 1, 1, 1, 2]
          window_strides: [2, 2, 2, 2, 1]
          padding: [[2, -1], [2, -1], [2, -1], [2, -1], [0, 0]]
        last_5:
          shape: [3, 3, 3, 3, 3]
          window_dimensions: [2, 2, 2, 2, 1]
          window_strides: [1, 1, 1, 1, 2]
          padding: [[0, 0], [0, 0], [0, 0], [0, 0], [-1, 2]]
        leading_6:
          shape: [3, 3, 3, 3, 3, 3]
          window_dimensions: [1, 1, 1, 1, 1, 2]
          window_strides: [2, 2, 2, 2, 2, 1]
          padding: [[2, -1], [2, -1], [2, -1], [2, -1], [2, -1], [0, 0]]
        last_6:
          shape: [3, 3, 3, 3, 3, 3]
          window_dimensions: [2, 2, 2, 2, 2, 1]
          window_strides: [1, 1, 1, 1, 1, 2]
          padding: [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [-1, 2]]
        leading_7:
          shape: [3, 3, 3, 3, 3, 3, 3]
          window_dimensions: [1, 1, 1, 1, 1, 1, 2]
          window_strides: [2, 2, 2, 2, 2, 2, 1]
          padding: [[2, -1], [2, -1], [2, -1], [2, -1], [2, -1], [2, -1], [0, 0]]
        last_7:
          shape: [3, 3, 3, 3, 3, 3, 3]
          window_dimensions: [2, 2, 2, 2, 2, 2, 1]
          window_strides: [1, 1, 1, 1, 1, 1, 2]
          padding: [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [-1, 2]]
