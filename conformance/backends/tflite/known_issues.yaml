issues:
  - id: tflite-nan-dropped
    class: wrong answer
    owner: google-ai-edge/LiteRT
    backend: &all [tflite, tflite-stablehlo, litert, litert-stablehlo, tflite-converter]
    when: nan or negative_zero, min or max
    symptom:
      - {status: mismatch, kind: nan, expected: nan}
      - {status: mismatch, kind: zero_sign}
    reason: >
      TFLite's min and max lose NaN, and do not order -0 below +0. `stablehlo_reduce_window.cc` computes the
      max as `a >= b ? a : b`.
    example: {data: [5, nan, 1], reducer: max, window_dimensions: [3]}

  - id: tflite-empty-dilation-segfault
    class: crash
    owner: google-ai-edge/LiteRT
    backend: [tflite, tflite-stablehlo, tflite-converter, litert, litert-stablehlo]
    when: empty_input, base_dilation
    symptom: {status: crash, stage: run, signal: SIGSEGV}
    reason: >
      TFLite crashes when it dilates one axis of an input that is empty along another. DILATE and
      STABLEHLO_REDUCE_WINDOW both do.
    example: {shape: [0, 3], reducer: max, window_dimensions: [1, 1], base_dilations: [1, 2], padding: [[0, 1], [0, 0]]}

  - id: tflite-empty-axis-dilated
    class: refusal
    owner: google-ai-edge/LiteRT
    backend: *all
    when: empty_input, base_dilation
    symptom: {status: error, stage: compile, message: BytesRequired number of}
    reason: TFLite gives an empty axis a negative size when it dilates it.
    example: {shape: [0], reducer: add, window_dimensions: [1], base_dilations: [3], padding: [[1, 1]]}

  - id: tflite-cropped-to-nothing
    class: intended
    owner: google-ai-edge/LiteRT
    backend: [tflite-stablehlo, litert-stablehlo]
    when: negative_padding or padding, empty_output
    symptom: {status: error, message: [gives an empty tensor, BytesRequired number of]}
    reason: >
      STABLEHLO_REDUCE_WINDOW refuses an input that is empty after padding and cropping. It does so on
      purpose.
    example: {data: [1, 2], reducer: add, window_dimensions: [1], padding: [[-1, -1]]}

  - id: tflite-pad-empty-shape
    class: intended
    owner: google-ai-edge/LiteRT
    backend: [tflite, litert, tflite-stablehlo, litert-stablehlo]
    when: # where our models have that op in place of PADV2 and SLICE
      tflite:
        - empty_output, cropped_away or empty_input, padding or negative_padding, f64 or rank >= 6, rank >= 2
        - empty_output, cropped_away or empty_input, negative_padding, dynamic, rank >= 2
        - &wide_pad empty_pad, f64 or step_rank >= 6, step_rank >= 2
        - &dynamic_crop empty_pad, cropping_pad, dynamic, step_rank >= 2
      tflite-stablehlo: [*wide_pad, *dynamic_crop]
      litert-stablehlo: [*wide_pad, *dynamic_crop]
    symptom:
      - {status: mismatch, kind: shape}
      - {status: error, stage: run, message: gives an empty tensor} # the window is given that shape
    reason: >
      STABLEHLO_PAD makes every axis of its result empty when one of them is. The kernel has a branch that
      does just this.
    example: {shape: [0, 1], dtype: f64, before: [pad: [[0, 0], [1, 0]]], reducer: max, window_dimensions: [1, 1]}

  - id: tflite-bool-add-wraps
    class: wrong answer
    owner: google-ai-edge/LiteRT
    backend: [tflite, tflite-stablehlo, litert, litert-stablehlo]
    when: bool, add, window_size >= 255
    symptom: {status: mismatch, kind: value, actual: zero}
    reason: TFLite adds bools as bytes, so 256 trues give false. The kernel dispatches bool as `int8_t`.
    workaround: Reduce with `or`.
    example: {shape: [256], data: ones, dtype: bool, reducer: add, window_dimensions: [256]}

  - id: tflite-and-is-logical
    class: wrong answer
    owner: google-ai-edge/LiteRT
    backend: [tflite-stablehlo, litert-stablehlo]
    when: bitwise_and
    symptom: {status: mismatch, kind: value, actual: finite}
    reason: >
      STABLEHLO_REDUCE_WINDOW takes a STABLEHLO_AND body for a logical and, so integers give 0 or 1.
      `stablehlo_reduce_window.cc` maps it to the function ALL, whatever the type.
    example: {data: [6, 12, 12], dtype: i32, reducer: and, window_dimensions: [2]}

  - id: tflite-attributes-unchecked
    class: leniency
    owner: google-ai-edge/LiteRT
    backend: [tflite, litert]
    when: C4 or C5 or C6 or C7 or C10 or C11
    symptom: {status: [accepted_invalid, crash]}
    reason: >
      REDUCE_WINDOW checks no attribute. It divides by a zero stride and reads past the end of a
      short vector, so it either crashes or runs.
    example: {data: [1, 2], reducer: add, window_dimensions: [1], window_strides: [0], invalid: C7}

  - id: tflite-long-window-attribute
    class: leniency
    owner: google-ai-edge/LiteRT
    backend: [tflite-stablehlo, litert-stablehlo]
    when: C4, not no_window
    symptom: {status: accepted_invalid}
    reason: STABLEHLO_REDUCE_WINDOW does not compare the number of window dimensions with the rank.
    example: {data: [1, 2], reducer: add, window_dimensions: [2, 1], invalid: C4}

  - id: converter-one-axis-padding
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: &converted [tflite-converter, tflite-int8, tvm-converter]
    when: rank_4, max or mean, partly_same, not count_include_pad, not base_dilation, not window_dilation
    symptom:
      - {status: mismatch, kind: shape}
      - {status: error, stage: compile, message: XNNPack delegate failed to reshape}
    reason: >
      The converter makes a SAME pool of a window that is padded along one axis only. `GetTFLPadding` passes
      over an unpadded axis, without asking whether SAME would pad it.
    workaround: >
      Pad with `jnp.pad` and pool with VALID. Use `mode="edge"` for a max. For a mean that does not count
      padding, divide by the counts afterwards.
    example: {shape: [1, 4, 4, 1], reducer: max, window_dimensions: [1, 3, 3, 1], padding: [[0, 0], [0, 0], [1, 1], [0, 0]]}

  - id: converter-infinity-clamped
    class: intended
    owner: tensorflow/tensorflow
    backend: tflite-converter
    when:
      - f32, infinity
      - f32, min or max, empty_window
    symptom: {status: mismatch, kind: value, expected: inf, actual: limit}
    reason: >
      The converter replaces an infinite init by the largest finite value. It has an option for this, which is
      on by default.
    workaround: Set the converter's `canonicalizing_inf_as_min_max_float` to `False`.
    example: {data: [-inf, -inf], reducer: max, window_dimensions: [2]}

  - id: converter-infinite-pad-clamped
    class: intended
    owner: tensorflow/tensorflow
    backend: [tflite-converter, tvm-converter]
    when: f32, pad, infinity
    symptom:
      - {status: mismatch, kind: value, expected: inf}
      - {status: mismatch, kind: nan, expected: nan}
    reason: >
      The converter replaces a pad's infinite value by the largest finite one, so a mean over it is finite. It
      has an option for this, which is on by default.
    workaround: Set the converter's `canonicalizing_inf_as_min_max_float` to `False`.
    example: {shape: [1, 1, 1, 1], before: [pad: {padding: [[0, 0], [1, 0], [0, 0], [0, 0]], value: -inf}], reducer: mean, window_dimensions: [1, 2, 1, 1]}

  - id: converter-crop-taken-for-same
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: *converted
    when: rank_4, max, negative_same
    symptom: {status: mismatch, kind: [value, nan, zero_sign, shape]}
    reason: >
      The converter takes a cropped max pool for a SAME one, and so drops the crop. It happens where the
      stride exceeds the window: `IsSamePaddingOnDim` then accepts a negative total.
    workaround: &slice_first Crop with a slice before the pool.
    example: {shape: [1, 4, 1, 1], reducer: max, window_dimensions: [1, 1, 1, 1], window_strides: [1, 2, 1, 1], padding: [[0, 0], [-1, 0], [0, 0], [0, 0]]}

  - id: converter-shift-dropped
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: *converted
    when: rank_4, max, negative_padding, float
    symptom:
      - {status: mismatch, kind: [value, nan, zero_sign]}
      - {status: error, message: [Pad value has to be greater, out of 32 bit int type range]}
    reason: >
      The converter turns the crop of a max pool into a PADV2 with negative amounts. If they cancel with
      padding on the other side, the PADV2 is dropped and the windows lie in the wrong places. Otherwise
      TFLite refuses the model.
    workaround: *slice_first
    example: {shape: [1, 1, 3, 1], reducer: max, window_dimensions: [1, 1, 2, 1], padding: [[0, 0], [0, 0], [1, -1], [0, 0]]}

  - id: converter-bool-min
    class: refusal
    owner: tensorflow/tensorflow
    backend: [tflite-converter, tvm-converter]
    when: bool, min
    symptom: {status: error, stage: compile, message: "'tf.Minimum' op operand"}
    reason: The converter turns a minimum of bools into tf.Minimum, which takes no bools.
    example: {data: [true, false], dtype: bool, reducer: min, window_dimensions: [2]}

  - id: converter-transposed-average
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: *converted
    when: rank_4, mean, transpose, channels_first_input or reshape or broadcast, not other_padding, not base_dilation, not window_dilation
    symptom: {status: mismatch, kind: [shape, value, nan]}
    reason: >
      The converter gives an average pool the wrong shape or order if a transpose from NCHW feeds it. Two
      transposes end up between the sum and the divide. `LegalizeAvgPool` looks through both, and puts back
      only one.
    example: {shape: [1, 2, 1, 3], before: [transpose: [0, 2, 3, 1]], reducer: mean, window_dimensions: [1, 1, 2, 1]}

  - id: converter-dynamic-pool-crashes
    class: crash
    owner: tensorflow/tensorflow
    backend: tflite-converter
    when: rank_4, max, dynamic_window, padding
    symptom: {status: crash, stage: compile, signal: SIGSEGV}
    reason: The converter crashes on a padded max pool whose height or width is dynamic.
    example: {shape: [1, 2, 1, 1], reducer: max, window_dimensions: [1, 1, 1, 1], padding: [[0, 0], [0, 1], [0, 0], [0, 0]], dynamic: [1]}

  - id: converter-dynamic-crop
    class: refusal
    owner: tensorflow/tensorflow
    backend: tflite-converter
    when: ['dynamic, cropping_pad', 'dynamic, vjp, pad']
    symptom:
      - {status: error, stage: compile, message: [Padding result in negative size, type mismatch island results, out of 32 bit int type range]}
      - {status: crash, stage: compile, signal: SIGABRT, message: is larger than limit index}
    reason: >
      The converter fails its own verifiers, or aborts, on a pad that crops an input with a dynamic size.
      The gradient of any pad is one that crops.
    example: {shape: [3], before: [pad: {padding: [[2, -1]], value: 5}], reducer: add, window_dimensions: [1], dynamic: [0]}

  - id: converter-overcropping-pad-aborts
    class: crash
    owner: tensorflow/tensorflow
    backend: *converted
    when: [cropped_away_pad, 'vjp, cropped_away or dynamic or padding_only_window']
    symptom: {status: crash, stage: compile, signal: SIGABRT, message: Failed to infer result type}
    reason: >
      The converter aborts on a pad that adds on one side and crops more than the input has on the other. It
      makes the crop a slice of the input, which then ends before it starts.
    example: {shape: [1, 1, 1, 1], before: [pad: {padding: [[0, 0], [2, -2], [0, 0], [0, 0]]}], reducer: max, window_dimensions: [1, 1, 1, 1]}

  - id: converter-pads-merged-without-interior
    class: refusal
    owner: tensorflow/tensorflow
    backend: *converted
    when: ['repeated_pad, interior_pad', 'vjp, repeated_slice']
    symptom: {status: error, stage: compile, message: "'mhlo.pad' op inferred type(s)"}
    reason: >
      The converter merges two pads into one although there is an interior, and then fails its own verifier.
      The gradient of a strided slice is such a pad.
    example: {shape: [1], before: [pad: [[0, 1]], pad: {interior: [1]}], reducer: add, window_dimensions: [1]}

  - id: converter-merged-pads-misplace
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: tflite-converter
    when: repeated_pad, interior_pad, cropping_pad
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      The converter puts elements in the wrong places where a pad that shifts them comes before one with an
      interior. `MergeConsecutivePad` adds up the two pads' amounts, and here the size comes out right, so its
      verifier sees nothing.
    example: {data: [1, 2, 3], before: [pad: [[1, -1]], pad: {interior: [1]}], reducer: add, window_dimensions: [1]}

  - id: converter-reverse-of-distant-axes
    class: refusal
    owner: tensorflow/tensorflow
    backend: [tflite-converter, tflite-int8]
    when: reverse, step_rank >= 3
    symptom: {status: error, message: Non-contiguous `axes` not supported}
    reason: The converter writes one REVERSE_V2 for axes that are not neighbours, which TFLite then refuses to run.
    example: {shape: [2, 2, 2, 2], before: [reverse: [0, 2]], reducer: max, window_dimensions: [1, 2, 2, 1]}

  - id: tflite-reverse-empty-segfault
    class: crash
    owner: google-ai-edge/LiteRT
    backend: [tflite, tflite-stablehlo, tflite-pool, litert, litert-stablehlo, litert-pool]
    when: reverse, empty_step
    symptom: {status: crash, stage: run, signal: [SIGSEGV, SIGFPE]}
    reason: REVERSE_V2 crashes on an empty input.
    example: {shape: [1, 3, 2, 0], before: [reverse: 0], reducer: max, window_dimensions: [1, 1, 1, 1]}

  - id: converter-int8-infinite-pad-segfault
    class: crash
    owner: tensorflow/tensorflow
    backend: tflite-int8
    when: pad, infinity, add or mean
    symptom: {status: crash, stage: compile, signal: SIGSEGV}
    reason: The converter crashes while it quantizes a sum that comes after a pad of -inf.
    example: {shape: [5, 6], data: negative, before: [pad: {padding: [[1, 0], [1, 2]], value: -inf}], reducer: add, window_dimensions: [2, 3]}

  - id: converter-int8-pad-value-calibrated
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: tflite-int8
    when:
      - rank_4, max, other_padding
      - pad, infinity or extreme
    symptom: {status: mismatch, kind: value, actual: zero}
    reason: >
      A max pool whose padding is not SAME gives all zeros after int8 conversion. The converter pads with
      the least float, and calibration takes that for part of the data's range. A pad of -inf does the same.
    workaround: Pad with `jnp.pad(x, padding, mode="edge")`, and then pool with VALID padding.
    example: {shape: [1, 4, 4, 1], reducer: max, pool: {layout: NHWC, window: 3, stride: 2, padding: 1}}

  - id: converter-int8-reverse-rescaled
    class: wrong answer
    owner: tensorflow/tensorflow
    backend: tflite-int8
    when: reverse, slice or pad
    symptom: {status: mismatch, kind: value}
    reason: >
      After int8 conversion, a reverse beside a slice or a pad scales its values wrongly. The converter gives the
      input and the result of REVERSE_V2 different scales, and the kernel only moves the stored integers.
    example: {data: [1, 2, 3, 4], before: [slice: [[0, 2, 1]], reverse: 0], reducer: add, window_dimensions: [1]}

  - id: converter-int8-reduce-window
    class: refusal
    owner: tensorflow/tensorflow
    backend: tflite-int8
    when: [not pool, add or min or count_include_pad or custom_init]
    symptom: {status: error, stage: compile, message: "RuntimeError: no message"}
    reason: >
      int8 conversion fails, with no message, on any layer that becomes STABLEHLO_REDUCE_WINDOW. Flax's
      default average with SAME padding is one.
    workaround: For an average that counts padding, pad with `jnp.pad`, and then average with VALID padding.
    example: {shape: [1, 4, 4, 1], reducer: mean, count_include_pad: true, pool: {layout: NHWC, window: 3, stride: 1, padding: SAME}}

  - id: converter-int8-running-mean
    class: intended
    owner: tensorflow/tensorflow
    backend: tflite-int8
    when: mean, prefix_scan or suffix_scan
    symptom: {status: mismatch, kind: value}
    reason: >
      int8 conversion of a running mean loses most of the result. It rounds the sums and the reciprocals of
      the counts to 8 bits, as it does any tensor.
    example: {shape: [300], reducer: mean, count_include_pad: false, scan: {axis: 0}}

  - id: tflite-max-pool-nan-dropped
    class: wrong answer
    owner: google-ai-edge/LiteRT
    backend: &pools [tflite-pool, litert-pool]
    when: f32, max, nan
    symptom: {status: mismatch, kind: nan, expected: nan}
    reason: >
      MAX_POOL_2D loses NaN. TFLite's own kernel does in every release. The default delegate keeps NaN in
      LiteRT 2.5.1, but leaves it the pools whose stride exceeds the window.
    example: {data: [[[[5], [nan], [1]]]], reducer: max, window_dimensions: [1, 1, 3, 1], window_strides: [1, 1, 4, 1]}

  - id: tflite-max-pool-zero-sign
    class: wrong answer
    owner: google/XNNPACK
    backend: *pools
    when: f32, max, negative_zero
    symptom: {status: mismatch, kind: zero_sign}
    reason: MAX_POOL_2D does not order -0 below +0. XNNPACK's kernel uses the processor's own max.
    example: {data: [[[[0], [-0.0], [0]]]], reducer: max, window_dimensions: [1, 1, 2, 1]}

  - id: tflite-pool-infinity-clamped
    class: wrong answer
    owner: google-ai-edge/LiteRT
    backend: [tflite-pool, litert-pool, tflite-converter]
    when:
      tflite-pool: ['f32, max, infinity or empty_window', 'f32, mean, infinity or extreme']
      tflite-converter: f32, mean, rank_4, spatial or channels_first, extreme
    symptom:
      - {status: mismatch, kind: infinity}
      - {status: mismatch, kind: value, actual: limit}
    reason: >
      TFLite's own pool kernels give the largest finite value for an infinity, or for a sum that overflows.
      They clamp each result to the activation's range, and that is finite even with no activation. The
      default delegate does not, but it leaves them the pools whose stride exceeds the window.
    example: {data: [[[[3.0e38], [3.0e38]], [[1], [1]]]], reducer: mean, window_dimensions: [1, 2, 2, 1], window_strides: [1, 1, 3, 1]}

  - id: tflite-average-pool-nan-to-infinity
    class: wrong answer
    owner: google/XNNPACK
    backend: [tflite-pool, litert-pool, tflite-converter]
    when: f16 or f32, mean, rank_4, spatial or channels_first, nan or infinity or extreme
    symptom: {status: mismatch, kind: nan, expected: nan, actual: inf}
    reason: >
      AVERAGE_POOL_2D gives -inf for NaN under the default delegate. XNNPACK clamps each result with a max and
      a min that do not keep NaN.
    upstream: https://github.com/tensorflow/tensorflow/issues/120296
    workaround: &no_delegate Run the model without default delegates.
    example: {data: [[[[1], [nan]], [[1], [1]]]], reducer: mean, window_dimensions: [1, 2, 2, 1]}

  - id: tflite-average-pool-tall-window
    class: wrong answer
    owner: google/XNNPACK
    backend: [tflite-pool, litert-pool, tflite-converter]
    versions: {litert-pool: "<2.5.1"}
    when: f16 or f32, mean, spatial or channels_first, crowded_edges, not count_include_pad
    symptom: {status: mismatch, kind: [value, nan]}
    reason: >
      The default delegate gives wrong values for a strided SAME AVERAGE_POOL_2D whose window is taller than
      the input. Five ones average to 0.8. XNNPACK keeps pointers for the top rows and for the bottom rows,
      and reads the wrong ones where a row is both.
    workaround: *no_delegate
    example:
      shape: [1, 5, 1, 1]
      data: ones
      reducer: mean
      count_include_pad: false
      pool: {layout: NHWC, window: [7, 1], stride: [2, 1], padding: SAME}

  - id: tflite-pool-empty-result-shape
    class: wrong answer
    owner: google/XNNPACK
    backend: *pools
    when: max or mean, empty_output
    symptom: {status: mismatch, kind: shape}
    reason: >
      A VALID pool whose window is wider than its input has a result of the wrong shape. Under the default
      delegate it has one window, as `xnn_compute_convolution_output_dimension` never returns less. TFLite's
      own kernel gets some of these shapes wrong too.
    example: {shape: [1, 1, 1, 1], reducer: max, window_dimensions: [1, 1, 3, 1]}
