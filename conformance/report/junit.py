"""junit.xml: a suite for each backend, and a test for each case."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.report.overview import Overview
from conformance.runner.rows import Row, failed, what_happened

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def _add_outcome(test: Element, row: Row) -> None:
    status, text = row["status"], what_happened(row)
    if row["known_issue"]:
        SubElement(
            test, "skipped", type="xfail", message=f"known issue {row['known_issue']}: {text}"
        )
    elif status == "unsupported":
        SubElement(test, "skipped", type=status, message=text)
    elif failed(row):
        SubElement(test, "failure", type=status, message=text).text = row.get("stderr")
    elif status == "divergent":
        SubElement(test, "system-out").text = f"divergent: {text}"


def to_xml(overview: Overview) -> str:
    root = Element("testsuites", name="reduce_window conformance")
    suites = {target: SubElement(root, "testsuite", name=target) for target in overview.tallies}
    for row in overview.folder.rows():
        test = SubElement(
            suites[row["target"]], "testcase", classname=row["target"], name=row["case"]
        )
        if row["status"] != "pass":
            _add_outcome(test, row)
    if overview.problems:
        suites[""] = SubElement(root, "testsuite", name="the run")
        test = SubElement(suites[""], "testcase", classname="the run", name="completes")
        SubElement(test, "error", message="\n".join(overview.problems))
    for suite in suites.values():
        counts = Counter(outcome.tag for test in suite for outcome in test)
        suite.attrib |= {
            "tests": str(len(suite)),
            **{n: str(counts[tag]) for tag, n in _COUNTS.items()},
        }
    indent(root, level=0, space="")
    return _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode", xml_declaration=True)) + "\n"
