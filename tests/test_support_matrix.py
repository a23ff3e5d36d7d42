"""What the report page works out from a row: its measures, and its place and verdict."""

from itertools import islice
from pathlib import Path

import pytest
from helpers import ROOT, case, made_up_row

from conformance.records.case_log import CaseLog
from conformance.report.page.geometry import geometry_of
from conformance.report.page.support import KINDS, SupportJudge, kind_of
from conformance.spec.features import MEASURES
from conformance.suite.fuzzer import stream
from conformance.suite.loader import load
from conformance.suite.op_fields import full_fields

POOL = {"layout": "NHWC", "window": 2, "stride": 2}
LOST_NAN = [["nan", "nan", "finite"]]


def row_of(sample, status="pass", **fields):
    features = " ".join(sample.features)
    described = {"case": sample.name, "features": features, "invalid": sample.invalid}
    return made_up_row(status, **full_fields(sample.op), **described, **fields)


def test_a_row_gives_its_cases_measures_and_a_listed_kind():
    files = [ROOT / f"cases/{name}.yaml" for name in ("invalid", "verifier", "steps")]
    for sample in [*load(files), *islice(stream(0, lambda _: True), 300)]:
        row = row_of(sample)
        geometry = geometry_of(row)
        for name, measure in MEASURES.items():
            assert measure(geometry) == measure(sample.layer), (sample.name, name)
        assert kind_of(row) in KINDS


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"pool": POOL}, "max pool"),
        ({"pool": POOL, "init": 3}, "max window"),
        ({"pool": POOL, "derivative": "vjp"}, "max derivative"),
        ({"window": [1, 2, 2, 1], "base_dilations": [1, 2, 1, 1]}, "max window"),
        ({"scan": {"axis": 1}}, "max scan"),
    ],
)
def test_kinds(fields, kind):
    assert kind_of(row_of(case(reducer="max", shape=[1, 4, 4, 2], **fields))) == kind


@pytest.mark.parametrize(
    ("data", "pad", "status", "fields", "verdict"),
    [
        (["nan", 1], None, "mismatch", {"differences": LOST_NAN}, "special"),
        (["nan", 1], "-inf", "mismatch", {"differences": LOST_NAN}, "special"),
        (["nan", 1], None, "mismatch", {"differences": [*LOST_NAN, ["value"]]}, "wrong"),
        ([2, 1], None, "mismatch", {"differences": [["nan", "finite", "nan"]]}, "wrong"),
        ([2, 1], "-inf", "mismatch", {"differences": [["value", "finite", "inf"]]}, "wrong"),
        (["nan", 1], None, "crash", {}, "fails"),
        ([2, 1], None, "pass", {"detail": "verified, not run"}, "verified"),
    ],
)
def test_only_a_fault_that_needs_special_data_is_special(data, pad, status, fields, verdict):
    steps = {"before": [{"pad": {"padding": [[1, 0]], "value": pad}}]} if pad else {}
    sample = case(data, [2], "max", **steps)
    log = CaseLog(Path("cases.yaml"))
    log.begin()
    log.add([sample])
    row = row_of(sample, status, **fields)
    assert SupportJudge([row], log).support(row) == verdict
