backend:
  name: c-pool
  function: adapter.py:pool
  takes: pool
  layout: NHWC
  files: [libpool.so]
