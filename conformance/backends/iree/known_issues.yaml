issues:
  - id: iree-leftover-elements
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: lone_window
    symptom: {status: error, stage: compile, message: "'linalg.generic' op inferred input/output operand"}
    reason: IREE fails to compile an axis with a single window that leaves elements over.
    example: {data: [1, 2, 3], reducer: add, window_dimensions: [2], window_strides: [2]}

  - id: iree-scan-drops-init
    class: intended
    owner: iree-org/iree
    backend: iree
    when: prefix_scan or suffix_scan, custom_init
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      IREE's scan leaves out init. It becomes an inclusive `linalg_ext.scan`, which starts from the first
      element. Applying init is a convention, as the specification sets no least number of times.
    example: {data: [1, 2, 3], reducer: add, init: 10, window_dimensions: [3], padding: [[2, 0]]}

  - id: iree-unsigned-scan
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: unsigned or accumulator, scan_padding
    symptom: {status: error, stage: compile, message: materialization from}
    reason: >
      IREE fails to compile a scan of unsigned integers, or one with an accumulator. `ScanOpConversion` gives
      the scan and its body the input's element type, unconverted.
    example: {data: [1, 2], dtype: u8, reducer: add, window_dimensions: [2], padding: [[1, 0]]}

  - id: iree-near-scan
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: lopsided_scan
    symptom: {status: error, stage: compile, message: "doesn't match function result type"}
    reason: IREE takes a window for a scan without looking at the padding on its other side.
    example: {data: [1, 2, 3], reducer: add, window_dimensions: [3], padding: [[2, 1]]}

  - id: iree-bool-scan
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: bool, scan_padding
    symptom: {status: error, stage: compile, message: requires the same type for all operands}
    reason: IREE fails to compile a scan of bools.
    example: {data: [true, false], dtype: bool, reducer: max, window_dimensions: [2], padding: [[1, 0]]}

  - id: iree-shared-wide-fill
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: equal_inits, several_operands, i64 or u64 or f64 or c64, padding or base_dilation or pad
    symptom: {status: error, stage: compile, message: "'stream.yield' op used resource not listed"}
    reason: IREE fails to compile two padded 64-bit operands that have the same init, unless that is 0.
    example: {shape: [1], dtype: [i64, i64], reducer: argmin, window_dimensions: [1], padding: [[1, 0]]}

  - id: iree-accumulator
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: accumulator
    symptom: {status: error, stage: compile, message: "'linalg.yield' op type of yield operand"}
    reason: IREE fails to compile a body whose type is wider than the input's.
    example: {data: [1, 2], dtype: i8, accumulator: i32, reducer: add, window_dimensions: [2]}

  - id: iree-bool-add-wraps
    class: wrong answer
    owner: openxla/stablehlo
    backend: iree
    when: bool, add
    symptom: {status: mismatch, kind: value, actual: zero}
    reason: >
      IREE adds bools modulo 2, where the sum is their logical or. `MapStablehloToScalarOp.h` maps the add of
      every integer type to `arith.addi`.
    upstream: https://github.com/openxla/stablehlo/issues/2630
    workaround: Reduce with `or`.
    example: {data: [true, true], dtype: bool, reducer: add, window_dimensions: [2]}

  - id: iree-complex-order
    class: wrong answer
    owner: openxla/stablehlo
    backend: iree
    when: tied_real_parts, min or max
    symptom: {status: mismatch, kind: value}
    reason: >
      IREE's complex min and max ignore the imaginary part when real parts are equal. `cmpComplex` in
      `MapStablehloToScalarOp.h` compares the real parts with `>=` or `<=`, which a tie already meets.
    example: {data: [1+1j, 1+2j, 1+1j], dtype: c64, reducer: max, window_dimensions: [2]}

  - id: iree-complex-fill
    class: crash
    owner: iree-org/iree
    backend: iree
    when: complex, padding or negative_padding or base_dilation or pad
    symptom:
      - {status: error, stage: compile, message: "'stream.async.splat' op operand"}
      - {status: crash, stage: compile, signal: SIGSEGV}
    reason: >
      IREE cannot fill padding or holes with most complex values. By type and value, its compiler
      fails or crashes.
    example: {shape: [6], dtype: c64, reducer: add, init: 1000-500j, window_dimensions: [2], padding: [[2, 0]]}

  - id: iree-suffix-scan-forwards
    class: wrong answer
    owner: iree-org/iree
    backend: iree
    versions: "<3.11"
    when: suffix_scan
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      IREE computes a suffix scan as a prefix scan. `ScanOpConversion` recognises it, and then does not
      reverse it.
    upstream: https://github.com/iree-org/iree/pull/23397
    example: {data: [1, 2], reducer: add, window_dimensions: [2], padding: [[0, 1]]}

  - id: iree-zero-sign
    class: wrong answer
    owner: iree-org/iree
    backend: iree
    versions: "<3.12"
    when: negative_zero, min or max
    symptom: {status: mismatch, kind: zero_sign}
    reason: IREE's min and max do not order -0 below +0.
    example: {data: [0, -0.0, 0], reducer: max, window_dimensions: [2]}

  - id: iree-operands-not-distributed
    class: refusal
    owner: iree-org/iree
    backend: iree
    versions: "<3.12"
    when: [twin_operands, 'jvp, several_operands']
    symptom: {status: error, stage: compile, message: restricted to workgroup distributed contexts}
    reason: IREE fails to compile some ops whose two operands have the same type and init.
    example: {shape: [13], dtype: i32, reducer: argmin, window_dimensions: [3]}

  - id: iree-negative-max-is-zero
    class: wrong answer
    owner: iree-org/iree
    backend: iree
    versions: "<3.13"
    when: f32 or f64, max, negative, reduced_axis
    symptom: {status: mismatch, kind: value, actual: zero}
    reason: >
      IREE gives -0 as the max of negative floats. It happens where one window covers an axis that is
      longer than a vector, and no whole number of them.
    example: {shape: [17], data: negative, reducer: max, window_dimensions: [17]}

  - id: iree-double-exp-missing
    class: refusal
    owner: iree-org/iree
    backend: iree
    versions: "<3.13"
    when: f64, logaddexp
    symptom: {status: error, stage: compile, message: "undefined symbol: exp"}
    reason: IREE's linker finds no float64 exp.
    example: {data: [1, 2], dtype: f64, reducer: logaddexp, window_dimensions: [2]}

  - id: iree-no-select-and-scatter
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: vjp, max or min
    symptom: {status: error, stage: compile, message: "failed to legalize operation 'stablehlo.select_and_scatter'"}
    reason: IREE cannot compile select_and_scatter, and so no gradient of a max pool.
    upstream: https://github.com/iree-org/iree/issues/10841
    example: {data: [1, 3, 2], reducer: max, window_dimensions: [2], derivative: vjp}

  - id: iree-pad-folded-under-base-dilation
    class: wrong answer
    owner: llvm/llvm-project
    backend: iree
    when:
      - pad_with_init or jvp, low_pad, base_dilation, not interior_pad or repeated_pad
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      After a pad whose value is init, IREE puts elements in the wrong places under base dilation. MLIR's
      `FoldInsertPadIntoFill` adds the low padding to an offset without multiplying it by the stride.
    example: {data: [1, 2], before: [pad: {padding: [[1, 0]], value: 0}], reducer: add, window_dimensions: [1], base_dilations: [2]}

  - id: iree-interior-pad-folded
    class: wrong answer
    owner: iree-org/iree
    backend: iree
    when:
      - interior_pad, pad_with_init or jvp, padding or negative_padding, not cropping_pad, not vjp
      - interior_pad, repeated_pad
      - vjp, slice, pad or repeated_slice # the gradient of a slice is a pad
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      IREE loses a pad's interior if more padding of the same value follows.
      `FoldSuccessiveTensorInsertSliceOps` checks the outer insert's strides twice, and the inner one's never.
    example:
      data: [1, 2, 3, 4]
      before: [pad: {padding: [[1, 0]], interior: [2], value: 0}]
      reducer: add
      window_dimensions: [1]
      padding: [[0, 1]]

  - id: iree-dynamic-window
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: dynamic
    symptom: {status: error, stage: compile, message: "failed to legalize operation 'stablehlo.reduce_window'"}
    reason: With any dynamic size, IREE compiles only a window that is an unpadded pool.
    example: {data: [1, 2], reducer: add, window_dimensions: [2], dynamic: [0]}

  - id: iree-dynamic-scan
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: dynamic, scan_padding
    symptom: {status: error, stage: compile, message: "'tensor.empty' op incorrect number of dynamic sizes"}
    reason: IREE's rewrite of a scan fails its own verifier if any axis is dynamic.
    example: {shape: [2, 2], reducer: add, scan: {axis: 1}, dynamic: [0]}

  - id: iree-dynamic-crop
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: dynamic, cropping_pad
    symptom: {status: error, stage: compile, message: "failed to legalize operation 'stablehlo.pad'"}
    reason: IREE cannot compile a pad that crops an input with a dynamic size.
    example: {shape: [3], before: [pad: {padding: [[0, -1]], value: 5}], reducer: add, window_dimensions: [1], dynamic: [0]}

  - id: iree-unsigned-reverse
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: reverse, unsigned or from_uint8 or from_uint16 or from_uint32
    symptom: {status: error, stage: compile, message: "failed to legalize operation 'linalg.generic'"}
    reason: IREE fails to compile a reverse of unsigned integers.
    example: {shape: [2], dtype: u8, before: [reverse: 0], reducer: max, window_dimensions: [2]}

  - id: iree-reversed-strided-slice
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: reversed_gaps
    symptom: {status: error, stage: compile, message: "LLVM Translation failed for operation: builtin.unrealized_conversion_cast"}
    reason: >
      IREE fails to compile a reverse of a slice whose innermost axis has a stride. A slice or crop that leaves one
      element of the last axis can do the same, and so can the gradient of a pad.
    workaround: Reverse first, and then slice.
    example: {shape: [4], before: [slice: [[0, 4, 2]], reverse: 0], reducer: add, window_dimensions: [1]}

  - id: iree-idle-slice-stride-segfault
    class: crash
    owner: llvm/llvm-project
    backend: iree
    versions: "<3.11"
    when: idle_slice_stride, step_rank >= 2
    symptom: {status: crash, stage: compile, signal: SIGSEGV}
    reason: >
      IREE's compiler crashes on some slices that have a stride on an axis of which they take one element. It
      dies in MLIR's `SubViewOp::getDroppedDims`.
    workaround: Give that axis a stride of 1.
    example: {shape: [2, 4], before: [slice: [[0, 1, 2], [0, 4, 1]], pad: [[1, -1], [0, 0]]], reducer: add, window_dimensions: [1, 1]}

  - id: iree-padded-twice-not-distributed
    class: refusal
    owner: iree-org/iree
    backend: iree
    when: reverse or broadcast or transpose, pad, padding or base_dilation or repeated_pad, not pad_with_init or repeated_pad
    symptom: {status: error, stage: compile, message: restricted to workgroup distributed contexts}
    reason: >
      IREE fails to compile some reverses, broadcasts and transposes whose result is padded twice, with
      different values.
    example: {shape: [8], before: [reverse: 0, pad: {padding: [[0, 1]], value: 1}], reducer: add, window_dimensions: [1], padding: [[1, 0]]}

  - id: iree-dynamic-dilated-pool-size
    class: wrong answer
    owner: openxla/stablehlo
    backend: iree
    when: dynamic_window, window_dilation, rank_4 or rank_5, f32, not padding
    symptom:
      - {status: mismatch, kind: shape}
      - {status: error, stage: run, message: OUT_OF_RANGE}
    reason: >
      IREE's dilated pool gives too few windows along a dynamic axis. `ReduceWindowOpConversion` takes the
      window's span to be its size times the dilation, which is too long by the dilation less one.
    workaround: Give the axis a static size.
    example: {shape: [1, 5, 1, 1], reducer: max, window_dimensions: [1, 2, 1, 1], window_dilations: [1, 2, 1, 1], dynamic: [1]}

  - id: iree-dynamic-pool-takes-leftovers
    class: wrong answer
    owner: iree-org/iree
    backend: iree
    when: dynamic, lone_window
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: In a pool with a dynamic size, IREE widens an axis's single window to take in the elements left over.
    example: {shape: [1, 2, 3, 1], reducer: add, window_dimensions: [1, 2, 2, 1], window_strides: [1, 2, 2, 1], dynamic: [1]}
