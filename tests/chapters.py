"""Borrow the plain versions that a chapter defines and does not export.

They are the judges of the fast versions, so other chapters and the tests need them; users do not.
"""

import ast
import json
import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

NBS = Path(__file__).resolve().parents[1] / "nbs"
DEFINITIONS = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef
NOTEBOOKS = [
    path for path in sorted(NBS.rglob("*.ipynb")) if ".ipynb_checkpoints" not in path.parts
]


def module_of(notebook):
    """A notebook's path without what only orders it: `2_dci/01_pivots.ipynb` is "dci.pivots"."""
    parts = notebook.relative_to(NBS).with_suffix("").parts
    return ".".join(re.sub(r"^\d+_", "", part) for part in parts if part != "plumbing")


def borrow(module):
    """A module such as "jst.posterior", with the unexported functions and classes of its chapter.

    Nothing else in the chapter is run, so they must not depend on its variables.
    """
    (path,) = (path for path in NOTEBOOKS if module_of(path) == module)
    names = dict(vars(import_module(f"jstdci.{module}")))
    for cell in json.loads(path.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and not re.match(r"# ?\| ?export", source):
            body = [node for node in ast.parse(source).body if isinstance(node, DEFINITIONS)]
            exec(compile(ast.Module(body, []), f"<{path.name}>", "exec"), names)
    return SimpleNamespace(**names)
