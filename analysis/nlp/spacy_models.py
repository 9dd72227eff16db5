"""Which spaCy models are installed, found without importing spaCy."""

import os
import re
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import platformdirs

ENGLISH = "spacy"
MODULE_NAME = re.compile(r"spacy(_[a-z]{2,3})?")
# spaCy's names start with the language and end with the size. Later ones are more accurate.
SIZES = ("sm", "md", "lg", "trf")


def module_name(model: str) -> str:
    """`spacy_nl` for `nl_core_news_sm`."""
    language = model.partition("_")[0]
    return ENGLISH if language == "en" else f"spacy_{language}"


def install_folder() -> Path:
    """Where `docflow models install` puts models."""
    chosen = os.environ.get("DOCFLOW_SPACY_MODELS")
    return Path(chosen) if chosen else platformdirs.user_data_path("docflow") / "spacy"


def installed() -> dict[str, Path]:
    """The model's folder for each module. Of two models for a language, the larger is used."""
    configs = [config for package in _packages() for config in package.glob("*/config.cfg")]
    ranked = sorted((config.parent for config in configs), key=_size)
    modules = {module_name(folder.name): folder for folder in ranked}
    return {name: modules[name] for name in sorted(modules) if MODULE_NAME.fullmatch(name)}


def _packages() -> list[Path]:
    """The folders that hold models, the most preferred last."""
    if os.environ.get("DOCFLOW_SPACY_MODELS"):
        return [install_folder()]
    specs = (find_spec(entry.module) for entry in entry_points(group="spacy_models"))
    from_pip = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    folders = [*from_pip, Path(sys.prefix, "share", "spacy"), install_folder()]
    return [folder for folder in folders if os.access(folder, os.R_OK)]


def _size(folder: Path) -> int:
    size = folder.name.partition("-")[0].rpartition("_")[2]
    # A model with a name of its own was put there on purpose.
    return SIZES.index(size) if size in SIZES else len(SIZES)
