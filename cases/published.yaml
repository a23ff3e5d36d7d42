# The figures of IREE's six end-to-end reduce_window tests (IREE authors, Apache-2.0 with LLVM
# exceptions). Their expected values check our reference as well as the backends.
defaults:
  tags: published
  shape: [1, 4, 6, 1]
  data: count
  init: 0
  window_dimensions: [1, 2, 3, 1]
  window_strides: [1, 2, 3, 1]
cases:
  - name: iree_sum_disjoint
    reducer: add
    expected: [[[[30], [48]], [[102], [120]]]]
  - name: iree_sum_overlapping
    reducer: add
    window_strides: [1, 1, 1, 1]
    expected: [[[[30], [36], [42], [48]], [[66], [72], [78], [84]], [[102], [108], [114], [120]]]]
  - name: iree_max
    reducer: max
    expected: [[[[9], [12]], [[21], [24]]]]
  - name: iree_min
    reducer: min
    init: 14
    expected: [[[[1], [4]], [[13], [14]]]]
  - name: iree_max_padded
    reducer: max
    padding: [[0, 0], [1, 1], [0, 0], [0, 0]]
    expected: [[[[3], [6]], [[15], [18]], [[21], [24]]]]
  - name: iree_cumsum
    reducer: add
    shape: [2, 2, 2]
    data: ones
    window_dimensions: [2, 1, 1]
    window_strides: [1, 1, 1]
    padding: [[1, 0], [0, 0], [0, 0]]
    expected: [[[1, 1], [1, 1]], [[2, 2], [2, 2]]]
