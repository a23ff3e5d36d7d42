"""Models that JAX, Flax, Keras and TFLite's converter really write."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TESTS, case, cli

from conformance import InputError
from conformance.api.importing import read_models
from conformance.importers.models import Format, Model, import_models
from conformance.suite.loader import load
from conformance.suite.op_fields import full_fields


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([sys.executable, TESTS / "jax_models.py"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def traced(folder):
    return pickle.loads((folder / "traced.pickle").read_bytes())


def pool(reducer, shape, window, stride, padding="VALID", **keys):
    form = {"layout": "NHWC", "window": window, "stride": stride, "padding": padding}
    return full_fields(case(reducer=reducer, shape=shape, pool=form, **keys).op)


def stem_layers(batch, height):
    scan = case(shape=[batch, height // 4, 4, 3], scan={"axis": 1})
    return {
        "Stem/max_pool": pool("max", [batch, height, 16, 3], 3, 2, "SAME"),
        "Stem/avg_pool": pool(
            "mean", [batch, height // 2, 8, 3], 3, 2, "SAME", count_include_pad=False
        ),
        "Stem/avg_pool#2": pool(
            "mean", [batch, height // 4, 4, 3], 3, 1, "SAME", count_include_pad=True
        ),
        "Stem/cumsum": full_fields(scan.op),
    }


def fields_of(layers):
    return [full_fields(layer.case.op) for layer in layers]


def test_a_flax_module_traced_and_exported(folder, traced):
    models = [traced["stem"], *read_models(folder / "static.jax"), traced["gradient"]]
    *layers, gradient = import_models(models).layers
    assert {model.format for model in models} == {Format.JAX}
    assert [layer.name for layer in layers] == 2 * list(stem_layers(1, 16))
    assert fields_of(layers) == 2 * list(stem_layers(1, 16).values())
    assert gradient.name == "max_pool_gradient"
    assert fields_of([gradient]) == [pool("max", [1, 16, 16, 3], 2, 1, derivative="vjp")]


def test_jaxs_pads_and_the_padding_of_its_gradients():
    program = """if True:
        import conformance, flax.linen as nn, jax, jax.numpy as jnp
        def pool(x):
            x = jnp.pad(x, ((0, 0), (1, 0), (0, 2), (0, 0)), constant_values=2)
            return nn.max_pool(x, (3, 3), (2, 2), "SAME")
        def average(x):
            x = jnp.pad(x, ((0, 0), (1, 0), (0, 2), (0, 0)), constant_values=2)
            return nn.avg_pool(x, (3, 3), (2, 2), "SAME", count_include_pad=False)
        def model(x):
            least = jax.grad(lambda x: nn.pooling.min_pool(x, (3, 3), (2, 2), "SAME").sum())
            return pool(x), average(x), jax.grad(lambda x: pool(x).sum())(x), least(x)
        conformance.import_jax(model, jnp.ones((1, 8, 8, 3)), out="c.yaml")"""
    subprocess.run([sys.executable, "-c", program], check=True)
    window = [1, 8, 8, 3], 3, 2, "SAME"
    before = [{"pad": {"padding": [[0, 0], [1, 0], [0, 2], [0, 0]], "value": 2}}]
    assert [full_fields(x.op) for x in load(["c.yaml"])] == [
        pool("max", *window, before=before),
        pool("mean", *window, before=before, count_include_pad=False),
        pool("max", *window, before=before, derivative="vjp"),
        pool("min", *window, derivative="vjp"),
    ]


def test_a_divide_makes_a_mean_only_if_its_divisor_is_right(traced):
    imported, shape = import_models([traced["averages"]]), [1, 16, 16, 3]
    assert fields_of(imported.layers) == [
        pool("mean", shape, 3, 2, "SAME", count_include_pad=False),
        pool("mean", shape, 2, 2),
        pool("mean", shape, 3, 1, "SAME", count_include_pad=False),
        pool("mean", shape, 3, 1, "SAME", count_include_pad=False, dtype="bf16"),
        pool("mean", shape, 3, 1, "SAME", count_include_pad=True),
        *4 * [pool("add", shape, 3, 1, "SAME")],
    ]
    assert [note for note in imported.notes if "avg_pool#4: it divides in float32" in note]


def test_symbolic_sizes_are_bound_by_name(folder):
    arguments = "--dim", "h=12", "--dim", "b=2", "--out", "c.yaml"
    done = cli("import", folder / "symbolic.jax", *arguments, status=0)
    assert "bound as b=2, h=12" in done.stderr
    assert [full_fields(x.op) for x in load(["c.yaml"])] == list(stem_layers(2, 24).values())


def test_a_layer_without_a_window_says_which_size_to_give(traced):
    (layer,) = import_models([traced["symbolic"]]).layers
    assert layer.case is None and layer.obstacle.endswith("give --dim h=SIZE")
    bound = import_models([traced["symbolic"]], {"h": 9})
    assert fields_of(bound.layers) == [pool("max", [1, 9, 8, 3], 3, 2)]


def test_a_damaged_export(folder):
    content = (folder / "static.jax").read_bytes()
    with pytest.raises(InputError, match="cut: "):
        import_models([Model("cut", "cut", content[: content.index(b"ML\xefR") + 200])])


def test_the_divide_in_a_converted_model(folder):
    imported = import_models(read_models(folder / "averages.tflite"))
    shape, padding = [1, 16, 16, 3], [[2, 0], [0, 2]]
    assert fields_of(imported.layers) == [
        pool("mean", shape, 3, 1, padding, count_include_pad=True),
        pool("mean", shape, 3, 2, padding, count_include_pad=False),
    ]


def test_the_sizes_of_a_converted_models_input_reach_each_layer(folder):
    models = read_models(Path(folder, "dynamic.tflite"))
    first, second = import_models(models).layers
    assert first.case is None and second.case is None
    height = first.obstacle.partition("give --dim ")[2].removesuffix("=SIZE")
    assert fields_of(import_models(models, {height: 20, "0": 5}).layers) == [
        pool("max", [5, 20, 8, 3], 2, 2),
        pool("mean", [5, 10, 4, 3], 3, 1),
    ]
