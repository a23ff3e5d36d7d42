"""Python source with this package's own imports replaced by the code that they bring in."""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_OURS = "conformance.backends."


@cache
def runtime_source(module: str) -> str:
    file = Path(__file__).parent.joinpath(*module.split(".")).with_suffix(".py")
    return file.read_text(encoding="utf-8")


def _statements(source: str) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    for statement in ast.parse(source).body:
        module = statement.module or "" if isinstance(statement, ast.ImportFrom) else ""
        docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if module.startswith(_OURS):
            found += _statements(runtime_source(module.removeprefix(_OURS)))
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


def _needed_by(entry: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that `entry` uses, however indirectly, and those that only have an effect."""
    names, kept = {entry}, set[ast.stmt]()
    while True:
        needed = {s for s in statements if _defines(s) & names or not _defines(s)}
        if needed == kept:
            return [statement for statement in statements if statement in kept]
        for statement in needed - kept:
            names.update(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
        kept = needed


def standalone(source: str, entry: str, also: Iterable[str] = ()) -> str:
    """What the function `entry` needs of the source, with no import of `conformance`.

    `also` are further import statements.
    """
    statements = [_Untyped().visit(statement) for statement in _statements(source)]
    kept = [ast.unparse(statement) for statement in _needed_by(entry, statements)]
    texts = dict.fromkeys([*also, *kept])
    imports = [text for text in texts if text.startswith(("import ", "from "))]
    code = [text for text in texts if text not in imports]
    imports.sort(key=lambda text: (text.startswith("from "), text))
    return "\n\n\n".join(["\n".join(imports), *code]) + "\n"


def standalone_program(source: str | bytes) -> str | bytes:
    return standalone(source, "main") if isinstance(source, str) and _OURS in source else source
