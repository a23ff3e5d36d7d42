issues:
- id: dropsnan-nan-10225409
  backend: dropsnan
  when: float, max, nan
  symptom:
  - status: mismatch
    kind: nan
  reason: Drops NaN.
  example:
    dtype: float32
    shape: [1]
    reducer: max
    window_dimensions: [1]
    data: [nan]
