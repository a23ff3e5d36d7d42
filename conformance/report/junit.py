"""junit.xml: a suite for each backend, and a test for each case."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.records.change import Change
from conformance.records.row import Row
from conformance.report.outcome import fails_the_run
from conformance.report.overview import Overview
from conformance.spec.verdict import Status

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def _add_result(test: Element, row: Row, strict: bool, regression: Change | None) -> None:
    status, text = str(row.status), row.what_happened
    if row.known_issue:
        text = f"known issue {row.known_issue}: {text}"
    if regression:
        text = f"regressed from {regression.before}: {text}"
    if regression or fails_the_run(row, strict):
        SubElement(test, "failure", type=status, message=text).text = row.stderr
    elif row.excused:
        SubElement(test, "skipped", type="xfail", message=text)
    elif row.status == Status.UNSUPPORTED:
        SubElement(test, "skipped", type=status, message=text)
    elif row.status == Status.DIVERGENT:
        SubElement(test, "system-out").text = f"divergent: {text}"


def to_xml(overview: Overview) -> str:
    root = Element("testsuites", name="reduce_window conformance")
    suites = {target: SubElement(root, "testsuite", name=target) for target in overview.tallies}
    regressions = {(change.backend, change.case): change for change in overview.regressions}
    strict = overview.info.settings.strict
    for row in overview.folder.rows():
        test = SubElement(suites[row.target], "testcase", classname=row.target, name=row.case)
        if row.status != Status.PASS:
            _add_result(test, row, strict, regressions.get((row.target, row.case)))
    if problems := overview.outcome.problems:
        suite = SubElement(root, "testsuite", name="the run")
        test = SubElement(suite, "testcase", classname="the run", name="completes")
        SubElement(test, "error", message="\n".join(problems))
    for suite in root:
        counts = Counter(result.tag for test in suite for result in test)
        suite.set("tests", str(len(suite)))
        for tag, attribute in _COUNTS.items():
            suite.set(attribute, str(counts[tag]))
    indent(root, level=0, space="")
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode", xml_declaration=True)) + "\n"
