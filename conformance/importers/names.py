"""Short, readable names for layers, from the names that converters leave in a model."""

import re

from conformance.importers.found import WINDOW_LIKE, Found

_LONGEST = 60
_TRANSFORMATION = re.compile(r"\w+\((.*)\)")  # as in `jit(cumsum)` or `transpose(jvp(Stem))`
_OUTERMOST_JITS = re.compile(r"^/*jit\(([^/]*)\)/+(jit\((\1|main)\)/+)*")
_PRIMITIVES = ("reduce_window", "select_and_scatter")  # JAX's, which say too little
_KINDS = {"max": "max_pool", "min": "min_pool", "add": "sum_pool", "mean": "avg_pool"}


def layer_name(found: Found) -> str:
    # TFLite's converter joins the names of all the ops that it fused.
    fused = found.name.split(";")
    name = next((name for name in fused if WINDOW_LIKE.search(name)), fused[0])
    parts = _OUTERMOST_JITS.sub("", name).split("/")
    parts = [word for part in parts if (word := _plain(part))]
    if not parts or parts[-1].startswith(_PRIMITIVES):
        parts = parts[:-1]
        if not (parts and WINDOW_LIKE.fullmatch(parts[-1])):
            parts.append(_kind(found))
    while len(parts) > 1 and len("/".join(parts)) > _LONGEST:
        del parts[0]
    return "/".join(parts)[-_LONGEST:]


def _plain(part: str) -> str:
    while transformed := _TRANSFORMATION.fullmatch(part):
        part = transformed[1]
    return "".join(x if x.isprintable() and not x.isspace() else "_" for x in part.strip())


def _kind(found: Found) -> str:
    reducer = found.fields.get("reducer", "")
    name = "+".join(reducer) if isinstance(reducer, list) else reducer
    if "derivative" in found.fields:
        return f"{_KINDS[name]}_gradient"
    return _KINDS.get(name, "reduce_window")
