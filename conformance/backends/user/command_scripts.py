"""A user's command in a reproducer."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import cast

from conformance.backends.scripting import Call, Code, Scripting
from conformance.generators.python_text import python_dict, python_string
from conformance.spec.layer import Layer
from conformance.spec.verdict import Status


def _word(word: str, call: Call) -> str:
    """An expression for one word of the command."""
    if word == "{inputs}":
        return "*inputs"
    paths = {"{program}": f"str({call.path})", "{outputs}": "str(folder)"}
    pieces = [piece for piece in re.split(r"(\{program\}|\{outputs\})", word) if piece] or [""]
    return " + ".join(paths.get(piece) or python_string(piece) for piece in pieces)


def _ways(call: Call) -> Iterator[Code]:
    words = [_word(word, call) for word in cast(list[str], call.options["command"])]
    settings = f"cwd={python_string(str(call.options['folder']))}"
    if env := cast(Mapping[str, str], call.options["env"]):
        settings += f", env=os.environ | {python_dict(env)}"
    saving = [
        "folder = Path(tempfile.mkdtemp())",
        f'inputs = [folder / f"input{{n}}.npy" for n in range({len(call.arguments)})]',
        *(f"np.save(inputs[{n}], {name})" for n, name in enumerate(call.arguments)),
    ]
    running = f"subprocess.run([{', '.join(words)}], {settings}, check=True)"
    loading = [call.unpack('map(np.load, sorted(folder.glob("output*.npy")))')]
    for name, (dtype, _) in zip(call.results, call.layer.result_types):
        if dtype.name == "bfloat16" and isinstance(call.op, Layer):
            loading.append(
                f'{name} = {name}.view(ml_dtypes.bfloat16) if {name}.dtype == "V2" else {name}'
            )
    imports = ["import subprocess", "import tempfile", "from pathlib import Path"]
    plain = Code(
        imports=[*imports, "import os"] if env else imports,
        run=[*saving, running, *loading],
        files=call.files,
    )
    yield plain
    watching = [
        "before = {file: file.read_bytes() for file in inputs}",
        running,
        "for file in filter(Path.exists, inputs):",
        '    assert file.read_bytes() == before[file], f"the command overwrote {file.name}"',
    ]
    yield replace(plain, run=[*saving, *watching, *loading])


COMMAND = Scripting(
    _ways,
    tool_failures={Status.CRASH: "' died with ", Status.ERROR: "' returned non-zero exit status"},
)
