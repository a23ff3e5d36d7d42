"""A user's function in a reproducer: a plain call, and then calls that watch its memory."""

import keyword
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path

from conformance.backends.scripting import Call, Code, Scripting
from conformance.backends.standalone import module_source
from conformance.backends.user.guarded import ALIGNMENT, GUARD_BYTES
from conformance.generators import function_source, pool_call
from conformance.generators.argument_names import names_of
from conformance.generators.python_text import python_string

# Names that a plain import would find elsewhere.
_TAKEN = {*sys.stdlib_module_names, "numpy", "ml_dtypes", "program", "repro", "watched"}
_OVERRUN = '"the function wrote past the end of an array"'
_GUARDED = [
    "def guarded(array):",
    '    """A copy that ends where memory does, so that going past it crashes."""',
    f"    length = -(-array.nbytes // {ALIGNMENT}) * {ALIGNMENT}",
    "    end = -(-length // mmap.PAGESIZE) * mmap.PAGESIZE",
    f"    memory = np.frombuffer(mmap.mmap(-1, end + {GUARD_BYTES}), np.uint8)",
    f"    ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + end), {GUARD_BYTES}, 0)",
    "    copy = np.ndarray(array.shape, array.dtype, memory, end - length)",
    "    copy[...] = array",
    "    return copy",
]
_WITH_MARGIN = [
    "def with_margin(allocate, *arguments, **keywords):",
    '    """The array, with spare bytes after it. These, and any that are not set, hold 0xA5."""',
    "    array = allocate(*arguments, **keywords)",
    f'    block = bytearray(b"\\xa5") * (array.nbytes + {GUARD_BYTES})',
    "    margins.append(memoryview(block)[array.nbytes :])",
    "    roomy = np.ndarray(array.shape, array.dtype, block, strides=array.strides)",
    '    if not allocate.__name__.startswith("empty"):',
    "        roomy[...] = array",
    "    return roomy",
]


def _importing(path: Path, name: str) -> tuple[list[str], list[str]]:
    """The imports and the statements that define `kernel`, as the runtime finds it."""
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    words = path.relative_to(root).with_suffix("").parts
    folders = ", ".join(python_string(str(folder)) for folder in dict.fromkeys([root, path.parent]))
    lines = [f"sys.path[:0] = [{folders}]"]
    are_names = all(word.isidentifier() and not keyword.iskeyword(word) for word in (*words, name))
    found = PathFinder.find_spec(path.stem, [str(path.parent)])  # pool.so comes before pool.py
    if are_names and words[0] not in _TAKEN and found and found.origin == str(path):
        alias = "" if name == "kernel" else " as kernel"
        return ["import sys"], [*lines, f"from {'.'.join(words)} import {name}{alias}"]
    return ["import importlib.util", "import sys"], [
        *lines,
        f'spec = importlib.util.spec_from_file_location("kernel", {python_string(str(path))})',
        'sys.modules["kernel"] = module = importlib.util.module_from_spec(spec)',
        "spec.loader.exec_module(module)",
        f"kernel = getattr(module, {python_string(name)})",
    ]


def _ways(call: Call, keywords: Callable[[Call], list[str]]) -> Iterator[Code]:
    imports, setup = _importing(Path(str(call.options["path"])), str(call.options["name"]))
    arguments = ", ".join(keywords(call))
    calling = f"result = kernel({arguments})"
    naming = call.unpack(
        "map(np.asarray, result if isinstance(result, (list, tuple)) else [result])"
    )
    plain = Code(imports=imports, setup=setup, run=[calling, naming])
    yield plain

    inputs = names_of(call.op).inputs
    yield replace(
        plain,
        imports=[*imports, "import ctypes", "import mmap"],
        definitions=[_GUARDED],
        run=[*(f"{x} = guarded({x})" for x in inputs), *plain.run],
    )
    yield replace(
        plain,
        imports=[*imports, "import copy"],
        run=[
            f"arguments = dict({arguments})",
            "before = copy.deepcopy(arguments)",
            "result = kernel(**arguments)",
            *_unchanged(call),
            naming,
        ],
    )
    yield replace(
        plain,
        imports=[*imports, "from functools import partial"],
        definitions=[_WITH_MARGIN, ["margins = []"]],
        run=[
            'for name in ("empty", "empty_like", "zeros", "zeros_like", "full"):',
            "    setattr(np, name, partial(with_margin, getattr(np, name)))",
            calling,
            f"assert all(set(margin) == {{0xA5}} for margin in margins), {_OVERRUN}",
            naming,
        ],
        fills_new_arrays=True,
    )
    # For a result that comes from elsewhere, such as an extension module.
    yield replace(
        plain,
        imports=[*imports, "from watched import Watch"],
        run=[
            "with Watch() as watch:",
            f"    {calling}",
            f"assert not watch.overrun(), {_OVERRUN}",
            naming,
        ],
        files={"watched.py": module_source("user.watched")},
        fills_new_arrays=True,
    )


def _unchanged(call: Call) -> Iterator[str]:
    places = [("x", "")]
    if call.options["takes"] != "pool":
        numbers = range(len(call.layer.operands))
        places = [(key, f"[{n}]") for key in ("inputs", "inits") for n in numbers]
    for key, at in places:
        yield f'same = arguments["{key}"]{at}.tobytes() == before["{key}"]{at}.tobytes()'
        yield f'assert same, "the function overwrote its caller\'s {key}{at}"'


def _window_keywords(call: Call) -> list[str]:
    return function_source.keywords(call.op, f"[{', '.join(names_of(call.op).inputs)}]")


def _pool_keywords(call: Call, layout: str) -> list[str]:
    return pool_call.keywords(call.op, channels_last=layout == "NHWC")


def function_scripting(layout: str) -> Scripting:
    """Only a function that takes a pool has a layout."""
    keywords = partial(_pool_keywords, layout=layout) if layout else _window_keywords
    return Scripting(partial(_ways, keywords=keywords))
