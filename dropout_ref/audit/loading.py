"""Import a user's file, and find a layer in it."""

import importlib.machinery
import importlib.util
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from dropout_ref.audit.calling.recognition import can_run
from dropout_ref.audit.layer import summarise

STARTER_FUNCTION = "layer"  # what an exercise's starter code calls it


def load(path: Path) -> ModuleType:
    """Import a file, in its package if it has one, and without its ``__main__`` block."""
    folder = path.resolve().parent
    root = next(
        (each for each in (folder, *folder.parents) if not (each / "__init__.py").exists()), folder
    )
    name = ".".join([*folder.relative_to(root).parts, "audited_layer"])
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.machinery.ModuleSpec(loader.name, loader, origin=str(path))
    spec.has_location = True
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(root))
    sys.path += [str(folder), str(Path.cwd())]  # for the files beside it, and the user's project
    try:
        # From the source each time: cached bytecode can miss an edit made within the second.
        exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"Importing {path} raised {summarise(error)}") from error
    return module


def layer_in(module: ModuleType, name: str) -> Any:
    """A function, a class or a built layer. A class stands in for its method: it must be built."""
    found: Any = module
    for part in name.strip().removesuffix("()").split("."):
        owner, found = found, getattr(found, part, None)
    if not can_run(found):
        names = [key for key, value in vars(module).items() if can_run(value) and key[0] != "_"]
        raise ValueError(
            f"{module.__file__} has no layer {name!r}. It has: {', '.join(names) or 'none'}."
        )
    is_method = isinstance(owner, type) and inspect.isfunction(inspect.getattr_static(owner, part))
    return owner if is_method else found
