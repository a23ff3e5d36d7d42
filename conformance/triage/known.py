"""Known issues: one rule for each fault."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from conformance.backends.backend import Backend
from conformance.runner.rows import Row, blamed_case
from conformance.spec.conditions import Condition
from conformance.spec.differences import VALUE_CLASSES, Kind
from conformance.spec.verdict import Status
from conformance.suite import document
from conformance.suite.case import Case
from conformance.suite.document import Node
from conformance.suite.loader import from_fields
from conformance.triage.symptoms import Symptom, symptoms

SHIPPED = Path(__file__).parent / "known_issues"
_REQUIRED = ("id", "backend", "when", "symptom", "reason", "example")
_WORDS = {
    "status": [status for status in Status if status.is_failure],
    "kind": list(Kind),
    "expected": VALUE_CLASSES,
    "actual": VALUE_CLASSES,
    "stage": ("compile", "run", "batch"),
}
Pattern = dict[str, list[str]]  # for each field of a symptom that matters, the values it may have


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    backends: dict[str, SpecifierSet]
    when: dict[str, list[Condition]]  # by backend; any one of them
    patterns: list[Pattern]
    reason: str
    example: Case
    upstream: str
    shipped: bool

    def concerns(self, backend: Backend) -> bool:
        # A user's function that happens to be called `tvm` does not have TVM's faults.
        return backend.family in self.backends and (backend.built_in or not self.shipped)

    def applies(self, backend: Backend, version: str) -> bool:
        return self.concerns(backend) and _in_range(version, self.backends[backend.family])

    def holds(self, backend: str, case: Case, operand: int | None = None) -> bool:
        """Only the wrong operand counts, unless the rule is about there being several."""
        for condition in self.when[backend]:
            whole = operand is None or case.op.joint or "several_operands" in condition.text
            own = case if whole or len(case.data) == 1 else case.only([operand or 0])
            if condition.holds(own.op, own.features):
                return True
        return False

    def expects(self, symptom: Symptom) -> bool:
        def matches(field: str, values: list[str]) -> bool:
            seen = getattr(symptom, field)
            return any(value in seen for value in values) if field == "message" else seen in values

        return any(all(map(matches, pattern, pattern.values())) for pattern in self.patterns)


@lru_cache(maxsize=1024)
def _in_range(version: str, versions: SpecifierSet) -> bool:
    try:
        return not versions or versions.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return False


class KnownIssues:
    """The rules for one backend at one version."""

    def __init__(self, rules: Iterable[Rule], backend: Backend, version: str) -> None:
        self.backend = backend.family
        self.rules = []
        for rule in rules:
            if rule.applies(backend, version):
                self.rules.append(rule)
            elif rule.concerns(backend) and not version:
                cause = f"it has `versions`, and {backend.name} states no version"
                warnings.warn(f"the known issue {rule.id!r} cannot apply: {cause}", stacklevel=1)

    def explain(self, case: Case, row: Row) -> tuple[list[Rule], list[Symptom]]:
        """The rules that the row's symptoms fall under, and the symptoms that are left."""
        used: dict[Rule, None] = {}
        left = []
        for symptom in symptoms(row):
            expecting = (rule for rule in self.rules if rule.expects(symptom))
            rule = next(
                (r for r in expecting if r.holds(self.backend, case, symptom.operand)), None
            )
            if rule:
                used[rule] = None
            else:
                left.append(symptom)
        return list(used), left

    def mark(self, case: Case, row: Row) -> Row:
        """A failure is covered only when every one of its symptoms is."""
        used, left = self.explain(blamed_case(case, row), row)
        return row | {"known_issue": used[0].id} if used and not left else row

    def predicted(self, case: Case) -> set[str]:
        """The statuses other than mismatch that the rules expect of a case."""
        return {
            status
            for rule in self.rules
            for pattern in rule.patterns
            for status in pattern["status"]
            if status != "mismatch" and rule.holds(self.backend, case)
        }


def load_rules(paths: Iterable[str | Path] = (), shipped: bool = True) -> list[Rule]:
    """The users' rules, then the shipped ones."""
    files = [*dict.fromkeys(map(Path, paths)), *(sorted(SHIPPED.glob("*.yaml")) if shipped else ())]
    rules: dict[str, Rule] = {}
    for file in files:
        for fields in document.read(file, "issues"):
            for entry in fields["issues"].items("issues"):
                rule = _rule(entry, shipped=file.parent == SHIPPED)
                if rules.setdefault(rule.id, rule) is not rule:
                    raise entry.error(
                        f"the id {rule.id!r} is also used at {rules[rule.id].example.place}"
                    )
    return list(rules.values())


def _rule(entry: Node, shipped: bool) -> Rule:
    nodes = entry.fields("a known issue", (*_REQUIRED, "versions", "upstream"))
    for key in _REQUIRED:
        if key not in nodes:
            raise entry.error(f"the known issue has no `{key}`")
    name = nodes["id"].text("id")
    if not nodes["reason"].value:
        raise nodes["reason"].error("a known issue counts only once a person has given it a reason")
    backends = [node.text("backend") for node in nodes["backend"].one_or_more("backend")]
    versions, when = (_by_backend(nodes, key, backends) for key in ("versions", "when"))
    if backends[0] not in when:
        raise nodes["when"].error(f"`when` needs an entry for {backends[0]}")
    rule = Rule(
        name,
        {name: _range(versions.get(name)) for name in backends},
        {name: _conditions(when.get(name, when[backends[0]])) for name in backends},
        [_pattern(node) for node in nodes["symptom"].one_or_more("symptom")],
        nodes["reason"].text("reason").strip(),
        replace(from_fields(nodes["example"], f"known:{name}"), tags=("known",)),
        nodes["upstream"].text("upstream") if "upstream" in nodes else "",
        shipped,
    )
    if not rule.holds(backends[0], rule.example):
        raise nodes["example"].error("the example does not meet the rule's own `when`")
    return rule


def _by_backend(nodes: dict[str, Node], key: str, backends: list[str]) -> dict[str, Node]:
    """A value is for all the rule's backends, unless it is a mapping from some of them."""
    if key not in nodes:
        return {}
    node = nodes[key]
    return node.fields(key, backends) if node.is_mapping else dict.fromkeys(backends, node)


def _range(node: Node | None) -> SpecifierSet:
    try:
        return SpecifierSet(node.text("versions") if node else "")
    except ValueError:
        assert node
        raise node.error('versions must be a quoted range, such as ">=0.10, <0.12"') from None


def _conditions(node: Node) -> list[Condition]:
    with node.blamed():
        return [Condition(own.text("when")) for own in node.one_or_more("when")]


def _pattern(node: Node) -> Pattern:
    fields = node.fields("symptom", (*_WORDS, "signal", "message"))
    if "status" not in fields:
        raise node.error("the symptom has no `status`")
    return {
        key: [
            own.word(key, _WORDS[key]) if key in _WORDS else own.text(key)
            for own in values.one_or_more(key)
        ]
        for key, values in fields.items()
    }
