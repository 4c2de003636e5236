import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_installed():
    """The tests run on an editable install, which finds a package whether or not it is listed."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "mlirfuzz").rglob("*.py")}
    assert set(listed) == {".".join(x.parts) for x in folders} | {"mlirfuzz.templates"}
