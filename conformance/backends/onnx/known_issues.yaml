issues:
  - id: onnxruntime-nan-dropped
    class: wrong answer
    owner: microsoft/onnxruntime
    backend: onnxruntime
    when: max, nan or negative_zero
    symptom:
      - {status: mismatch, kind: nan, expected: nan}
      - {status: mismatch, kind: zero_sign}
    reason: >
      ONNX Runtime's max pools lose NaN, and do not order -0 below +0. MLAS reduces with `std::max` and its
      vector form, which keep one side whenever the comparison is false.
    example: {data: [[[5, nan, 1]]], reducer: max, window_dimensions: [1, 1, 3]}

  - id: onnxruntime-infinity-clamped
    class: wrong answer
    owner: microsoft/onnxruntime
    backend: onnxruntime
    when: max, identity_window
    symptom: {status: mismatch, kind: infinity}
    reason: >
      ONNX Runtime's max pools give the least finite value for -inf. `MLAS_MAXIMUM_POOLING` starts from
      `lowest()`.
    example: {data: [[[-inf, -inf]]], reducer: max, window_dimensions: [1, 1, 2]}

  - id: onnxruntime-same-ignores-dilation
    class: wrong answer
    owner: microsoft/onnxruntime
    backend: onnxruntime
    when: same or same_lower, window_dilation
    symptom:
      - {status: mismatch, kind: [shape, value, nan, zero_sign]}
      - {status: error, stage: run, message: [pool_attributes.h, padding values must be non-negative]}
    reason: >
      ONNX Runtime works out `auto_pad` without the window's dilation. `ComputeSizePadDilations` pads for the
      kernel's size, and not for its span.
    workaround: Write the padding out in `pads`, in place of `auto_pad`.
    example: {shape: [1, 1, 4], reducer: max, pool: {layout: NCHW, window: 2, stride: 1, dilation: 2, padding: SAME}}

  - id: onnxruntime-quantized-average-dilated
    class: refusal
    owner: microsoft/onnxruntime
    backend: onnxruntime
    when: mean, i8 or u8, window_dilation
    symptom: {status: error, stage: compile, message: "Unrecognized attribute: dilations"}
    reason: ONNX Runtime fuses a quantized, dilated AveragePool into an op of its own that has no dilations, and then refuses its own graph.
    workaround: &unfused Set the session's config entry `session.disable_quant_qdq` to `1`.
    example: {shape: [1, 1, 3], dtype: u8, reducer: mean, pool: {layout: NCHW, window: 2, stride: 1, dilation: 2}}

  - id: onnxruntime-quantized-overhang-counted
    class: wrong answer
    owner: microsoft/onnxruntime
    backend: onnxruntime
    when: mean, i8 or u8, overhang
    symptom: {status: mismatch, kind: value}
    reason: >
      With `ceil_mode` and `count_include_pad`, ONNX Runtime's quantized average also counts what the last
      window overhangs. QLinearAveragePool always divides by the kernel's size. The float average does not.
    workaround: *unfused
    example:
      data: [[[90, 90, 90, 90]]]
      dtype: u8
      reducer: mean
      count_include_pad: true
      pool: {layout: NCHW, window: 3, stride: 2, padding: 1, ceil_mode: true}

  - id: onnxruntime-int8-transpose-retyped
    class: refusal
    owner: microsoft/onnxruntime
    backend: onnxruntime
    when: i8, mean, channels_last, ceil_mode or overhang
    symptom: {status: error, stage: compile, message: output_dtype INT8 does not match y_zero_point type UINT8}
    reason: >
      From operator set 21, ONNX Runtime cannot load an int8 pool between two transposes. It changes the
      zero point to uint8, and leaves the `output_dtype` of a QuantizeLinear that it has added itself.
    workaround: *unfused
    example: {shape: [1, 3, 2], dtype: i8, reducer: mean, pool: {layout: NHWC, window: 2, stride: 2, ceil_mode: true}}
