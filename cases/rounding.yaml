# Sums that lie just short of the next value. Rounding them toward zero errs by almost a whole step.
defaults: {tags: rounding, reducer: add, window_dimensions: [2], window_strides: [2]}
cases:
  - name: rounds_to_nearest
    matrix:
      type:
        bf16: {dtype: bf16, data: [1, 0.00732421875, -1, -0.00732421875]}
        f16: {dtype: f16, data: [1, 0.00091552734375, -1, -0.00091552734375]}
        f32: {dtype: f32, data: [1, 1.1175871e-07, -1, -1.1175871e-07]}
        f64: {dtype: f64, data: [1, 2.0816681711721685e-16, -1, -2.0816681711721685e-16]}

  # StableHLO promotes by family and width alone, so these accumulators may change a value.
  - name: lossy_accumulator
    shape: [12]
    data: random
    matrix:
      reducer: [add, max]
      types:
        i8_u32: {dtype: i8, accumulator: u32}
        u8_i8: {dtype: u8, accumulator: i8}
        f16_bf16: {dtype: f16, accumulator: bf16}
        bf16_f16: {dtype: bf16, accumulator: f16}
