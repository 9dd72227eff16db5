"""Write the requirements files from pyproject.toml.

Each pins what the project needs, directly or not, at the version in this environment. To move
to newer versions, upgrade them in .venv first.
"""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# Written by `make requirements` from pyproject.toml."


def pins(wanted):
    versions, seen = {}, set()
    pending = [(text, "") for text in wanted]
    while pending:
        text, parent_extra = pending.pop()
        requirement = Requirement(text)
        if requirement.marker and not requirement.marker.evaluate({"extra": parent_extra}):
            continue
        name, installed = canonicalize_name(requirement.name), distribution(requirement.name)
        if not requirement.specifier.contains(installed.version, prereleases=True):
            raise SystemExit(f"{name} {installed.version} is installed, but {text} is needed.")
        versions[name] = installed.version
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                pending += [(needed, extra) for needed in installed.requires or []]
    versions.pop("setuptools", None)  # a pin would hold it at the old one that came with Python
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def main():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    running = pins(project["dependencies"] + extras["nlp"] + extras["s3"])
    write("requirements.txt", running)
    for extra in ("dev", "mysql"):
        others = [text for text in extras[extra] if Requirement(text).name != project["name"]]
        more = [pin for pin in pins(others) if pin not in running]
        write(f"requirements-{extra}.txt", ["-r requirements.txt", *more])


def write(name, lines):
    (ROOT / name).write_text("\n".join([HEADER, *lines, ""]))


if __name__ == "__main__":
    main()
