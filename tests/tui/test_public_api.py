"""The TUI uses no private name of Textual, and overrides none by accident."""

import ast
import inspect
from importlib import import_module


def private_names(source):
    """Those that a class reads or sets as attributes, or defines as methods."""
    nodes = list(ast.walk(ast.parse(source)))
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    return {name for name in names if name.startswith("_") and not name.endswith("__")}


def test_no_class_shares_a_private_name_with_its_textual_bases(project):
    paths = (path.relative_to(project).with_suffix("") for path in project.glob("tui/**/[a-z]*.py"))
    modules = [import_module(".".join(("renderjournal", *path.parts))) for path in paths]
    classes = {each for module in modules for _, each in inspect.getmembers(module, inspect.isclass)}
    theirs, shared = {}, {}
    for ours in (each for each in classes if each.__module__.startswith("renderjournal.tui")):
        for base in (each for each in ours.__mro__ if each.__module__.startswith("textual")):
            if base not in theirs:
                theirs[base] = private_names(inspect.getsource(base)) | set(vars(base))
            if names := private_names(inspect.getsource(ours)) & theirs[base]:
                shared[ours.__name__, base.__name__] = names
    assert theirs
    assert shared == {}
