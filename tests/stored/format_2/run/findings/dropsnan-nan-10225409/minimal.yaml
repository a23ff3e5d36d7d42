cases:
- name: dropsnan-nan-10225409
  dtype: float32
  shape: [1]
  reducer: max
  window_dimensions: [1]
  data: [nan]
