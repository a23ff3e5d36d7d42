issues:
  - id: xla-crop-aborts
    class: crash
    owner: openxla/xla
    backend: &jax [jax, jax-eager, jax-vmap]
    versions: "<0.12.1"
    when: negative_padding, unit_window, not padding, not stride, not base_dilation, not empty_output
    symptom: {status: crash, signal: SIGABRT}
    reason: >
      XLA aborts on a window of one element with negative padding. The algebraic simplifier makes it an
      elementwise op, and applies the padding only if some of it is positive.
    upstream: https://github.com/openxla/xla/issues/48719
    example: {data: [1, 2, 3], reducer: add, window_dimensions: [1], padding: [[-1, 0]]}

  - id: xla-large-base-dilation
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    versions: ">=0.10.2, <0.12.1"
    when:
      jax: stride, dilated_batch_axis, add or min or max, elements >= 4096 or outputs >= 4096
      jax-vmap: stride, dilated_batch_axis, add or min or max, elements >= 2048 or outputs >= 2048
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      XLA's CPU backend ignores base dilation on large strided inputs. It happens on an axis whose
      window and stride are 1, from 4,096 elements, counting all lanes under vmap.
    upstream: https://github.com/openxla/xla/issues/48714
    workaround: &no_ynnpack Add `--xla_cpu_experimental_ynn_fusion_type=` to `XLA_FLAGS`.
    example: {shape: [64, 128], reducer: max, window_dimensions: [2, 1], window_strides: [2, 1], base_dilations: [1, 2]}

  - id: xla-large-padded-unit-axis
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    versions: ">=0.10.2, <0.12.1"
    when:
      jax: stride, end_padded_unit_axis, tiling, add or min or max, elements >= 4096 or outputs >= 4096
      jax-vmap: stride, end_padded_unit_axis, tiling, add or min or max, elements >= 2048 or outputs >= 2048
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      On large strided inputs, XLA's CPU backend fills the padding after an axis of one element with that
      element. It happens where XLA hands the op to YNNPACK.
    workaround: *no_ynnpack
    example: {shape: [4096, 1], reducer: add, window_dimensions: [2, 1], window_strides: [2, 1], padding: [[0, 0], [0, 1]]}

  - id: xla-large-shifted-unit-axis
    class: wrong answer
    owner: openxla/xla
    backend: [jax, jax-eager]
    versions: ">=0.10.2"
    when: float, stride, shifted_unit_axis, tiling, add or min or max, elements >= 4096 or outputs >= 4096
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      On large strided inputs, XLA's CPU backend keeps a leading axis's only element though it is cropped. It
      happens where padding on the other side leaves the axis one long, and XLA hands the op to YNNPACK.
    workaround: *no_ynnpack
    example: {shape: [1, 4096], reducer: max, window_dimensions: [1, 1], window_strides: [1, 2], padding: [[1, -1], [0, 0]]}

  - id: xla-large-converted-segfault
    class: crash
    owner: openxla/xla
    backend: jax
    versions: ">=0.10.2, <0.11.0"
    when: convert, stride, padding_only_window, add or min or max, elements >= 4096
    symptom: {status: crash, signal: SIGSEGV}
    reason: >
      XLA's CPU backend crashes on a large strided input that is converted first, and padded before an axis of
      one element.
    workaround: *no_ynnpack
    example:
      shape: [1, 16384]
      dtype: u8
      before: [convert: f32]
      reducer: max
      window_dimensions: [1, 2]
      window_strides: [1, 2]
      padding: [[2, 0], [0, 0]]

  - id: xla-large-nan-dropped
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    versions: ">=0.10.2, <0.12.1"
    when:
      jax: nan, min or max, tiling or long_window, elements >= 4096 or outputs >= 4096
      jax-vmap: nan, min or max, tiling or long_window, elements >= 2048 or outputs >= 2048
    symptom: {status: mismatch, kind: nan, expected: nan}
    reason: >
      XLA's CPU backend loses NaN in min and max on large inputs. From 4,096 elements it hands windows that do
      not overlap to YNNPACK.
    workaround: *no_ynnpack
    example: {shape: [8192], data: with_nan, reducer: max, window_dimensions: [2], window_strides: [2]}

  - id: xla-large-zero-sign
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    versions: ">=0.10.2"
    when:
      jax: negative_zero, min or max, tiling or long_window, elements >= 4096 or outputs >= 4096
      jax-vmap: negative_zero, min or max, tiling or long_window, elements >= 2048 or outputs >= 2048
    symptom: {status: mismatch, kind: zero_sign}
    reason: >
      XLA's CPU backend does not order -0 below +0 in min and max on large inputs. From 4,096 elements it
      hands windows that do not overlap to YNNPACK.
    workaround: *no_ynnpack
    example: {shape: [8192], data: signed_zeros, reducer: max, window_dimensions: [2], window_strides: [2]}

  - id: xla-scalar-drops-init
    class: intended
    owner: openxla/xla
    backend: [jax, jax-eager]
    when:
      - rank_0, custom_init
      - rank_0, complex, min or max, infinity # the default init is no identity for -inf-1j
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      XLA returns a rank-0 input as it is, without applying init. Applying it is a convention, as the
      specification sets no least number of times.
    example: {data: 1, reducer: add, init: 10, window_dimensions: []}

  - id: xla-scan-of-several-operands
    class: refusal
    owner: openxla/xla
    backend: *jax
    versions: ">0.4.20"
    when: several_operands, mixed_floats, scan_padding or near_scan, window_size >= 17, not stride
    symptom: {status: error, message: Seen floating point types of different precisions}
    reason: XLA's rewrite of a scan longer than 16 fails its own verifier on two float types.
    example: {shape: [17], dtype: [f32, f64], reducer: add, window_dimensions: [17], padding: [[16, 0]]}

  - id: xla-long-scan-crashes
    class: crash
    owner: openxla/xla
    backend: *jax
    versions: ">0.4.20, <0.12.1"
    when:
      - several_operands, scan_padding or near_scan, window_size >= 257, not stride
      - jvp, max or min or custom_init, scan_padding or near_scan, window_size >= 257, not stride
    symptom:
      - {status: crash, signal: [SIGSEGV, SIGABRT]}
      - {status: error, message: [bad_alloc, "doesn't match when replacing 'reduce-window"]}
    reason: >
      XLA cannot compile a scan of several operands that is longer than 256. By release and type, it crashes,
      fails to allocate or fails an internal check. JAX writes the jvp of a running max with two operands.
    example: {shape: [257], dtype: [f32, i32], reducer: argmax, window_dimensions: [257], padding: [[256, 0]]}

  - id: jax-init-type-unchecked
    class: leniency
    owner: jax-ml/jax
    backend: *jax
    when: C3, add or min or max, not custom_init, not several_operands
    symptom: {status: accepted_invalid}
    reason: JAX does not compare the type of an identity init with the input's.
    example: {shape: [2], reducer: max, window_dimensions: [2], signature: {inputs: [2xi32]}, invalid: C3}

  - id: xla-crop-folded-into-padding
    class: wrong answer
    owner: openxla/xla
    backend: [jax, jax-vmap]
    versions: "<0.12.0"
    when: cropping_pad, idle_interior, pad_with_init or derivative, padding
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      XLA adds a pad that crops to the padding of the window after it, so the window reads the elements that were
      cropped. It happens where the pad also has an interior on an axis of one element.
    upstream: https://github.com/openxla/xla/issues/48715
    example:
      data: [[669, -763]]
      dtype: i32
      before: [pad: {padding: [[0, 0], [-1, 0]], interior: [1, 0], value: 0}]
      reducer: add
      window_dimensions: [1, 2]
      padding: [[0, 0], [1, 0]]

  - id: jax-cropped-max-gradient
    class: refusal
    owner: jax-ml/jax
    backend: &traced [jax, jax-eager, jax-vmap, tflite-converter, tvm-converter]
    when: vjp, max or min, negative_padding
    symptom: {status: error, message: [slice start_indices must, slice limit_indices must, Dimension size after padding is not at least 0]}
    reason: JAX fails an internal check on the gradient of a max or min whose window is cropped.
    example: {data: [1, 2, 3], reducer: max, window_dimensions: [2], padding: [[-1, 0]], derivative: vjp}

  - id: jax-jvp-of-integer-operand
    class: refusal
    owner: jax-ml/jax
    backend: *traced
    when: jvp, several_operands, integer
    symptom: {status: error, message: Operands must have the same tree structure}
    reason: JAX raises a ValueError on the jvp of a window with an integer operand, such as argmax.
    upstream: https://github.com/jax-ml/jax/issues/39809
    example: {data: [[1, 2], index], reducer: argmax, window_dimensions: [2], derivative: jvp}

  - id: jax-symbolic-interior-pad-gradient
    class: refusal
    owner: jax-ml/jax
    backend: [jax, jax-vmap, tflite-converter]
    when: vjp, interior_pad, dynamic_empty_step
    symptom: {status: error, stage: compile, message: Expected cotangent type}
    reason: >
      JAX fails an internal check on the gradient of a pad with an interior, if a symbolic size of its input may
      be 0. The gradient has the right size, in a form that JAX cannot prove equal.
    workaround: Constrain the symbolic size so that the pad's input has an element.
    example: {shape: [2], before: [slice: [[1, 2, 1]], pad: {padding: [[0, 1]], interior: [1]}], reducer: add, window_dimensions: [1], derivative: vjp, dynamic: [0]}

  - id: xla-pad-of-init-dropped
    class: intended
    owner: openxla/xla
    backend: [jax, jax-vmap]
    when:
      jax: pad_with_init, custom_init, add or mul or logaddexp, not base_dilation, not window_dilation, rank >= 2
      jax-vmap: pad_with_init, custom_init, add or mul or logaddexp, not base_dilation, not window_dilation
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      XLA leaves out the elements of a pad whose value is init, where init is not the identity. It folds the
      pad into the window's padding, and by convention it skips padding.
    example: {shape: [3, 1], before: [pad: {padding: [[0, 0], [1, 0]], value: 1}], reducer: add, init: 1, window_dimensions: [2, 1]}

  - id: xla-scalar-max-gradient-aborts
    class: crash
    owner: openxla/xla
    backend: [jax, jax-eager]
    when: rank_0, vjp, max or min
    symptom: {status: crash, signal: SIGABRT, message: already allocated}
    reason: XLA aborts while it expands a select_and_scatter of rank 0.
    example: {data: 1, reducer: max, window_dimensions: [], derivative: vjp}

  - id: xla-sharded-holes-of-several-operands-abort
    class: crash
    owner: openxla/xla
    backend: *jax
    versions: "<0.12.2"
    when: sharded, base_dilation, several_operands or jvp
    symptom: {status: crash, signal: SIGABRT, message: "!= nullptr"}
    reason: XLA's partitioner aborts on base dilation along the sharded axis, if the window has several operands.
    example: {shape: [4], reducer: argmax, window_dimensions: [2], base_dilations: [2], sharded: {axis: 0, devices: 2}}

  - id: xla-sharded-cropped-holes-abort
    class: crash
    owner: openxla/xla
    backend: *jax
    when:
      - sharded_holes, crop_between_elements
      - sharded, reshape or broadcast, crop_between_elements
      - sharded, pad_crops_between_elements
    symptom: {status: crash, signal: SIGABRT, message: get_first_valid_element_offset_on_dilated_shard}
    reason: >
      XLA's partitioner aborts where a crop of the sharded axis ends between two dilated elements.
      `ReshardAsWindowedInput` takes the remainder of the low padding, and does not expect it to be negative.
      A pad with an interior goes the same way.
    example: {shape: [4], reducer: add, window_dimensions: [2], base_dilations: [2], padding: [[-1, 1]], sharded: {axis: 0, devices: 2}}

  - id: xla-sharded-overcrop-aborts
    class: crash
    owner: openxla/xla
    backend: *jax
    when: shards_cropped_away, not base_dilation, not empty_output
    symptom: {status: crash, signal: SIGABRT, message: "shard_count > 1"}
    reason: >
      XLA's partitioner aborts where a crop takes the whole of the sharded axis. `ReshardAsWindowedInput`
      leaves out the shards that no window reads, and then checks that two remain.
    example: {shape: [2], reducer: add, window_dimensions: [2], padding: [[-2, 2]], sharded: {axis: 0, devices: 2}}

  - id: xla-sharded-zero-sign
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    when:
      - idle_devices, float or complex, negative_zero or mul, not add or custom_init or derivative, not empty_output
      - sharded, reshape, negative_zero, not add or custom_init or derivative, not empty_output
    symptom: {status: mismatch, kind: zero_sign}
    reason: >
      XLA loses the sign of a zero along a sharded axis with at most half as many elements or windows as devices.
      It joins the shards with an all-reduce, which adds +0 to each.
    example: {data: [[-0.0], [0.0]], reducer: min, window_dimensions: [2, 1], sharded: {axis: 0, devices: 2}}

  - id: xla-sharded-holes-misplaced
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    when: few_sharded_windows, sharded_holes, not empty_output, padding or negative_padding or window_dilation
    symptom:
      - {status: mismatch, kind: [value, nan, zero_sign]}
      - {status: crash, signal: SIGABRT, message: "Compatible(shard_shape, sharded_rw"}
      - {status: error, message: greater than dynamic slice dimension}
    reason: >
      Under base dilation of the sharded axis, XLA's partitioner can give a device the wrong windows. If their
      number is wrong too, it aborts. It happens for some sizes with fewer than two windows to a device.
    example:
      data: [1, 10]
      reducer: add
      window_dimensions: [3]
      base_dilations: [2]
      window_dilations: [2]
      padding: [[3, 0]]
      sharded: {axis: 0, devices: 2}

  - id: xla-sharded-crop
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    when: ['shifted_shards, few_sharded_windows, not empty_output', sharded_unit_slice]
    symptom:
      - {status: mismatch, kind: [value, nan, zero_sign]}
      - {status: crash, signal: SIGABRT, message: "Compatible(shard_shape, sharded_rw"}
      - {status: error, stage: compile, message: Expected instruction to have shape equal to}
    reason: >
      XLA's partitioner can lose the padding or crop at the start of the sharded axis. If that changes the
      number of windows, it aborts. It happens for some sizes with fewer than two windows to a device, where
      it gathers the whole input. `ReshardAsWindowedInput` then skips a pad that leaves the shape as it is.
      A slice goes the same way, so that `x[2::3]` of three elements on three devices gives `x[0]`.
    example: {data: [1, 1, 0, 1], reducer: add, window_dimensions: [2], window_strides: [3], padding: [[-1, 0]], sharded: {axis: 0, devices: 4}}

  - id: xla-sharded-max-gradient
    class: wrong answer
    owner: openxla/xla
    backend: *jax
    versions: "<0.12.2"
    when: sharded_half_overlap, vjp, max or min, f32 or bf16
    symptom: {status: mismatch, kind: [value, nan]}
    reason: >
      XLA's partitioner loses part of the gradient of a max or min whose windows overlap by half or more
      along the sharded axis.
    example: {data: [1, 1], reducer: max, window_dimensions: [2], derivative: vjp, sharded: {axis: 0, devices: 2}}
