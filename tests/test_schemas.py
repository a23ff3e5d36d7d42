import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from helpers import ROOT, cli, kernel, read_json, rows

import conformance
from conformance.suite.parser import KEYS

CASE = {"name": "a", "shape": [4], "reducer": "max", "window_dimensions": [2]}


def mistakes(content, name):
    schema = conformance.schema(name)
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    return [error.message for error in validator(schema).iter_errors(content)]


@pytest.mark.parametrize("name", ["cases", "row"])
def test_the_published_schemas_are_current(name):
    published = (ROOT / f"docs/schemas/{name}.json").read_text()
    assert cli("schema", name, status=0).stdout == published


def test_the_schema_has_every_key():
    assert conformance.schema("cases")["definitions"].keys() == {*KEYS, "shared"}


def test_the_documented_cases_meet_the_schema():
    blocks = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/cases.md").read_text())
    assert [mistakes(yaml.safe_load(block), "cases") for block in blocks] == [[], [], []]


def test_the_corpus_meets_the_schema():
    for file in (ROOT / "cases").glob("*.yaml"):
        assert mistakes(yaml.safe_load(file.read_text()), "cases") == [], file


@pytest.mark.parametrize(
    ("change", "is_right"),
    [
        ({"reducer": "MAXIMUM", "dtype": "Float32", "padding": "same"}, True),
        ({"matrix": {"dtype": ["f32"], "form": {"cut": {"padding": [[-1, 0]]}}}}, True),
        ({"pading": "SAME"}, False),
        ({"reducer": "maxx"}, False),
        ({"shape": 4}, False),
        ({"window_strides": [1.5]}, False),
        ({"matrix": {"dtype": ["f33"]}}, False),
    ],
)
def test_the_schema_and_the_loader_agree(change, is_right):
    content = {"cases": [CASE | change]}
    assert (mistakes(content, "cases") == []) == is_right
    Path("c.yaml").write_text(json.dumps(content))
    if is_right:
        assert len(conformance.list_cases("c.yaml")) == 1
    else:
        with pytest.raises(conformance.InputError):
            conformance.list_cases("c.yaml")


def test_what_a_run_stores_meets_its_schemas():
    chosen = {"names": ["nan_position", "verify_padding"], "backends": kernel("dropsnan")}
    conformance.run(**chosen | {"names": ["verify_padding"]}, out="base")
    conformance.run(**chosen, out="out", baseline="base")
    for row in rows("out"):
        assert mistakes(row, "row") == []
    assert mistakes(row | {"status": "fail"}, "row")
    for name in ("run", "findings", "changes"):
        content = read_json("out", f"{name}.json")
        assert content and mistakes(content, name) == []
    assert mistakes(yaml.safe_load(Path("out/cases.yaml").read_text()), "cases") == []
