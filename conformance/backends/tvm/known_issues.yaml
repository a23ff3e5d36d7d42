issues:
  - id: tvm-infinity-clamped
    class: wrong answer
    owner: apache/tvm
    backend: &relax [tvm, tvm-tflite-stablehlo, tvm-tflite-pool, tvm-converter, tvm-onnx]
    when: identity_window
    symptom: {status: mismatch, kind: value, expected: inf, actual: limit}
    reason: >
      TVM's min and max give the largest finite value for an infinity. Its reductions start from `min_value`
      or `max_value`, and its max pool pads with the first.
    example: {data: [[[[-inf], [-inf]]]], reducer: max, window_dimensions: [1, 1, 2, 1]}

  - id: tvm-nan-dropped
    class: wrong answer
    owner: apache/tvm
    backend: *relax
    when: nan or negative_zero, min or max
    symptom:
      - {status: mismatch, kind: nan, expected: nan}
      - {status: mismatch, kind: zero_sign}
    reason: >
      TVM's min and max lose NaN, and do not order -0 below +0. Its LLVM code generator writes the max as `a >
      b ? a : b`.
    upstream: https://github.com/apache/tvm/issues/19579
    example: {data: [[[[5], [nan], [1]]]], reducer: max, window_dimensions: [1, 1, 3, 1]}

  - id: tvm-times-zero-folded
    class: intended
    owner: apache/tvm
    backend: tvm
    when: float, mul, zero_init, custom_init, not init_argument
    symptom:
      - {status: mismatch, kind: zero_sign}
      - {status: mismatch, kind: nan, expected: nan, actual: zero}
    reason: >
      TVM folds a float times the constant zero to zero, which loses NaN and the sign. Its `const_fold.h` does
      so explicitly.
    example: {data: [inf], reducer: mul, init: 0, window_dimensions: [1]}

  - id: tvm-bfloat16-tuple-reduction
    class: refusal
    owner: apache/tvm
    backend: tvm
    when: ['bf16, argmax or argmin or select_ge or select_le', 'bf16, jvp, max or min']
    symptom: {status: error, stage: compile, message: "StructuralEqual()(value->ty, var->ty)"}
    reason: TVM fails an internal type check on a reduction over a tuple that holds bfloat16.
    example: {shape: [2], dtype: bf16, reducer: argmax, window_dimensions: [2]}

  - id: tvm-constant-cast-out-of-range
    class: refusal
    owner: apache/tvm
    backend: tvm
    when: init_wraps, not init_argument
    symptom: {status: error, stage: compile, message: ["RuntimeError: Python integer", Python int too large]}
    reason: Relax's astype fails on an integer constant that the new type cannot hold, though it wraps any other value.
    example: {data: [1], dtype: i8, accumulator: u32, reducer: max, window_dimensions: [1]}

  - id: tvm-dilate-infinite-fill
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when:
      - f16 or f32, base_dilation, min or max or infinity, not init_argument
      - f16 or f32, interior_pad, infinity
    symptom: {status: error, stage: compile, message: "argument of type 'PrimType' is not iterable"}
    reason: topi.full raises a TypeError on an infinite value, so DILATE cannot be imported with one.
    example: {data: [1, 2], reducer: max, window_dimensions: [1], base_dilations: [2]}

  - id: tvm-dilate-empty
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when: empty_input, base_dilation
    symptom: {status: error, stage: compile, message: [The type is not populated, out of bounds]}
    reason: TVM's DILATE converter fails on an empty input.
    example: {shape: [0, 3], reducer: add, window_dimensions: [1, 1], base_dilations: [1, 2]}

  - id: tvm-pad-runtime-value
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when: padding, init_argument
    symptom: {status: error, stage: compile, message: a bytes-like object is required}
    reason: TVM's PADV2 converter reads the pad value as a constant even when it is an input.
    example: {data: [1], reducer: add, init_as: argument, window_dimensions: [1], padding: [[1, 0]]}

  - id: tvm-pad-value-rounded
    class: wrong answer
    owner: apache/tvm
    backend: [tvm, tvm-tflite, tvm-converter]
    when:
      tvm: &in_a_pad [pad_beyond_double, 'u64, pad, extreme']
      tvm-converter: *in_a_pad
      tvm-tflite:
        - pad_beyond_double
        - u64, pad, extreme
        - init_beyond_double, padding, not init_argument
        - u64, custom_init, extreme, padding, not init_argument
    symptom:
      - {status: mismatch, kind: value}
      - {status: error, stage: compile, message: [exceeds range of int64, "Expected `float` but got `ffi.BigInt`"]}
    reason: >
      TVM's pad rounds a 64-bit integer value to a double. It then pads with the wrong number, or fails if
      that is past the largest int64. `relax.nn.pad` takes its value as a float.
    example: {data: [1], dtype: i64, before: [pad: {padding: [[1, 0]], value: 9007199254740993}], reducer: add, window_dimensions: [1]}

  - id: tvm-pad-complex-value
    class: refusal
    owner: apache/tvm
    backend: [tvm-tflite, tvm-tflite-pool]
    when: ['c64, pad', 'c64, padding, not init_argument']
    symptom: {status: error, stage: compile, message: "Expected `float` but got `ffi.OpaquePyObject`"}
    reason: TVM's PADV2 converter raises a TypeError on a complex pad value.
    example: {shape: [1, 1, 1, 1], dtype: c64, reducer: max, window_dimensions: [1, 1, 1, 1], padding: [[0, 0], [1, 0], [0, 0], [0, 0]]}

  - id: tvm-complex-scalar-constant
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when: c64, base_dilation, not init_argument
    symptom: {status: error, stage: compile, message: Changing the dtype of a 0d array}
    reason: TVM's TFLite frontend cannot read a complex constant of rank 0, such as DILATE's fill.
    example: {data: [1, 2], dtype: c64, reducer: add, window_dimensions: [1], base_dilations: [2]}

  - id: tvm-dilate-complex
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when: c64, base_dilation, init_argument
    symptom: {status: error, stage: compile, message: "unknown dtype `complex64`"}
    reason: TVM's DILATE converter asks Relax for complex64, though the frontend holds it as pairs of floats.
    example: {data: [1, 2], dtype: c64, reducer: add, init_as: argument, window_dimensions: [1], base_dilations: [2]}

  - id: tvm-complex-transpose
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when: c64, transpose
    symptom: {status: error, stage: compile, message: PermuteDims expects the number of input axes}
    reason: TVM's TRANSPOSE converter fails on complex64, which the frontend holds with one more axis.
    example: {shape: [2, 3], dtype: c64, before: [transpose: [1, 0]], reducer: add, window_dimensions: [1, 1]}

  - id: tvm-input-type-lookup
    class: refusal
    owner: apache/tvm
    backend: [tvm-tflite, tvm-tflite-stablehlo, tvm-tflite-pool, tvm-converter]
    when: f64 or c128 or u16 or bf16 or from_float64 or from_uint16 or from_bfloat16
    symptom: {status: error, stage: compile, message: ["KeyError: 10", "KeyError: 11", "KeyError: 16", "KeyError: 18"]}
    reason: >
      TVM's TFLite frontend raises a bare KeyError for an input of float64, complex128, uint16 or
      bfloat16. It neither imports the model nor says that it lacks the type.
    example: {shape: [1, 1, 1, 1], dtype: f64, reducer: max, window_dimensions: [1, 1, 1, 1]}

  - id: tvm-cast-constant
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite
    when: accumulator, not init_argument
    symptom: {status: error, stage: compile, message: "KeyError: 't"}
    reason: TVM's CAST converter raises a KeyError when its input is a constant.
    example: {data: [1], dtype: i8, accumulator: i32, reducer: add, window_dimensions: [1]}

  - id: tvm-stablehlo-importer-broken
    class: refusal
    owner: apache/tvm
    backend: tvm-stablehlo
    when: not invalid
    symptom: {status: error, stage: compile, message: "ShapedType' has no attribute 'isinstance'"}
    reason: >
      TVM's StableHLO importer fails on every module. It calls a method that jaxlib no longer has; TVM's own
      tests pin jax 0.4.
    example: {shape: [1, 2, 2, 1], reducer: max, window_dimensions: [1, 2, 2, 1]}

  - id: tvm-bool-identity-refused
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite-stablehlo
    when: bool or c64, max
    symptom: {status: error, stage: compile, message: init value must match the reducer identity}
    reason: TVM's STABLEHLO_REDUCE_WINDOW converter does not know the identity of max for bool or complex64.
    example: {shape: [1, 1, 1, 1], dtype: bool, reducer: max, window_dimensions: [1, 1, 1, 1]}

  - id: tvm-pool-negative-size
    class: refusal
    owner: apache/tvm
    backend: [tvm-tflite-stablehlo, tvm-tflite-pool]
    when: empty_output
    symptom: {status: error, message: "std::bad_alloc"}
    reason: TVM's max pool fails to allocate its result when the window is far wider than the input.
    example: {shape: [1, 1, 1, 1], reducer: max, window_dimensions: [1, 1, 3, 1]}

  - id: tvm-uint64-constant
    class: refusal
    owner: apache/tvm
    backend: tvm
    versions: "<0.27"
    when:
      - u64, add or mul or min or max, init_beyond_double or init_wraps, not init_argument
      - u64, add or mul or min or max, custom_init, extreme, not init_argument
    symptom: {status: error, stage: compile, message: "but got `ffi.BigInt`"}
    reason: TVM cannot make a constant of a uint64 above the largest int64.
    example: {data: [1], dtype: u64, reducer: min, window_dimensions: [1]}

  - id: tvm-quantized-average-truncated
    class: wrong answer
    owner: apache/tvm
    backend: tvm-tflite-pool
    when: mean, i8 or u8 or i16
    symptom: {status: mismatch, kind: value}
    reason: >
      TVM's TFLite importer rounds a quantized average toward zero, and not to the nearest integer.
      `convert_pool2d` averages in int32.
    upstream: https://github.com/apache/tvm/issues/20298
    example: {data: [[[[1], [2]], [[2], [2]]]], dtype: i8, reducer: mean, window_dimensions: [1, 2, 2, 1]}

  - id: tvm-integer-average-widened
    class: wrong answer
    owner: apache/tvm
    backend: tvm-tflite-pool
    when: mean, i32
    symptom: {status: mismatch, kind: dtype}
    reason: TVM's average pool of int32 gives int64.
    example: {data: [[[[1], [3]]]], dtype: i32, reducer: mean, window_dimensions: [1, 1, 2, 1]}

  - id: tvm-max-pool-type-unchecked
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite-pool
    when: max, bool or c64
    symptom: {status: error, stage: compile, message: [Cannot decide min_value, 'name="relax.nn.max_pool2d"']}
    reason: TVM's TFLite importer fails an internal check on a max pool of bool or complex64, and does not say that it lacks the type.
    example: {shape: [1, 1, 2, 1], dtype: bool, reducer: max, window_dimensions: [1, 1, 2, 1]}

  - id: tvm-onnx-same-lower-shape
    class: wrong answer
    owner: apache/tvm
    backend: tvm-onnx
    when: max, same_lower, stride
    symptom:
      - {status: mismatch, kind: shape}
      - {status: error, message: [cannot make uint from negative value, var_arg_map_]} # no window is left
    reason: >
      TVM's ONNX importer rounds the size of a MaxPool with SAME_LOWER down, and not up. Its `Pool` converter
      uses `floor` for that mode.
    upstream: https://github.com/apache/tvm/pull/20404
    workaround: &pads Write the padding out in `pads`, in place of `auto_pad`.
    example: {shape: [1, 1, 3], reducer: max, pool: {layout: NCHW, window: 2, stride: 2, padding: SAME_LOWER}}

  - id: tvm-onnx-same-ignores-dilation
    class: wrong answer
    owner: apache/tvm
    backend: tvm-onnx
    when: mean, same or same_lower, window_dilation
    symptom:
      - {status: mismatch, kind: [shape, value, nan]}
      - {status: error, message: [negative dimensions are not allowed, cannot make uint from negative value, "std::bad_alloc"]}
    reason: >
      TVM's ONNX importer works out the `auto_pad` of an AveragePool without its dilation. `get_pad_pair` is
      given the kernel's size, and not its span.
    upstream: https://github.com/apache/tvm/pull/20404
    workaround: *pads
    example:
      shape: [1, 1, 4]
      reducer: mean
      count_include_pad: false
      pool: {layout: NCHW, window: 2, stride: 1, dilation: 2, padding: SAME}

  - id: tvm-onnx-same-dynamic
    class: refusal
    owner: apache/tvm
    backend: tvm-onnx
    when: max, same or same_lower, dynamic
    symptom: {status: error, stage: compile, message: "real number, not 'Var'"}
    reason: >
      TVM's ONNX importer raises a TypeError on a MaxPool with `auto_pad` if any size is dynamic, even the
      batch.
    upstream: https://github.com/apache/tvm/pull/20404
    workaround: *pads
    example: {shape: [1, 1, 4], reducer: max, pool: {layout: NCHW, window: 3, stride: 1, padding: SAME}, dynamic: [0]}

  - id: tvm-several-operands-asserted
    class: refusal
    owner: apache/tvm
    backend: tvm-converter
    when:
      - several_operands
      - jvp, max or min or custom_init # JAX writes these with two operands
    symptom: {status: error, stage: compile, message: input tensors length should be 2}
    reason: TVM's STABLEHLO_REDUCE_WINDOW converter fails an assertion on several operands, and does not say that it lacks them.
    example: {shape: [2], reducer: argmax, window_dimensions: [2]}

  - id: tvm-empty-constant
    class: refusal
    owner: apache/tvm
    backend: tvm-converter
    when: empty_output, output_axis_0 >= 1
    symptom: {status: error, stage: compile, message: Invalid DLTensor file format}
    reason: TVM cannot compile a model whose result is an empty constant, which is what the converter makes of an empty result.
    example: {shape: [1, 1, 1, 1], reducer: max, window_dimensions: [1, 1, 3, 1]}

  - id: tvm-strided-sum-invalid-llvm
    class: refusal
    owner: apache/tvm
    backend: [tvm-onnx, tvm-tflite]
    when: add or mean, stride
    symptom: {status: error, stage: compile, message: Instruction does not dominate all uses}
    reason: For a few sizes of a strided sum or average, the code that TVM has LLVM vectorise fails LLVM's own verifier.
    example: {shape: [1, 4, 20, 10], reducer: mean, pool: {layout: NCHW, window: [2, 4], stride: [2, 1], dilation: [1, 3]}}

  - id: tvm-cumsum-type-unchecked
    class: refusal
    owner: apache/tvm
    backend: tvm-tflite-pool
    when: add, bool or c64
    symptom: {status: error, stage: compile, message: ["MatchesCode(DLDataTypeCode::kDLFloat)", "unknown dtype `complex64`"]}
    reason: TVM's TFLite importer fails an internal check on a CUMSUM of bool or complex64, and does not say that it lacks the type.
    example: {shape: [2], dtype: bool, reducer: add, scan: {axis: 0}}

  - id: tvm-constant-operand-lookup
    class: refusal
    owner: apache/tvm
    backend: tvm-converter
    when: integer, mean, padding
    symptom: {status: error, stage: compile, message: "KeyError: 'jit(main)"}
    reason: TVM's TFLite importer raises a KeyError on the constant divisors of a converted integer running mean.
    example: {data: [1, 1], dtype: i8, reducer: mean, count_include_pad: false, scan: {axis: 0}}
