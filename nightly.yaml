# The releases that `nox -s nightly` runs. Each framework and release is a cell.
fuzz_count: 600 # random cases for each backend, seeded with the date
matrix:
  jax:
    backends: [jax]
    releases: [0.10.1, 0.10.2, 0.12.2, latest]
  tensorflow:
    backends: [tflite, tflite-stablehlo]
    releases: [2.21.0, 2.22.1, latest]
  tvm:
    backends: [tvm]
    releases: [0.26.0, 0.27.0.post1, latest]
  iree:
    backends: [iree]
    releases: [3.10.0, 3.14.0, latest]
