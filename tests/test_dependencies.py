"""What is imported is declared, so that no package is here only because another happens to bring it."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PROJECT = SETTINGS["project"]
MODULE_OF = {
    "python-jsonpath": "jsonpath",
    "beautifulsoup4": "bs4",
    "markdown-it-py": "markdown_it",
    "PySide6-Essentials": "PySide6",
    "pyyaml": "yaml",
    "scikit-learn": "sklearn",
    "umap-learn": "umap",
}
# Ruff keeps each import to a line of its own, and a search is far quicker than parsing every file.
IMPORT = re.compile(
    r"^ *(?:import (\w+)[\w.]*(?: as \w+)?(?:  #.*)?$|from (\w+)[\w.]* import )", re.MULTILINE
)


@pytest.mark.parametrize(("folder", "extra"), [("app", "cluster"), ("tests", "test")])
def test_every_imported_package_is_declared(folder, extra):
    files = list((ROOT / folder).rglob("*.py"))
    imported = {plain or named for file in files for plain, named in IMPORT.findall(file.read_text("utf-8"))}
    names = (
        each.partition(">=")[0] for each in PROJECT["dependencies"] + PROJECT["optional-dependencies"][extra]
    )
    declared = {MODULE_OF.get(name, name.replace("-", "_")) for name in names}
    # A benchmark is a script, and may import the one beside it.
    own = {"grayzone", *(file.stem for file in files if file.parent.name == "benchmarks")}
    assert {"numpy", "torch", "PySide6"} <= imported
    assert imported - declared - own - sys.stdlib_module_names == set()


def test_every_package_that_users_install_has_a_lowest_version():
    assert [each for each in PROJECT["dependencies"] if ">=" not in each] == []


def test_a_wheel_holds_every_module_and_resource():
    """An editable install finds what is not listed too, so no other test would notice."""
    listed, shipped = SETTINGS["tool"]["setuptools"], set()
    folders = listed["package-dir"]
    for package in listed["packages"]:
        folder = ROOT / folders.get(package, f"app/{package.replace('.', '/')}")
        for pattern in ("*.py", *listed["package-data"].get(package, ())):
            shipped.update(folder.glob(pattern))
    present = {x for folder in folders.values() for x in (ROOT / folder).rglob("[!.]*") if x.is_file()}
    assert {x for x in present if x.parent.name != "__pycache__"} == shipped
