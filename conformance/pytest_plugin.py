"""Case files as pytest tests: `pytest -p conformance.pytest_plugin cases/ --backend jax`."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from conformance.api.engine import Engine
from conformance.api.settings import Settings
from conformance.backends.choose import choose
from conformance.errors import InputError
from conformance.runner.rows import Row, failed, what_happened
from conformance.runner.schedule import Lane
from conformance.suite.case import Case
from conformance.suite.loader import is_case_file, is_run_folder, load
from conformance.triage.known import load_rules

_AHEAD = 2000  # tests of one file that are run together, so that they share compiles and cores
_AHEAD_UNDER_XDIST = 48  # there the tests further ahead may go to another process


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conformance")
    group.addoption("--backend", action="append", default=[], help="as -b of `conformance run`")
    group.addoption("--known-issues", action="append", default=[], help="a file of known issues")
    group.addoption(
        "--case-timeout",
        type=float,
        default=Settings.timeout,
        help="seconds for a compile or a call",
    )


def pytest_configure(config: pytest.Config) -> None:
    try:
        config.pluginmanager.register(Runner(config))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


class Runner:
    def __init__(self, config: pytest.Config) -> None:
        self.config, option = config, config.option
        self.distributed = hasattr(config, "workerinput")
        self.settings = Settings(
            backends=option.backend,
            timeout=option.case_timeout,
            jobs=1 if self.distributed else None,
            known_issues=option.known_issues,
        )
        self.targets = [backend.label for backend in choose(option.backend)]
        load_rules(option.known_issues)  # a mistake in them is a usage error
        self.rows: dict[tuple[Path, str, str], Row] = {}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return is_run_folder(collection_path) or None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "CaseFile | None":
        named = parent.session.isinitpath(file_path)
        if not is_case_file(file_path, file_path.parent):
            return None
        # A folder may hold other YAML; a file that is named is a case file whatever it holds.
        if named or re.search(rb"(?m)^\W*cases\W*:", file_path.read_bytes()):
            return CaseFile.from_parent(parent, path=file_path, runner=self)
        return None

    @cached_property
    def engine(self) -> Engine:
        engine = Engine(self.settings)
        self.config.add_cleanup(engine.scheduler.close)
        return engine

    def row(self, item: "CaseItem") -> Row:
        if item.key not in self.rows:
            items = item.session.items
            start = items.index(item)
            ahead = items[start : start + (_AHEAD_UNDER_XDIST if self.distributed else _AHEAD)]
            wanted = [own for own in ahead if isinstance(own, CaseItem) and own.path == item.path]

            def cases_for(lane: Lane) -> Iterator[list[Case]]:
                yield [
                    w.case
                    for w in wanted
                    if w.target == lane.backend.label and w.key not in self.rows
                ]

            self.engine.execute(
                cases_for,
                lambda row: self.rows.update({(item.path, row["case"], row["target"]): row}),
            )
        if item.key not in self.rows:
            (lane,) = (lane for lane in self.engine.lanes if lane.backend.label == item.target)
            pytest.fail(f"{item.target} would not start: {lane.failure}", pytrace=False)
        return self.rows.pop(item.key)


class CaseFile(pytest.File):
    def __init__(self, *, runner: Runner, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.runner = runner

    def collect(self) -> Iterator["CaseItem"]:
        try:
            cases = load([self.path])
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            for target in self.runner.targets:
                name = f"{case.name}-{target}".replace("\0", "")
                yield CaseItem.from_parent(
                    self, name=name, case=case, target=target, runner=self.runner
                )


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, target: str, runner: Runner, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.case, self.target, self.runner = case, target, runner
        self.key = self.path, case.name, target
        self.extra_keyword_matches.update(case.tags)

    def runtest(self) -> None:
        row = self.runner.row(self)
        if row["known_issue"]:
            pytest.xfail(f"known issue {row['known_issue']}")
        if row["status"] == "unsupported":
            pytest.skip(f"unsupported: {what_happened(row)}")
        if failed(row):
            pytest.fail(
                f"{row['status']}: {what_happened(row)}\n{row.get('stderr', '')}", pytrace=False
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, int(self.case.place.rpartition(":")[2]) - 1, self.name
