"""Every built-in route."""

from conformance.backends.iree import routes as iree
from conformance.backends.jax import routes as jax
from conformance.backends.onnx import routes as onnx
from conformance.backends.stablehlo import routes as stablehlo
from conformance.backends.tflite import routes as tflite
from conformance.backends.tvm import routes as tvm

DEFAULT = ("jax", "tflite", "tflite-stablehlo", "tflite-pool", "tvm")
ROUTES = {
    route.name: route
    for framework in (jax, tflite, tvm, stablehlo, iree, onnx)
    for route in framework.ROUTES
}
