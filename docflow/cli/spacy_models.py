"""Install spaCy's models, with micromamba where there is one and else with spaCy's own command."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from analysis.nlp import spacy_models
from docflow.cli.downloads import NotInstalled, staging

CATALOGUE = Path(__file__).with_name("spacy_models.tsv")


class SpacyModel(NamedTuple):
    language: str
    release: str  # such as "en_core_web_sm-3.8.0"

    @property
    def name(self) -> str:
        return self.release.partition("-")[0]


def catalogue() -> dict[str, SpacyModel]:
    rows = (line.split("\t") for line in CATALOGUE.read_text(encoding="utf-8").splitlines())
    return {module: SpacyModel(*fields) for module, *fields in rows}


def module_for(word: str) -> str | None:
    """The module meant by its own name or its model's. None for a word that is neither."""
    aliases = {model.name: module for module, model in catalogue().items()}
    aliases["spacy_en"] = spacy_models.ENGLISH
    return aliases.get(word) or (word if spacy_models.MODULE_NAME.fullmatch(word) else None)


def install(module: str) -> str:
    if path := spacy_models.installed().get(module):
        return f"already installed in {path.parent}"
    if (model := catalogue().get(module)) is None:
        raise NotInstalled("docflow knows no model for this language; see `docflow models list`.")
    if not find_spec("spacy"):
        raise NotInstalled("First install spaCy, which is docflow's `nlp` extra.")
    folder = spacy_models.install_folder()
    with staging(folder) as temporary:
        run = subprocess.run(
            _download_command(model, temporary / "fetched"), capture_output=True, text=True
        )
        fetched = next(temporary.rglob(f"{model.release}/config.cfg"), None)
        if run.returncode or fetched is None:
            reason = (run.stderr or run.stdout).strip().rpartition("\n")[2]
            raise NotInstalled(f"The download failed: {reason}")
        fetched.parent.rename(folder / model.release)
    return f"installed {model.release} in {folder}"


def other_ways() -> str:
    return (
        "You can also install any model with `python -m spacy download NAME`, or put its folder "
        f"in {spacy_models.install_folder()}."
    )


def _download_command(model: SpacyModel, target: Path) -> list[str | Path]:
    if micromamba := shutil.which("micromamba"):
        package = "spacy-model-" + model.release.replace("-", "=")
        options = ["--quiet", "--yes", "--no-deps", "--channel", "conda-forge"]
        return [micromamba, "create", *options, "--prefix", target, package]
    options = ["--direct", "--no-deps", "--target"]
    return [sys.executable, "-m", "spacy", "download", model.release, *options, target]
