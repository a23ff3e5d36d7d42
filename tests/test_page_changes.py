"""What the page says of a baseline, and of a run that fell short."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import TESTS, read_json, rows, write
from page_reading import as_shown, failed, follow_counts, table_rows
from playwright.sync_api import expect

from conformance.api.concluding import conclude
from conformance.records.folder import RunFolder


def edited_copy(run, keep, edit, baseline=None):
    """The run as if it had only some of its rows, and had ended before its findings."""
    copy = Path(shutil.copytree(run, "copy", ignore=shutil.ignore_patterns("findings*", "chang*")))
    kept = keep(rows(run))
    write(copy / "results.jsonl", "".join(json.dumps(row) + "\n" for row in kept))
    info = read_json(run, "run.json") | {"rows": len(kept), "history": [], "baseline": None}
    edit(info)
    write(copy / "run.json", json.dumps(info))
    conclude(RunFolder(copy), baseline)
    return copy


def interrupt(info):
    info["interruption"] = "The run was interrupted."


def test_a_removed_backend_is_no_improvement(open_page, night):
    page = open_page(night)
    expect(page.locator("#baseline")).to_contain_text(f"{night.with_name('first')}, of ")
    expect(page.locator("#baseline")).to_contain_text("with dropsnan, gone, mine.")
    expect(page.locator("#changes")).to_contain_text("gone is no longer in the run")
    expect(page.locator("#changes")).to_contain_text("The baseline has no results of flushing")
    before = [row for row in rows(night.with_name("first")) if row["target"] == "gone"]
    gone = page.locator("#trend tr", has_text="gone")
    words = f"{sum(map(failed, before))} of {len(before)} failed"
    expect(gone.locator("td")).to_contain_text(["", words, "removed"])
    expect(gone.locator("line")).to_have_count(0)
    rising = page.locator("#trend tr", has_text="mine").locator("line").first
    assert float(rising.get_attribute("y2")) < float(rising.get_attribute("y1"))


def test_an_upgrade_names_both_releases(open_page, night):
    def upgraded(results):
        pin = {"target": "onnxruntime==9.0", "version": "9.0"}
        return [row | pin for row in results if row["target"] == "onnxruntime"]

    def pin(info):
        info["backends"] = [info["backends"][-1] | {"target": "onnxruntime==9.0", "version": "9.0"}]

    page = open_page(edited_copy(night, upgraded, pin, baseline=night))
    version = read_json(night, "run.json")["backends"][-1]["version"]
    expect(page.locator("#baseline")).to_contain_text(
        f"onnxruntime {version} (now onnxruntime==9.0)"
    )
    expect(page.locator("#trend")).to_contain_text("now onnxruntime==9.0")
    expect(page.locator("#changes")).not_to_contain_text("onnxruntime is no longer")


def test_an_interrupted_run_says_what_it_planned_and_did_not_compare(open_page, night):
    def keep(results):
        return [row for row in results if row["target"] == "mine"][:30]

    folder = edited_copy(night, keep, interrupt, baseline=night.with_name("first"))
    page = open_page(folder)
    planned = f"It planned {len(rows(night))} results, and it has 30 results."
    expect(page.locator("#planned")).to_have_text(planned)
    expect(page.locator("#changes")).to_contain_text("the rest were not compared")
    expect(page.locator("#changes")).to_contain_text("This run has no results of dropsnan")
    expect(page.locator("#support-warning")).to_contain_text("mine did not finish")
    expect(page.locator("#findings")).to_contain_text("ended before its failures were grouped")
    expect(page.locator("#trend line")).to_have_count(0)
    (link,) = follow_counts(page, "#changes > p:not(#change-counts) a")
    assert sorted(link["rows"]) == as_shown(rows(folder))


def test_a_killed_run_says_that_it_was_not_compared(open_page, night):
    page = open_page(edited_copy(night, lambda results: results[:5], interrupt))
    expect(page.locator("#not-compared")).to_contain_text(str(night.with_name("first")))
    expect(page.locator("#changes")).to_have_count(0)
    expect(page.locator("h1")).not_to_contain_text("no baseline")


@pytest.mark.parametrize("others", [0, 1])
def test_a_backend_that_did_not_start_never_reads_nothing_failed(open_page, night, others):
    def keep(results):
        return [row for row in results if others and row["target"] == "flushing"]

    def fail_to_start(info):
        info["settings"]["baseline"] = None
        mine, _, flushing, _ = info["backends"]
        info["backends"] = [mine | {"version": None, "failure": "no such module"}]
        info["backends"] += [flushing] * others

    page = open_page(edited_copy(night, keep, fail_to_start))
    expect(page.locator("h1")).to_have_text("Incomplete: no new failures; mine did not start")
    expect(page.locator("main")).not_to_contain_text("Nothing failed")
    expect(page.locator("#findings")).to_contain_text("incomplete on mine")
    expect(page.locator("#tallies tr", has_text="mine").locator("td")).to_have_text("did not start")
    expect(page.locator("#support-warning")).to_contain_text("mine did not start")
    expect(page.locator("#matrix td:not(.untested)")).to_have_count(0)


def test_a_page_that_would_be_too_large_keeps_its_rows_and_cuts_their_messages(
    open_page, night, monkeypatch
):
    monkeypatch.setattr("conformance.report.page._DATA_BYTES", 0)
    page = open_page(edited_copy(night, list, lambda _: None), "?show=all")
    expect(page.locator("#results")).to_contain_text("Messages are cut short")
    expect(page.locator("#rows")).not_to_contain_text("where the spec gives")
    assert table_rows(page) == as_shown(rows(night))


def test_a_run_of_the_first_format_has_a_page(open_page):
    folder = Path(shutil.copytree(TESTS / "stored/format_1/run", "run"))
    conclude(RunFolder(folder), None)
    page = open_page(folder, "?where=f32+max+nan+window_size>1")
    assert table_rows(page) == as_shown(filter(failed, rows(folder))) != []
