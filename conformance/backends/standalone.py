"""Python source with this package's own imports replaced by the code that they bring in."""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_RUNTIMES = "conformance.backends.runtimes."


@cache
def runtime_source(module: str) -> str:
    return (Path(__file__).parent / "runtimes" / f"{module}.py").read_text(encoding="utf-8")


def _statements(source: str) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    for statement in ast.parse(source).body:
        module = statement.module or "" if isinstance(statement, ast.ImportFrom) else ""
        docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if module.startswith(_RUNTIMES):
            found += _statements(runtime_source(module.removeprefix(_RUNTIMES)))
        elif module != "__future__" and not docstring:
            found.append(statement)
    return found


class _Untyped(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        assert node.value
        return ast.copy_location(ast.Assign([node.target], node.value), node)


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return set(map(ast.unparse, statement.targets))
    return {statement.name} if isinstance(statement, ast.FunctionDef | ast.ClassDef) else set()


def standalone(source: str, entry: str, also: Iterable[str] = ()) -> str:
    """What the function `entry` needs of the source, with no import of `conformance`.

    `also` are further import statements.
    """
    statements = [_Untyped().visit(statement) for statement in _statements(source)]
    needed, kept = {entry}, set[int]()
    while fresh := [
        n
        for n, statement in enumerate(statements)
        if n not in kept and (_defines(statement) & needed or not _defines(statement))
    ]:
        kept.update(fresh)
        names = (node for n in fresh for node in ast.walk(statements[n]))
        needed |= {node.id for node in names if isinstance(node, ast.Name)}
    texts = dict.fromkeys([*also, *(ast.unparse(statements[n]) for n in sorted(kept))])
    imports = [text for text in texts if text.startswith(("import ", "from "))]
    code = [text for text in texts if text not in imports]
    return "\n\n\n".join(["\n".join(sorted(imports, key=lambda t: (t[0] == "f", t))), *code]) + "\n"


def standalone_program(source: str | bytes) -> str | bytes:
    return standalone(source, "main") if isinstance(source, str) and _RUNTIMES in source else source
