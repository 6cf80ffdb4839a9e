"""The API reference: the ``api`` directive, inherited parts, short type names, and links."""

import inspect
import pkgutil
import re
import textwrap
from collections import ChainMap
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields, is_dataclass
from importlib import import_module
from inspect import Parameter
from typing import Any

from docutils import nodes
from numpy.typing import ArrayLike
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.ext.napoleon.docstring import GoogleDocstring
from sphinx.pycode import ModuleAnalyzer
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode
from sphinx_autodoc_typehints import format_annotation, process_signature

from book import is_outline
from book.public import Public, describe_constant, public_modules, public_names


class Api(SphinxDirective):
    """``.. api:: package.module`` documents the public names of a module and of those below it."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        everything = public_names(self.config.book_package)
        text = ""
        for module in public_modules(self.arguments[0]):
            if names := [public for public in everything if public.module is module]:
                title = f"``{module.__name__}``"
                text += f"{title}\n{'=' * len(title)}\n\n"
                if is_outline(self.env):
                    text += f".. py:module:: {module.__name__}\n\n" + "".join(map(anchors, names))
                else:
                    text += f".. automodule:: {module.__name__}\n   :no-members:\n\n"
                    text += "".join(map(entry, names))
        return self.parse_text_to_nodes(text, allow_section_headings=True)


def entry(public: Public) -> str:
    if inspect.isclass(public.value):
        # A base class of ours that has no entry of its own is documented with each subclass.
        base, package = public.value.__base__, public.module.__name__.partition(".")[0]
        listed = any(each.value is base for each in public_names(package))
        hidden = base.__module__.startswith(package) and not listed
        inherited = "   :inherited-members:\n" if hidden else ""
        return f".. autoclass:: {public.name}\n   :members:\n{inherited}\n"
    if inspect.isroutine(public.value):
        return f".. autofunction:: {public.name}\n\n"
    # autodata would lose the docstring of a constant that is defined in another module.
    docstring = str(GoogleDocstring(describe_constant(public)[0]))
    return f".. py:data:: {public.name}\n\n{textwrap.indent(docstring, '   ')}\n\n"


def anchors(public: Public) -> str:
    """Only the targets that ``entry`` would make, in a small part of its time."""
    own = vars(public.value) if inspect.isclass(public.value) else {}
    members = {name for name in [*own, *own.get("__annotations__", [])] if name[0] != "_"}
    names = [public.name, *(f"{public.name}.{member}" for member in members)]
    return ".. py:data:: " + "\n   ".join(names) + "\n\n"


@dataclass
class AliasNames:
    """A ``typehints_formatter`` that keeps aliases short: ``ArrayLike`` alone would fill lines.

    It is an object because Sphinx cannot store a function among its settings.
    """

    module: str  # the one that defines the aliases

    def __call__(self, annotation: Any, config: Any = None) -> str | None:
        aliases = import_module(self.module)
        hints = {"ArrayLike": ArrayLike} | {n: getattr(aliases, n) for n in aliases.__annotations__}
        for name, hint in hints.items():
            if annotation in (hint, hint | None):
                return f"``{name}``" if annotation == hint else f"``{name}`` | ``None``"
        return None


def write_defaults(
    app: Sphinx, kind: str, name: str, value: Any, *rest: Any
) -> tuple[str, None] | None:
    """Show what a default factory makes, where Python would print ``<factory>``."""
    if not (found := process_signature(app, kind, name, value, *rest)):
        return None
    text = found[0].replace("<function <lambda>>", "...")
    for each in fields(value) if is_dataclass(value) else []:
        if each.default_factory is not MISSING:
            text = text.replace(f"{each.name}=<factory>", f"{each.name}={each.default_factory()!r}")
    return text, None


def keep_colon(app: Sphinx, kind: str, name: str, value: Any, _: Any, lines: list[str]) -> None:
    """Napoleon takes whatever precedes an attribute's first colon for its type, so give it none."""
    if kind in ("attribute", "property") and lines and lines[0]:
        lines[0] = f": {lines[0]}"


def skip_bare_fields(app: Sphinx, kind: str, name: str, value: Any, *_: Any) -> bool | None:
    """Python gives each field of a named tuple a docstring that says nothing."""
    return str(value.__doc__).startswith("Alias for field number") or None


def listed_bases(app: Sphinx, value: type) -> list[type]:
    """The classes that this one inherits from, and that have entries of their own."""
    listed = [public.value for public in public_names(app.config.book_package)]
    return [base for base in value.__mro__[1:] if any(base is each for each in listed)]


