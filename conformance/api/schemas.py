"""JSON Schemas for case files and for what a run stores."""

import msgspec

from conformance.errors import InputError, unknown
from conformance.records.change import Change
from conformance.records.finding import Finding
from conformance.records.info import RunInfo
from conformance.records.row import Row
from conformance.suite.json_schema import Schema, case_file_schema

_RECORDS = {"row": Row, "run": RunInfo, "findings": list[Finding], "changes": list[Change]}
NAMES = ("cases", *_RECORDS)


def schema(name: str) -> Schema:
    if name not in NAMES:
        raise InputError(unknown("schema", name, NAMES))
    if name == "cases":
        return case_file_schema()
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {**dialect, **msgspec.json.schema(_RECORDS[name])}
