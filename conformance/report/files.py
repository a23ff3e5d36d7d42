"""Writing every file that is derived from a run's record."""

from conformance.records.folder import RunFolder
from conformance.report import junit, page, tables
from conformance.report.overview import Overview
from conformance.report.render import render


def write_reports(folder: RunFolder) -> Overview:
    overview = Overview(folder)
    folder.write("mismatches.csv", tables.to_csv(overview.notable))
    folder.write("junit.xml", junit.to_xml(overview))
    folder.write("summary.md", render("summary.md", run=overview))
    for finding in overview.findings:
        if minimal := page.finding_file(overview, finding.minimal):
            report = render(
                "bug_report.md",
                finding=finding,
                machine=overview.info.machine,
                minimal=minimal,
                repro=page.finding_file(overview, finding.repro),
            )
            folder.write(finding.report, report)
    folder.write("report.html", page.to_html(overview))
    return overview
