import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_docker_build_gets_every_folder_that_the_wheel_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    assert {f"!{name}" for name in [*wheel["packages"], *wheel["force-include"]]} <= set(lines)
