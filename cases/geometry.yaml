# The five attributes, alone and together, and the order in which they apply.
defaults: {tags: geometry}
cases:
  - name: line
    shape: [11]
    window_dimensions: [3]
    matrix:
      window_strides: [[1], [2], [4]]
      padding: [[[0, 0]], [[2, 0]], [[0, 1]], [[-2, 3]], [[1, -3]]]
      dilations:
        none: {}
        base: {base_dilations: [3]}
        window: {window_dilations: [2]}
        both: {base_dilations: [2], window_dilations: [3]}
      kind:
        add: {dtype: i32, reducer: add}
        max: {dtype: f32, reducer: max}
      data: [scattered, negative]

  # No two axes agree, so swapping or sharing an attribute between them shows.
  - name: plane
    shape: [8, 11]
    window_dimensions: [3, 2]
    matrix:
      attribute:
        strides: {window_strides: [2, 3]}
        low: {padding: [[2, 0], [1, 0]]}
        high: {padding: [[0, 1], [0, 3]]}
        crop: {padding: [[-1, -2], [-3, 0]]}
        crop_and_pad: {padding: [[2, -1], [-2, 1]], window_strides: [3, 2]}
        same: {padding: SAME, window_strides: [2, 3], window_dilations: [2, 1]}
        base: {base_dilations: [2, 3]}
        base_first: {base_dilations: [3, 1], padding: [[-2, -1], [0, 0]]}
        window: {window_dilations: [2, 4]}
        aligned: {base_dilations: [2, 2], window_dilations: [2, 2], window_strides: [2, 2]}
        all:
          window_strides: [2, 3]
          padding: [[3, -1], [-2, 4]]
          base_dilations: [3, 2]
          window_dilations: [2, 3]
      kind:
        f32_add: {reducer: add}
        f32_min: {reducer: min}
        f64_mul: {dtype: f64, reducer: mul}
        i8_max: {dtype: i8, reducer: max}
        i64_add: {dtype: i64, reducer: add}
        u8_min: {dtype: u8, reducer: min}
        f16_max: {dtype: f16, reducer: max}
        bool_or: {dtype: bool, reducer: or}
        u32_and: {dtype: u32, reducer: and}
        logaddexp: {reducer: logaddexp}
      data: [scattered, negative, random]

  - name: ranks
    matrix:
      rank:
        "3": {shape: [4, 5, 6], window_dimensions: [2, 3, 2], window_strides: [1, 2, 3]}
        3_edges:
          shape: [4, 5, 3]
          window_dimensions: [3, 1, 2]
          padding: [[1, 0], [-1, 2], [0, 1]]
          base_dilations: [1, 2, 3]
          window_dilations: [1, 1, 2]
        "4": {shape: [3, 4, 5, 4], window_dimensions: [2, 2, 3, 2], window_strides: [1, 2, 1, 2]}
        4_edges:
          shape: [3, 2, 4, 3]
          window_dimensions: [2, 1, 2, 2]
          padding: [[1, 0], [0, 1], [-1, 0], [2, 1]]
          base_dilations: [2, 1, 1, 2]
          window_dilations: [1, 1, 2, 3]
        "5": {shape: [3, 2, 4, 3, 3], window_dimensions: [2, 1, 3, 2, 2]}
        5_edges:
          shape: [3, 2, 3, 2, 4]
          window_dimensions: [2, 1, 2, 1, 2]
          window_strides: [2, 1, 1, 1, 2]
          padding: [[1, 0], [0, 0], [0, -1], [0, 1], [1, 2]]
          base_dilations: [1, 2, 1, 1, 2]
          window_dilations: [2, 1, 1, 1, 2]
        "6": {shape: [3, 2, 2, 3, 2, 3], window_dimensions: [2, 1, 2, 2, 1, 2]}
        6_edges:
          shape: [2, 2, 3, 2, 2, 3]
          window_dimensions: [2, 1, 2, 1, 1, 2]
          window_strides: [1, 1, 1, 1, 2, 2]
          padding: [[1, 0], [0, 0], [0, -1], [0, 0], [0, 1], [2, 0]]
          base_dilations: [2, 1, 1, 1, 1, 2]
        "7": {shape: [3, 2, 2, 2, 2, 2, 3], window_dimensions: [2, 1, 2, 1, 2, 1, 2]}
        7_edges:
          shape: [2, 2, 1, 2, 3, 2, 4]
          window_dimensions: [2, 1, 1, 2, 1, 1, 2]
          window_strides: [1, 1, 1, 1, 2, 1, 2]
          padding: [[0, 1], [0, 0], [1, 0], [0, 0], [0, 0], [-1, 0], [1, 1]]
          window_dilations: [1, 1, 1, 1, 1, 1, 2]
      kind:
        add: {reducer: add}
        max: {dtype: i32, reducer: max}
        min: {dtype: f64, reducer: min}
      data: [scattered, negative]

  # An attribute written at its default must mean what leaving it out means.
  - name: defaults_written
    shape: [5, 4]
    window_dimensions: [2, 2]
    data: scattered
    matrix:
      written:
        none: {}
        strides: {window_strides: [1, 1]}
        padding: {padding: VALID}
        all: {window_strides: [1, 1], padding: VALID, base_dilations: [1, 1], window_dilations: [1, 1]}
      reducer: [add, max]
