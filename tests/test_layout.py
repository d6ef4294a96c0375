"""The package keeps the shape that docs/architecture.md describes."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "python" / "regulode"
MOST_FILES = 16

LAYERS = [
    "__main__",
    "cli",
    "api",
    "reporting",
    "plot",
    "scoring synthetic",
    "methods highlights",
    "io.expression",
    "io.design",
    "io.networks io.models",
    "io.tables",
    "network model",
    "io.writers parallel",
    "io",
    "study",
    "_core",
    "errors notes types",
]
"""From the top. A module imports only from its own part, and from the lines below."""


def module_name(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


SOURCES = {
    module_name(path): path for path in sorted(PACKAGE.rglob("*.py*")) if path.suffix != ".pyc"
}
del SOURCES[""]  # It holds the public names, which load on first use.


def imports(module):
    """All of the package that it imports, be it inside a function or only for annotations."""
    for node in ast.walk(ast.parse(SOURCES[module].read_bytes())):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in (n.removeprefix("regulode.") for n in names if n.startswith("regulode.")):
            if name != "__version__":
                found = name if name in SOURCES else name.rpartition(".")[0]
                assert found, f"{module} imports {name} from the top of the package"
                yield found


def place(module):
    """The part that holds a module, and its line of the layers."""
    parts = [(part, depth) for depth, line in enumerate(LAYERS) for part in line.split()]
    holding = [(part, depth) for part, depth in parts if f"{module}.".startswith(f"{part}.")]
    assert holding, f"{module} is in no layer"
    return max(holding, key=lambda each: len(each[0]))


def test_each_layer_uses_only_those_below():
    upward = [
        f"{module} imports {used}"
        for module in SOURCES
        for used in imports(module)
        if place(used)[0] != place(module)[0] and place(used)[1] <= place(module)[1]
    ]
    assert not upward, "\n".join(upward)


def test_no_files_import_each_other_in_a_circle():
    graph = {module: set(imports(module)) - {module} for module in SOURCES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


@pytest.mark.parametrize("tree", ["python/regulode", "rust", "tests"])
def test_no_folder_is_crowded(tree):
    files = [path for path in (ROOT / tree).rglob("*") if path.suffix in (".py", ".rs")]
    sizes = Counter(str(path.parent) for path in files if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > MOST_FILES} == {}


def test_the_name_of_a_file_stands_once():
    names = Counter(path.name for path in SOURCES.values() if path.name != "__init__.py")
    assert [name for name, count in names.items() if count > 1] == []


def test_methods_and_models_name_no_flags():
    flagged = [
        module
        for module, path in SOURCES.items()
        if place(module)[0] in ("methods", "model")
        and re.search(r"(?<![\w-])--(?!help)[a-z]", path.read_text(encoding="utf-8"))
    ]
    assert flagged == []
