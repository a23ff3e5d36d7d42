"""The part of run.json that only `check` writes: the layers, and what is known of faults."""

from msgspec import Struct


class CheckedLayer(Struct, frozen=True, kw_only=True):
    """One distinct layer, or one that has no case."""

    names: list[str]  # each place where a model has it
    description: str = ""
    cases: list[str] = []
    targets: list[str] = []  # the routes that fit it
    obstacle: str = ""  # why it has no case


class KnownFault(Struct, frozen=True, kw_only=True):
    rule: str
    target: str
    reason: str
    workaround: str
    fixed_in: str | None


class Check(Struct, kw_only=True):
    layers: list[CheckedLayer]
    notes: list[str]  # what the import changed or could not cover
    routes_were_named: bool  # by the user, who then expects each to run every layer
    known_faults: list[KnownFault] = []

    def cases_for(self, target: str) -> set[str]:
        return {name for layer in self.layers if target in layer.targets for name in layer.cases}
