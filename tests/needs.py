"""Things from outside the project that some tests need. A missing one skips, but fails in CI."""

import functools
import os
import shutil
from pathlib import Path

import pytest

from ocr import languages

FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts")


def missing(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed, and CI has to run every test")
    pytest.skip(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(f"the program {name}")


def language(code):
    return languages.installed().get(code) or missing(f"the language {code}")


@functools.cache
def font(file_name):
    found = (path for folder in FONT_FOLDERS for path in Path(folder).rglob(file_name))
    return next(found, None) or missing(f"the font {file_name}")
