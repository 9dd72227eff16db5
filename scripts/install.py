"""Set up .venv with docflow, its pinned dependencies, languages and a spaCy model. Needs no root.

This runs before anything is installed, so it uses the standard library alone. What a bare Debian
lacks, it unpacks from Debian's packages without installing them.
"""

import argparse
import functools
import importlib.util
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

OLDEST_PYTHON = (3, 11)
LANGUAGES = ("eng", "fra", "deu")
ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


class Unavailable(Exception):
    """Something that cannot be fetched here; the message says what to do."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requirements", help="the file of pinned dependencies")
    requirements = parser.parse_args().requirements
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"docflow needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
            "Name a newer one, as in `make run PYTHON=python3.11`."
        )
    with tempfile.TemporaryDirectory() as scratch:
        try:
            create_environment()
            install_libraries(requirements, Path(scratch))
        except Unavailable as error:
            sys.exit(f"Cannot set up docflow: {error}")
        install_languages(Path(scratch))
    # Otherwise the first scan would wait for every model to be converted.
    succeeds(PYTHON, "-c", "from ocr.scan import warm_up; warm_up(languages=None)")
    install_english_model()
    # Start-up is much slower without bytecode, and the service's user may be unable to write it.
    succeeds(PYTHON, "-m", "compileall", "-q", "analysis", "docflow", "ocr")


def create_environment():
    if not PYTHON.exists() and not succeeds(sys.executable, "-m", "venv", "--without-pip", VENV):
        raise Unavailable(f"Python could not create {VENV}. On Debian, install python3.")


def install_libraries(requirements, scratch):
    print(f"Installing {requirements} into .venv", flush=True)
    provide_certificates(scratch)
    if not succeeds(PYTHON, "-c", "import pip", quiet=True):
        provide_pip(scratch)
    install = PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"
    if not succeeds(*install, "--requirement", requirements, "--editable", "."):
        raise Unavailable("pip failed, as it says above. It has to reach PyPI or a mirror of it.")


def provide_pip(scratch):
    if importlib.util.find_spec("ensurepip") and succeeds(PYTHON, "-m", "ensurepip", quiet=True):
        return
    try:
        wheel = next(unpack(["python3-pip-whl"], scratch).rglob("pip-*.whl"))
    except Unavailable as error:
        raise Unavailable(f"Python has no pip, and {error} Install python3-venv.") from error
    if not succeeds(PYTHON, wheel / "pip", "install", "--quiet", "--no-index", wheel):
        raise Unavailable("Debian's pip does not run on this Python. Install python3-venv.")


def provide_certificates(scratch):
    """Debian's pip trusts the system's authorities, which a minimal system does not have."""
    if ssl.get_default_verify_paths().cafile or "PIP_CERT" in os.environ or not has_apt():
        return
    authorities = unpack(["ca-certificates"], scratch).rglob("*.crt")
    bundle = scratch / "authorities.pem"
    bundle.write_bytes(b"\n".join(path.read_bytes() for path in authorities))
    os.environ["PIP_CERT"] = str(bundle)


def install_languages(scratch):
    listing = "from ocr.languages import installed; print(*installed())"
    present = subprocess.check_output([PYTHON, "-c", listing], cwd=ROOT, text=True).split()
    missing = [code for code in LANGUAGES if code not in present]
    if not missing:
        return
    print(f"Getting language files: {', '.join(missing)}", flush=True)
    try:
        unpacked = unpack([f"tesseract-ocr-{code}" for code in missing], scratch)
    except Unavailable as error:
        print(f"Trying their makers' download, since {error}", flush=True)
        if not succeeds(PYTHON, "-m", "docflow", "models", "install", *missing):
            print("docflow works without them, but more slowly.")
        return
    folder = Path(os.environ.get("DOCFLOW_TESSDATA") or VENV / "share" / "tessdata")
    folder.mkdir(parents=True, exist_ok=True)
    for path in unpacked.rglob("*.traineddata"):
        shutil.copy(path, folder)


def install_english_model():
    check = "from analysis.nlp.spacy_models import installed; installed()['spacy']"
    if succeeds(PYTHON, "-c", check, quiet=True):
        return
    print("Getting spaCy's English model", flush=True)
    setting = {"DOCFLOW_SPACY_MODELS": str(VENV / "share" / "spacy")}
    command = PYTHON, "-m", "docflow", "models", "install", "spacy"
    if subprocess.run(command, cwd=ROOT, env=setting | dict(os.environ)).returncode:
        print("docflow works without it, except for the module `spacy`.")


def unpack(packages, scratch):
    """A new folder that holds the files of these Debian packages."""
    if not has_apt():
        raise Unavailable("there is no apt-get here.")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    download = "download", *packages
    if not (
        succeeds("apt-get", *download, cwd=folder, quiet=True)
        or succeeds("apt-get", *fresh_lists(scratch), *download, cwd=folder)
    ):
        raise Unavailable(f"apt-get could not download {', '.join(packages)}.")
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, folder], check=True)
    return folder


@functools.cache
def fresh_lists(scratch):
    """Options for apt-get that use package lists of our own; the system's may be old or absent."""
    lists, cache = scratch / "lists", scratch / "cache"
    (lists / "partial").mkdir(parents=True)
    cache.mkdir()
    options = "-qq", "-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={cache}"
    succeeds("apt-get", *options, "update", quiet=True)
    return options


def has_apt():
    return shutil.which("apt-get") is not None


def succeeds(*command, cwd=ROOT, quiet=False):
    return subprocess.run(command, cwd=cwd, capture_output=quiet).returncode == 0


if __name__ == "__main__":
    main()
