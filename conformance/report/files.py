"""Writing every file that is derived from a run's record."""

from conformance.records.folder import RunFolder
from conformance.report import csv_file, junit, page
from conformance.report.bug_report import bug_report
from conformance.report.overview import Overview
from conformance.report.render import render


def write_reports(folder: RunFolder) -> Overview:
    overview = Overview(folder)
    folder.write("mismatches.csv", csv_file.to_csv(overview.notable))
    folder.write("junit.xml", junit.to_xml(overview))
    folder.write("summary.md", render("summary.md", run=overview))
    for finding in overview.findings:
        if report := bug_report(folder.path, finding, overview.info.machine):
            folder.write(finding.report, report)
    folder.write("report.html", page.to_html(overview))
    return overview