def arguments(value: type) -> dict[str, str]:
    """The text on each parameter in a class's own Args section."""
    text = str(GoogleDocstring(inspect.cleandoc(value.__doc__ or "")))
    found = re.findall(r"^:param (\w+): (.*(?:\n +.*)*)", text, re.MULTILINE)
    return {name: " ".join(words.split()) for name, words in found}


def inherit_arguments(
    app: Sphinx, kind: str, name: str, value: Any, _: Any, lines: list[str]
) -> None:
    """A parameter that a class does not describe takes the words of its base class."""
    if kind != "class" or not (bases := listed_bases(app, value)):
        return
    words = ChainMap(*map(arguments, bases))
    silent = [each for each in inspect.signature(value).parameters if each not in arguments(value)]
    if entries := [f"    {each}: {words[each]}" for each in silent if each in words]:
        if "Args:" not in lines:
            start = lines.index("Example:") if "Example:" in lines else len(lines)
            lines[start:start] = ["", "Args:", ""]
        start = lines.index("Args:") + 1
        lines[start:start] = entries


def list_fields(app: Sphinx, kind: str, name: str, value: Any, _: Any, lines: list[str]) -> None:
    """A named tuple has no ``__init__`` to take its parameters from."""
    if kind != "class" or not hasattr(value, "_fields"):
        return
    docstrings = ModuleAnalyzer.for_module(value.__module__).find_attr_docs()
    lines.append("")
    for field, hint in value.__annotations__.items():
        words = " ".join(docstrings.get((value.__qualname__, field), []))
        lines += [
            f":param {field}: {words}",
            f":type {field}: {format_annotation(hint, app.config)}",
        ]


def list_inherited(app: Sphinx, kind: str, name: str, value: Any, _: Any, lines: list[str]) -> None:
    """Give each inherited member one line, with a link to its whole entry."""
    if kind != "class":
        return
    seen, items = set(vars(value)), []
    for base in listed_bases(app, value):
        for member, method in vars(base).items():
            is_method = inspect.isroutine(method)
            if member[0] != "_" and member not in seen and (is_method or type(method) is property):
                seen.add(member)
                label = member + parameters(getattr(base, member)) if is_method else member
                summary = str(inspect.getdoc(getattr(base, member))).partition("\n\n")[0]
                target = f"{base.__module__}.{base.__name__}.{member}"
                items.append(f"* :py:obj:`{label} <{target}>` – {' '.join(summary.split())}")
    if items:
        lines += ["", ".. rubric:: Inherited", "", *items, ""]


def parameters(method: Any) -> str:
    """Their names alone, as in ``(shape, *, rng)``."""
    signature = inspect.signature(method)
    bare = [Parameter(p.name, p.kind) for p in signature.parameters.values() if p.name != "self"]
    return str(inspect.Signature(bare))


def example_last(app: Sphinx, kind: str, name: str, value: Any, _: Any, lines: list[str]) -> None:
    """Types are appended to a docstring that has no Args section. Move them above its example."""
    if (rubric := ".. rubric:: Example") in lines:
        start = lines.index(rubric)
        typed = (i for i in range(start, len(lines)) if lines[i].startswith(":"))
        end = next(typed, len(lines))
        lines[start:] = [*lines[end:], "", *lines[start:end]]


def link(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, text: nodes.Element
) -> nodes.Element | None:
    """Resolve a name by any path that imports it. A type from elsewhere stays as plain text."""
    if node.get("refdomain") != "py":
        return None
    target, package = node["reftarget"], app.config.book_package
    tail, foreign = target, False
    for path in (f"{node.get('py:module')}.{target}", f"{package}.{target}", target):
        with suppress(ImportError, AttributeError, ValueError):
            value = pkgutil.resolve_name(path)
            tail = getattr(value, "__qualname__", ".".join(path.split(".")[-2:]))
            foreign = path == target and not target.startswith(package)
            break
    objects = env.domains.python_domain.objects
    places = {objects[name][:2] for name in objects if name.endswith(f".{tail}")}
    if len(places) == 1 and not foreign:
        return make_refnode(app.builder, node["refdoc"], *places.pop(), text)
    in_signature = "refexplicit" not in node  # only a role sets that
    return text if foreign or in_signature else None


def setup(app: Sphinx) -> None:
    app.add_directive("api", Api)
    app.connect("autodoc-process-signature", write_defaults, priority=400)
    app.connect("autodoc-process-docstring", keep_colon, priority=400)
    app.connect("autodoc-process-docstring", inherit_arguments, priority=400)
    app.connect("autodoc-process-docstring", list_fields, priority=800)
    app.connect("autodoc-process-docstring", example_last, priority=900)
    app.connect("autodoc-process-docstring", list_inherited, priority=950)
    app.connect("autodoc-skip-member", skip_bare_fields)
    app.connect("missing-reference", link, priority=950)
