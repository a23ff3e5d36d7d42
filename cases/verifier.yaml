# A counterpart of each of the 35 functions in MLIR-HLO's verifier test for reduce_window
# (TensorFlow authors, Apache-2.0), in that file's order. docs/verdicts.md lists what has changed.
defaults:
  tags: verifier
  dtype: [f32, i32]
  shape: [4, 2]
  reducer: add
  window_dimensions: [5, 1]
  window_strides: [3, 1]
  padding: [[2, 2], [0, 0]]
cases:
  - name: verify_two_operands
    init_as: argument
  # Valid when that file was written; both dialects now require ranked tensors.
  - name: verify_unranked
    invalid: I1
    signature: {inputs: ["*xf32", "4x?xi32"], results: ["?x?xf32", "*xi32"]}
  - name: verify_body_on_columns
    dtype: f32
    window_dimensions: [4, 2]
    signature: {inits: [4xf32], body_arguments: [4xf32, 4xf32], body_results: [4xf32]}
  - name: verify_body_on_rows
    dtype: f32
    window_dimensions: [4, 2]
    signature: {inits: [2xf32], body_arguments: [2xf32, 2xf32], body_results: [2xf32]}

  - {name: verify_no_operands, invalid: C1, signature: {inputs: [], inits: []}}
  - {name: verify_inputs_differ, invalid: C2, signature: {inputs: [4x2xf32, 4x3xi32]}}
  - {name: verify_window_length, invalid: C4, window_dimensions: [5]}
  - {name: verify_window_absent, invalid: C4, window_dimensions: absent}
  - {name: verify_strides_length, invalid: C6, window_strides: [1]}
  - {name: verify_base_dilations_length, invalid: C8, base_dilations: [1]}
  - {name: verify_window_dilations_length, invalid: C10, window_dilations: [1]}
  - {name: verify_padding_length, invalid: C12, padding: [[2, 2]]}
  - {name: verify_padding_column, invalid: C12, padding: [[2], [2], [0], [0]]}
  - {name: verify_padding_flat, invalid: C12, padding: [2, 2, 0, 0, 0]}
  - {name: verify_window_zero, invalid: C5, window_dimensions: [5, 0]}
  - {name: verify_stride_zero, invalid: C7, window_strides: [0, 1]}
  - {name: verify_base_dilation_zero, invalid: C9, base_dilations: [1, 0]}
  - {name: verify_window_dilation_zero, invalid: C11, window_dilations: [0, 1]}

  - {name: verify_result_count, invalid: C1, signature: {results: [2x2xf32]}}
  - {name: verify_result_shapes, invalid: C14, signature: {results: [2x2xf32, 2x3xi32]}}
  - {name: verify_result_type, invalid: C16, signature: {results: [2x2xi32, 2x2xi32]}}

  - name: verify_body_too_few_arguments
    invalid: C13
    signature: {body_arguments: [f32, f32], body_results: [f32]}
  - {name: verify_body_gives_nothing, invalid: C13, signature: {body_results: []}}
  - {name: verify_body_gives_three, invalid: C13, signature: {body_results: [f32, i32, f32]}}
  - name: verify_body_on_bare_scalars
    invalid: C13
    signature:
      body_arguments: [scalar f32, scalar i32, scalar f32, scalar i32]
      body_results: [scalar f32, scalar i32]
  - {name: verify_body_gives_tuple, invalid: C13, signature: {body_results: [tuple f32, f32]}}
  - {name: verify_body_results_swapped, invalid: C13, signature: {body_results: [i32, f32]}}
  - {name: verify_body_result_repeated, invalid: C13, signature: {body_results: [f32, f32]}}
  - {name: verify_body_arguments_swapped, invalid: C13, signature: {body_arguments: [f32, i32, i32, f32]}}
  - {name: verify_inits_swapped, invalid: C3, signature: {inits: [i32, f32]}}
  - {name: verify_inputs_swapped, invalid: C3, signature: {inputs: [4x2xi32, 4x2xf32]}}
  - name: verify_body_rank_too_high
    invalid: C13
    dtype: f32
    shape: []
    window_dimensions: []
    window_strides: []
    padding: []
    signature: {inits: [1xf32], body_arguments: [1xf32, 1xf32], body_results: [1xf32]}
  - name: verify_body_not_a_slice
    invalid: C13
    dtype: f32
    signature: &whole_window {inits: [4x2xf32], body_arguments: [4x2xf32, 4x2xf32], body_results: [4x2xf32]}
  - name: verify_body_on_whole_window
    dtype: f32
    window_dimensions: [4, 2]
    signature: *whole_window
  # The original file has the tuple case twice; here the tuple comes second.
  - {name: verify_body_gives_tuple_last, invalid: C13, signature: {body_results: [f32, tuple i32]}}

  # The ranked form of verify_unranked, which is still valid.
  - name: dynamic_sizes
    signature: {inputs: ["?x?xf32", "4x?xi32"], results: ["?x?xf32", "2x?xi32"]}
