"""Reading known issues: the shipped files, and the user's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from packaging.specifiers import SpecifierSet

from conformance.errors import InputError
from conformance.records.fault_class import FaultClass
from conformance.records.row import Stage
from conformance.spec.conditions import Condition
from conformance.spec.differences import VALUE_CLASSES, Kind
from conformance.spec.verdict import Status
from conformance.suite import document, loader
from conformance.suite.case import Case
from conformance.suite.discovery import corpus_folder
from conformance.suite.document import Node
from conformance.triage.rule import Rule, SymptomPattern, When

_REQUIRED = ("id", "backend", "when", "symptom", "reason", "example")
_OPTIONAL = ("versions", "class", "owner", "upstream", "workaround")
_SYMPTOM_KEYS = ("status", "kind", "expected", "actual", "stage", "signal", "message")
_ABOUT_SEVERAL_OPERANDS = {"several_operands", "mixed_floats"}


@cache
def shipped_rules() -> tuple[Rule, ...]:
    files = sorted((Path(__file__).parents[1] / "backends").glob("*/known_issues.yaml"))
    return tuple(rule for file in files for rule in _read(file, shipped=True))


@cache
def shipped_cases() -> dict[str, Case]:
    """The corpus by name: the files in cases/, and the example of each shipped rule."""
    cases = [*loader.load([corpus_folder()]), *(rule.example for rule in shipped_rules())]
    return {case.name: case for case in loader.distinct(cases)}


@cache
def _unparsed_corpus() -> dict[str, Callable[[], Case]]:
    return loader.unparsed([corpus_folder()])


def shipped_case(name: str) -> Case | None:
    """One of `shipped_cases`, without the time that it takes to parse them all."""
    for rule in shipped_rules():
        if rule.example.name == name:
            return rule.example
    parse = _unparsed_corpus().get(name)
    return parse() if parse else None


def load_rules(paths: Iterable[str | Path] = (), shipped: bool = True) -> list[Rule]:
    """The user's rules, then the shipped ones."""
    files = dict.fromkeys(map(Path, paths))
    rules = [rule for file in files for rule in _read(file, shipped=False)]
    if shipped:
        rules += shipped_rules()
    by_id: dict[str, Rule] = {}
    for rule in rules:
        if (first := by_id.setdefault(rule.id, rule)) is not rule:
            cause = f"the id {rule.id!r} is also used at {rule.example.place}"
            raise InputError(f"{first.example.place}: {cause}")
    return rules


def _read(file: Path, shipped: bool) -> Iterator[Rule]:
    for fields in document.read(file, "issues"):
        for entry in fields["issues"].items("issues"):
            yield _rule(entry, shipped)


def _rule(entry: Node, shipped: bool) -> Rule:
    nodes = entry.fields("a known issue", (*_REQUIRED, *_OPTIONAL))
    for key in _REQUIRED:
        if key not in nodes:
            raise entry.error(f"the known issue has no `{key}`")
    rule_id = nodes["id"].text("id")
    if not nodes["reason"].value:
        raise nodes["reason"].error("a known issue counts only once a person has given it a reason")
    backends = [node.text("backend") for node in nodes["backend"].one_or_more("backend")]
    versions = _by_backend(nodes, "versions", backends)
    when = _by_backend(nodes, "when", backends)
    if backends[0] not in when:
        raise nodes["when"].error(f"`when` needs an entry for {backends[0]}")
    example = replace(loader.from_fields(nodes["example"], f"known:{rule_id}"), tags=("known",))
    rule = Rule(
        id=rule_id,
        backends={name: _version_range(versions.get(name)) for name in backends},
        when={name: _whens(when.get(name, when[backends[0]]), example) for name in backends},
        patterns=[_pattern(node) for node in nodes["symptom"].one_or_more("symptom")],
        reason=nodes["reason"].text("reason").strip(),
        example=example,
        fault_class=_fault_class(nodes["class"]) if "class" in nodes else None,
        owner=nodes["owner"].text("owner") if "owner" in nodes else "",
        upstream=nodes["upstream"].text("upstream") if "upstream" in nodes else "",
        workaround=nodes["workaround"].text("workaround").strip() if "workaround" in nodes else "",
        shipped=shipped,
    )
    if not rule.holds(backends[0], example):
        raise nodes["example"].error("the example does not meet the rule's own `when`")
    return rule


def _fault_class(node: Node) -> FaultClass:
    return FaultClass(node.word("class", list(map(str, FaultClass))))


def _by_backend(nodes: dict[str, Node], key: str, backends: list[str]) -> dict[str, Node]:
    """A value is for all the rule's backends, unless it is a mapping from some of them."""
    if key not in nodes:
        return {}
    node = nodes[key]
    return node.fields(key, backends) if node.is_mapping else dict.fromkeys(backends, node)


def _version_range(node: Node | None) -> SpecifierSet:
    if node is None:
        return SpecifierSet()
    try:
        return SpecifierSet(node.text("versions"))
    except ValueError:
        raise node.error('versions must be a quoted range, such as ">=0.10, <0.12"') from None


def _whens(node: Node, example: Case) -> list[When]:
    with node.blamed():
        conditions = [Condition(item.text("when")) for item in node.one_or_more("when")]
    return [When(condition, _spans_operands(condition, example)) for condition in conditions]


def _spans_operands(condition: Condition, example: Case) -> bool:
    """It says so; or, as `f32, i32` would, it holds for the example but for no operand alone."""
    if condition.words & _ABOUT_SEVERAL_OPERANDS:
        return True
    when = When(condition, spans_operands=False)
    operands = range(len(example.data))
    return when.holds(example, None) and not any(when.holds(example, n) for n in operands)


def _pattern(node: Node) -> SymptomPattern:
    fields = node.fields("symptom", _SYMPTOM_KEYS)
    if "status" not in fields:
        raise node.error("the symptom has no `status`")

    def values(key: str) -> list[Node]:
        return fields[key].one_or_more(key) if key in fields else []

    def words(key: str, known: Iterable[str]) -> list[str]:
        return [value.word(key, list(map(str, known))) for value in values(key)]

    failures = [status for status in Status if status.is_failure]
    return SymptomPattern(
        status=[Status(word) for word in words("status", failures)],
        kind=words("kind", Kind),
        expected=words("expected", VALUE_CLASSES),
        actual=words("actual", VALUE_CLASSES),
        stage=words("stage", Stage),
        signal=[value.text("signal").upper() for value in values("signal")],
        message=[value.text("message") for value in values("message")],
    )
