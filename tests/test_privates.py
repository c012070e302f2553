"""No subpackage touches another's private members."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

import jstdci

PACKAGE = Path(jstdci.__file__).parent
NAMED_TUPLE = {"_asdict", "_field_defaults", "_fields", "_make", "_replace"}  # public in Python
BY_NAME = {"getattr", "hasattr", "setattr", "delattr"}


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__") and name not in {"_", *NAMED_TUPLE}


def is_own(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


def is_call(node: ast.AST, names: set[str]) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names


def is_namespace(node: ast.AST) -> bool:
    """Is this `vars(x)` or `x.__dict__`?"""
    return is_call(node, {"vars"}) or (isinstance(node, ast.Attribute) and node.attr == "__dict__")


def definitions(tree: ast.Module) -> Iterator[str]:
    """The names that a module gives to its own members, and to those of its classes."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.Name(id=name, ctx=ast.Store()):
                yield name
            case ast.Attribute(value=owner, attr=name, ctx=ast.Store()) if is_own(owner):
                yield name


def keys_in(node: ast.AST) -> list[ast.expr]:
    """The expressions by which a node looks an attribute up by its name."""
    match node:
        case ast.Call(args=[_, key, *_]) if is_call(node, BY_NAME):
            return [key]
        case ast.Subscript(value=owner, slice=key) if is_namespace(owner):
            return [key]
        case ast.Call(func=ast.Attribute(value=owner), args=[key, *_]) if is_namespace(owner):
            return [key]
        case ast.Compare(left=key, comparators=[owner]) if is_namespace(owner):
            return [key]
    return []


def attributes(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """The line and the name of each attribute that a module touches."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.lineno, node.attr
        for key in keys_in(node):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                yield key.lineno, key.value


def imports(tree: ast.Module) -> Iterator[tuple[int, list[str]]]:
    """The line and the parts of each dotted name that a module imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = node.module.split(".") if getattr(node, "module", None) else []
            for alias in node.names:
                yield node.lineno, [*module, *alias.name.split(".")]


def subpackage_of(path: str) -> str:
    return path.split("/")[0].removesuffix(".py")


def trespasses(sources: dict[str, str]) -> list[str]:
    """Each use of a private name from elsewhere, given each module's path and code."""
    trees = {path: ast.parse(source) for path, source in sources.items()}
    defined = defaultdict(set)
    for path, tree in trees.items():
        defined[subpackage_of(path)].update(definitions(tree))
    found = []
    for path, tree in trees.items():
        home = subpackage_of(path)
        for line, parts in imports(tree):
            if parts[0] == "jstdci" and parts[1:2] != [home]:
                found += [f"{path}:{line} {name}" for name in parts if is_private(name)]
        for line, name in attributes(tree):
            if is_private(name) and name not in defined[home]:
                found.append(f"{path}:{line} {name}")
    return sorted(found)


def test_no_subpackage_touches_the_private_members_of_another():
    sources = {
        path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8")
        for path in PACKAGE.rglob("*.py")
    }
    assert "core/checks.py" in sources
    assert trespasses(sources) == []


OWNER = """
def _helper(): ...

class Model:
    def fit(self):
        self._weights = 1
"""


@pytest.mark.parametrize(
    "use",
    [
        "from jstdci.owner.model import _helper",
        "from jstdci.owner.model import _helper as helper",
        "module._helper()",
        "model._weights",
        "model._weights = 2",
        "vars(model)['_weights']",
        "vars(model).get('_weights')",
        "model.__dict__['_weights']",
        "'_weights' in vars(model)",
        "getattr(model, '_weights', None)",
        "hasattr(model, '_weights')",
    ],
)
def test_a_private_name_may_be_used_only_in_its_own_subpackage(use):
    assert trespasses({"owner/model.py": OWNER, "owner/use.py": use}) == []
    assert len(trespasses({"owner/model.py": OWNER, "other/use.py": use})) == 1


@pytest.mark.parametrize("use", ["model.weights_", "model.__class__", "row._replace(n=1)"])
def test_a_public_name_may_be_used_anywhere(use):
    assert trespasses({"owner/model.py": OWNER, "other/use.py": use}) == []
