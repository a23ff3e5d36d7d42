issues:
  - id: interpreter-accumulator-aborts
    class: crash
    owner: openxla/stablehlo
    backend: stablehlo
    when: accumulator
    symptom: {status: crash, stage: run, message: Expected same type for an SSA register}
    reason: The reference interpreter aborts when the body's type is wider than the input's.
    example: {data: [1, 2], dtype: i8, accumulator: i32, reducer: add, window_dimensions: [2]}

  - id: interpreter-overcrop-aborts
    class: crash
    owner: openxla/stablehlo
    backend: stablehlo
    when: cropped_away, empty_output
    symptom: {status: crash, stage: run, message: Could not infer PadOp}
    reason: >
      The reference interpreter aborts when cropping takes away more than the input has. The
      verifier accepts the op and infers an empty result.
    example: {data: [1], reducer: add, window_dimensions: [1], padding: [[-2, 0]]}

  - id: verifier-narrower-accumulator
    class: intended
    owner: openxla/stablehlo
    backend: [stablehlo, mhlo]
    when: C13, accumulator, float
    symptom: {status: accepted_invalid}
    reason: >
      The verifiers accept a body whose float type is narrower than the input's. `TypeInference.cpp` ignores
      float precision on purpose.
    example: {data: [1, 2], accumulator: f16, reducer: add, window_dimensions: [2], invalid: C13}

  - id: verifier-empty-attribute
    class: leniency
    owner: openxla/stablehlo
    backend: [stablehlo, mhlo, iree]
    when: empty_attribute
    symptom: {status: accepted_invalid}
    reason: The verifiers take an empty attribute for an omitted one, whatever the input's rank.
    example: {data: [1, 2], reducer: add, window_dimensions: [2], window_strides: [], invalid: C6}
