"""Find modules: ours, those of installed packages, and those that the operator names.

`load` takes only known names, so it is safe for a name from a request. `load_or_import` runs
whatever it is pointed at, and is only for the operator's own words.
"""

import functools
import os
import re
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from importlib.util import find_spec
from pkgutil import resolve_name
from types import ModuleType

from analysis.nlp import module as interface
from analysis.nlp import spacy_models
from analysis.nlp.module import Module, Unavailable

ENTRY_POINT_GROUP = "docflow.modules"
BUILT_IN = {
    "test_upper": "analysis.nlp.module:Upper",
    "corenlp_lemmatize": "analysis.nlp.corenlp:Lemmatizer",
    "corenlp_parse": "analysis.nlp.corenlp:Parser",
}
# A name becomes part of URLs and of file names.
NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")


class UnknownModule(ValueError):
    pass


class BrokenModule(ValueError):
    """A module that the operator named cannot be loaded."""


class MissingModule(Module):
    """A known name with no working code on this machine. Outside workers may still serve it."""

    def __init__(self, name: str, reason: str) -> None:
        self.name, self._reason = name, reason

    def check_status(self) -> None:
        raise Unavailable(self._reason)

    def process(self, text: str) -> str:
        raise Unavailable(self._reason)

    def convert(self, id: str, result: str, format: str) -> str:
        raise ValueError(f"Results cannot be converted to {format}. {self._reason}")


def known_names() -> list[str]:
    """Every module's name, whether or not its back end is there."""
    return sorted(_makers())


def load(name: str) -> Module:
    """This process's instance of a known module. Its back end is not touched."""
    if name not in _makers():
        raise UnknownModule(f"Unknown module: {name}. Known modules: {known_names()}")
    return _makers()[name]()


def load_or_import(word: str) -> Module:
    """A known module, or an instance of the class at a dotted path."""
    return load(word) if is_name(word) else _import(word)


def is_name(word: str) -> bool:
    return NAME.fullmatch(word) is not None


def _import(path: str) -> Module:
    _stand_in_for_nlpipe()
    try:
        module = resolve_name(path)()
    except Exception as error:
        raise BrokenModule(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    name = getattr(module, "name", None)
    if not (isinstance(name, str) and is_name(name) and hasattr(module, "process")):
        raise BrokenModule(
            f"{path} is not a module: it needs a `process` method, and a `name` of up to 64 "
            "letters, digits, underscores and hyphens."
        )
    for method in ("check_status", "convert"):
        if not hasattr(module, method):
            setattr(module, method, functools.partial(getattr(Module, method), module))
    return module


def _makers() -> dict[str, Callable[[], Module]]:
    return _discover(os.environ.get("DOCFLOW_MODULES", ""), os.environ.get("DOCFLOW_SPACY_MODELS"))


@functools.lru_cache(maxsize=1)
def _discover(named: str, models_folder: str | None) -> dict[str, Callable[[], Module]]:
    """Find the modules. The result is cached for each value of the two settings."""
    plugged_in = {entry.name: entry.value for entry in entry_points(group=ENTRY_POINT_GROUP)}
    paths = BUILT_IN | {name: path for name, path in plugged_in.items() if is_name(name)}
    names = {*paths, spacy_models.ENGLISH, *spacy_models.installed()}
    imported = {}
    for item in named.replace(",", " ").split():
        if is_name(item):
            names.add(item)
        else:
            module = _import(item)
            imported[module.name] = module

    def make(name: str) -> Module:
        return imported.get(name) or _make(name, paths.get(name))

    return {name: functools.cache(functools.partial(make, name)) for name in {*names, *imported}}


def _make(name: str, path: str | None) -> Module:
    if path:
        try:
            return _import(path)
        except BrokenModule as error:
            return MissingModule(name, str(error))
    if spacy_models.MODULE_NAME.fullmatch(name):
        from analysis.nlp.spacy import Spacy

        return Spacy(name)
    return MissingModule(name, f"The module {name} is not installed on this machine.")


def _stand_in_for_nlpipe() -> None:
    """Let `from nlpipe.module import Module` work where NLPipe itself is no longer installed."""
    if "nlpipe" not in sys.modules and find_spec("nlpipe") is None:
        package = ModuleType("nlpipe")
        vars(package).update(__path__=[], module=interface)
        sys.modules.update({"nlpipe": package, "nlpipe.module": interface})
