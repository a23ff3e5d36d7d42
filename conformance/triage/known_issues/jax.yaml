issues:
  - id: xla-crop-aborts
    backend: &jax [jax, jax-eager, jax-vmap]
    versions: "<0.12.1"
    when: negative_padding, unit_window
    symptom: {status: crash, signal: SIGABRT}
    reason: XLA aborts on a window of one element with negative padding.
    upstream: https://github.com/openxla/xla/issues/48719
    example: {data: [1, 2, 3], reducer: add, window_dimensions: [1], padding: [[-1, 0]]}

  - id: xla-large-base-dilation
    backend: *jax
    versions: ">=0.10.2, <0.12.1"
    when: base_dilation, add or min or max, elements >= 2015
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: >
      XLA's CPU backend ignores base dilation on large inputs. It takes 4,096 elements, which under
      vmap are those of all lanes together.
    upstream: https://github.com/openxla/xla/issues/48714
    example: {shape: [64, 128], reducer: max, window_dimensions: [2, 1], window_strides: [2, 1], base_dilations: [1, 2]}

  - id: xla-large-nan-dropped
    backend: *jax
    versions: ">=0.10.2"
    when: nan, min or max, elements >= 2015
    symptom: {status: mismatch, kind: nan, expected: nan}
    reason: XLA's CPU backend loses NaN in min and max on large inputs.
    example: {shape: [8192], data: with_nan, reducer: max, window_dimensions: [2], window_strides: [2]}

  - id: xla-large-zero-sign
    backend: *jax
    versions: ">=0.10.2"
    when: negative_zero, min or max, elements >= 2015
    symptom: {status: mismatch, kind: zero_sign}
    reason: XLA's CPU backend does not order -0 below +0 in min and max on large inputs.
    example: {shape: [8192], data: signed_zeros, reducer: max, window_dimensions: [2], window_strides: [2]}

  - id: xla-scalar-drops-init
    backend: [jax, jax-eager]
    when: rank_0, custom_init
    symptom: {status: mismatch, kind: [value, nan, zero_sign]}
    reason: XLA returns a rank-0 input as it is, without applying init.
    example: {data: 1, reducer: add, init: 10, window_dimensions: []}
