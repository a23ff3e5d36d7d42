"""Case files as pytest tests: `pytest -p conformance.pytest_plugin cases/ --backend jax`."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from conformance.api.engine import Engine
from conformance.backends.choose import choose
from conformance.errors import ExitStatus, InputError
from conformance.records.json_files import decode, encode
from conformance.records.row import Row
from conformance.records.settings import Settings
from conformance.report.outcome import Outcome, Tally, decide, fails_the_run
from conformance.runner.lane import Lane
from conformance.spec.differences import tolerated_kinds
from conformance.spec.verdict import Status
from conformance.suite.case import Case
from conformance.suite.discovery import is_meant_as_cases, is_run_folder, is_searched_for
from conformance.suite.loader import load
from conformance.triage.rule_files import load_rules

_AHEAD = 2000  # tests of one file that are run together, so that they share compiles and cores
_AHEAD_UNDER_XDIST = 48  # there the tests further ahead may go to another process


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conformance")
    group.addoption("--backend", action="append", default=[], help="as -b of `conformance run`")
    group.addoption("--known-issues", action="append", default=[], help="a file of known issues")
    group.addoption("--accept-known", action="store_true", help="shipped rules excuse your cases")
    group.addoption("--tolerate", action="append", default=[], help="kinds that are divergent")
    group.addoption(
        "--case-timeout",
        type=float,
        default=Settings.timeout,
        help="seconds for a compile or a call",
    )


def pytest_configure(config: pytest.Config) -> None:
    option, is_xdist_worker = config.option, hasattr(config, "workerinput")
    try:
        settings = Settings(
            backends=option.backend,
            timeout=option.case_timeout,
            jobs=1 if is_xdist_worker else None,
            known_issues=option.known_issues,
            accept_known=option.accept_known,
            tolerate=option.tolerate,
            strict=bool(option.strict),  # pytest has an option of that name already
        )
        # A mistake in these is a usage error, and not a failure of each test.
        backends = choose(settings.backends)
        load_rules(settings.known_issues)
        tolerated_kinds(settings.tolerate)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
    ahead = _AHEAD_UNDER_XDIST if is_xdist_worker else _AHEAD
    targets = [backend.target for backend in backends]
    users_backends = [backend.target for backend in backends if not backend.built_in]
    config.pluginmanager.register(Runner(config, settings, targets, ahead))
    config.pluginmanager.register(Summary(users_backends, settings.strict))


class Runner:
    """Collects case files, and runs their tests ahead in batches."""

    def __init__(
        self, config: pytest.Config, settings: Settings, targets: list[str], ahead: int
    ) -> None:
        self._config, self._ahead = config, ahead
        self.settings, self.targets = settings, targets
        self._rows: dict[tuple[Path, str, str], Row] = {}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return is_run_folder(collection_path) or None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "CaseFile | None":
        if parent.session.isinitpath(file_path):
            is_case_file = file_path.suffix.lower() in (".yaml", ".yml", ".json")
        else:
            is_case_file = is_searched_for(file_path) and is_meant_as_cases(file_path)
        return CaseFile.from_parent(parent, path=file_path, runner=self) if is_case_file else None

    @cached_property
    def _engine(self) -> Engine:
        engine = Engine(self.settings)
        self._config.add_cleanup(engine.scheduler.close)
        return engine

    def result(self, item: "CaseItem") -> Row | str:
        """The test's row, or the reason why it has none."""
        if item.key not in self._rows:
            self._run_ahead(item)
        if item.key in self._rows:
            return self._rows.pop(item.key)
        (lane,) = (lane for lane in self._engine.lanes if lane.backend.target == item.target)
        item.is_unstarted = lane.version is None
        if lane.failure:
            what = "would not start" if item.is_unstarted else "could not go on"
            return f"{item.target} {what}: {lane.failure}"
        return lane.harness_errors[item.case.name]

    def _run_ahead(self, first: "CaseItem") -> None:
        start = first.session.items.index(first)
        wanted = [
            item
            for item in first.session.items[start : start + self._ahead]
            if isinstance(item, CaseItem) and item.path == first.path and item.key not in self._rows
        ]

        def cases_for(lane: Lane) -> Iterator[list[Case]]:
            yield [item.case for item in wanted if item.target == lane.backend.target]

        def keep(row: Row) -> None:
            self._rows[first.path, row.case, row.target] = row

        self._engine.execute(cases_for, keep)


class Summary:
    """Gives pytest the outcome that `conformance run` would have.

    It reads the tests' reports, since under xdist only those reach the main process.
    """

    def __init__(self, users_backends: list[str], strict: bool) -> None:
        self._users_backends, self._strict = users_backends, strict
        self._tallies: dict[str, Tally] = defaultdict(Tally)
        self._gaps: dict[str, None] = {}
        self._unstarted: dict[str, None] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CaseItem) and report.when == "call" and item.result:
            vars(report)["conformance_result"] = encode(item.result)
            vars(report)["conformance_unstarted"] = item.target if item.is_unstarted else ""
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if text := vars(report).get("conformance_result"):
            result: Row | str = decode(text.encode(), Row | str, report.nodeid)  # type: ignore[arg-type]
            if isinstance(result, Row):
                self._tallies[result.target].add(result)
            else:
                self._gaps[result] = None
        if target := vars(report).get("conformance_unstarted"):
            self._unstarted[target] = None

    def _outcome(self) -> Outcome:
        gaps, unstarted = list(self._gaps), list(self._unstarted)
        return decide(self._tallies, self._users_backends, gaps, self._strict, unstarted=unstarted)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_incomplete = self._outcome().exit_status == ExitStatus.INCOMPLETE
        # Each gap has failed a test. Any other failure is the project's own, and keeps its status.
        failed_by_gaps = session.exitstatus == pytest.ExitCode.TESTS_FAILED and bool(self._gaps)
        if is_incomplete and (session.exitstatus == pytest.ExitCode.OK or failed_by_gaps):
            session.exitstatus = int(ExitStatus.INCOMPLETE)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._tallies or self._gaps:
            terminalreporter.write_line(self._outcome().headline)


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
        self.result: Row | str | None = None
        self.is_unstarted = False  # its backend
        self.extra_keyword_matches.update(case.tags)

    def runtest(self) -> None:
        self.result = row = self.runner.result(self)
        if not isinstance(row, Row):
            pytest.fail(row, pytrace=False)
        if fails_the_run(row, self.runner.settings.strict):
            known = f" (known issue {row.known_issue})" if row.known_issue else ""
            pytest.fail(f"{row.status}: {row.what_happened}{known}\n{row.stderr}", pytrace=False)
        if row.excused:
            pytest.xfail(f"known issue {row.known_issue}")
        if row.status == Status.UNSUPPORTED:
            pytest.skip(f"unsupported: {row.what_happened}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, int(self.case.place.rpartition(":")[2]) - 1, self.name
