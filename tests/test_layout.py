"""The shape of the book: folders in layers, chapters in order, and one module a chapter."""

import ast
import json
import re

from chapters import NBS, NOTEBOOKS, module_of

# A folder imports only from the lines above its own.
LAYERS = [
    "core",
    "tables",
    "text",
    "estimates",
    "corpora",
    "jst dci svm",
    "adapt",
    "themes",
    "models",
    "views cluster",
    "jobs",
    "reproduce",
    "benchmark",
    "cli",
    "guide results",
]
DEPTH = {folder: depth for depth, line in enumerate(LAYERS) for folder in line.split()}
CELLS = {
    path: [
        "".join(cell["source"])
        for cell in json.loads(path.read_bytes())["cells"]
        if cell["cell_type"] == "code"
    ]
    for path in NOTEBOOKS
}
CODE = {path: "\n".join(cells) for path, cells in CELLS.items()}
CHAPTERS = [path for path in NOTEBOOKS if "." in module_of(path)]
HOME = {
    f"jstdci.{found[1]}": notebook
    for notebook, code in CODE.items()
    if (found := re.search(r"^# ?\| default_exp (\S+)", code, re.M))
}


def imports(code):
    """The exported modules that some code imports."""
    for module, names in re.findall(r"^\s*from (jstdci\S*) import (\([^)]*\)|.*)", code, re.M):
        candidates = [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
        yield from (name for name in candidates if name in HOME)


def may_import(notebook, other):
    """From a layer above, an earlier chapter of the same folder, or the folder's appendix."""
    own_layer, other_layer = (module_of(path).split(".")[0] for path in (notebook, other))
    if own_layer != other_layer:
        return DEPTH[other_layer] < DEPTH[own_layer]
    if notebook.parent == other.parent:
        return other.name <= notebook.name
    return True


def test_imports_are_found_in_each_form():
    code = "from jstdci.core.checks import log\n    from jstdci.jst import (\n    prior,\n)"
    assert list(imports(code)) == ["jstdci.core.checks", "jstdci.jst.prior"]


def test_the_rule_refuses_each_kind_of_wrong_import():
    for notebook, other in [("plumbing/text", "4_adapt"), ("1_jst", "2_dci"), ("2_dci", "1_jst")]:
        assert not may_import(NBS / notebook / "09_a.ipynb", NBS / other / "01_b.ipynb")
    assert not may_import(NBS / "1_jst/01_a.ipynb", NBS / "1_jst/02_b.ipynb")


def test_no_import_runs_against_the_layers():
    pairs = [(notebook, HOME[name]) for notebook in CHAPTERS for name in imports(CODE[notebook])]
    assert pairs and [pair for pair in pairs if not may_import(*pair)] == []


def test_only_the_front_pages_and_the_corpora_lie_outside_a_folder():
    outside = {path.stem for path in CODE if path not in CHAPTERS}
    assert outside == {"00_start_here", "index", "notation", "corpora"}


def test_chapters_are_numbered_from_one_in_each_folder():
    for folder in {path.parent for path in CHAPTERS}:
        numbers = [path.name.split("_")[0] for path in CHAPTERS if path.parent == folder]
        assert numbers == [f"{n + 1:02}" for n in range(len(numbers))], folder


def test_a_chapter_exports_the_module_of_its_own_name():
    for module, notebook in HOME.items():
        assert module == f"jstdci.{module_of(notebook)}"


def test_the_top_of_the_folder_shows_the_reading_order():
    folders = sorted({path.relative_to(NBS).parts[0] for path in CHAPTERS})
    book = ["1_jst", "2_dci", "3_svm", "4_adapt", "5_estimates", "6_themes"]
    assert folders == [*book, "guide", "plumbing", "results"]


def lines_of_code(cell):
    """A cell's lines, apart from docstrings, comments and blank ones."""
    lines = dict(enumerate(re.sub(r"(?m)^[%!]", "#", cell).splitlines(), 1))
    for node in ast.walk(ast.parse("\n".join(lines.values()))):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            lines |= dict.fromkeys(range(node.lineno, node.end_lineno + 1), "")
    return sum(line.strip()[:1] not in ("", "#") for line in lines.values())


def test_no_cell_is_longer_than_sixty_lines_of_code():
    assert lines_of_code('# a note\ndef f():\n    """Two\n    lines."""\n\n    return 1') == 2
    assert [
        path for path, cells in CELLS.items() if max(map(lines_of_code, cells or [""])) > 60
    ] == []
