# One operand and one mistake, so that as many backends as possible can be asked to refuse it.
defaults:
  tags: invalid
  shape: [4, 6]
  reducer: add
  window_dimensions: [2, 2]
cases:
  - {name: no_init, invalid: C1, signature: {inits: []}}
  - {name: init_of_other_type, invalid: C3, signature: {inits: [i32]}}
  - {name: window_too_short, invalid: C4, window_dimensions: [2]}
  - {name: window_too_long, invalid: C4, window_dimensions: [2, 2, 1]}
  - {name: window_zero, invalid: C5, window_dimensions: [2, 0]}
  - {name: window_negative, invalid: C5, window_dimensions: [-1, 2]}
  - {name: strides_too_short, invalid: C6, window_strides: [1]}
  - {name: strides_too_long, invalid: C6, window_strides: [1, 1, 1]}
  - {name: stride_zero, invalid: C7, window_strides: [1, 0]}
  - {name: stride_negative, invalid: C7, window_strides: [-1, 1]}
  - {name: base_dilations_too_short, invalid: C8, base_dilations: [1]}
  - {name: base_dilations_too_long, invalid: C8, base_dilations: [1, 1, 1]}
  - {name: base_dilation_zero, invalid: C9, base_dilations: [0, 1]}
  - {name: base_dilation_negative, invalid: C9, base_dilations: [1, -1]}
  - {name: window_dilations_too_short, invalid: C10, window_dilations: [1]}
  - {name: window_dilations_too_long, invalid: C10, window_dilations: [1, 1, 1]}
  - {name: window_dilation_zero, invalid: C11, window_dilations: [1, 0]}
  - {name: window_dilation_negative, invalid: C11, window_dilations: [-1, 1]}
  - {name: padding_too_short, invalid: C12, padding: [[1, 1]]}
  - {name: padding_too_long, invalid: C12, padding: [[0, 0], [0, 0], [1, 1]]}
  - {name: padding_triples, invalid: C12, padding: [[0, 0, 0], [1, 1, 0]]}
  - {name: narrower_accumulator, invalid: C13, accumulator: f16}
  - {name: results_differ, invalid: C14, dtype: [f32, f32], signature: {results: [3x5xf32, 3x4xf32]}}
  - {name: result_too_large, invalid: C15, signature: {results: [4x6xf32]}}
  - {name: result_of_other_type, invalid: C16, signature: {results: [3x5xi32]}}
