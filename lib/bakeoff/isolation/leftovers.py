"""Tells the reports that test runners leave in a repository from source and settings."""

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

_FILE = re.compile(
    r".+\.(log|trx|tap|lcov|profraw|profdata|gcda|gcov|coverprofile)|lcov\.info|(c|cover|coverage|profile)\.out|"
    r"(.*[._-])?(junit|xunit)([._-].*)?\.xml|(coverage|cobertura|clover|nosetests|TEST-.+)\.xml|"
    r"\.?(coverage(-final|-summary)?|((py)?test[_-]?)?(report|results?)|(py)?test[_-]output)\.(xml|json|html|txt)"
)
_FOLDER = re.compile(
    r"htmlcov|\.?coverage|(test|junit|coverage|playwright|allure|surefire|mochawesome)[_-]?(results?|reports?|output)",
    re.IGNORECASE,
)
# The scripts are those that coverage.py and Istanbul put beside their pages.
_IN_A_FOLDER = re.compile(
    r".+\.(xml|json|html|css|txt|md|info|png|jpe?g|gif|svg|webm|zip)|\.gitignore|"
    r"(coverage_html\w*|prettify|sorter|block-navigation)\.js"
)
_SETTINGS = re.compile(r"(package(-lock)?|composer|deno|.*config.*|\..*rc)\.json|pom\.xml|(requirements|CMake).*\.txt")
_REPORT_XML = re.compile(rb"\s*(<\?[^>]*>\s*|<![^>]*>\s*)*+<(testsuites?|coverage)[\s>/]")


def reports_among(names: Collection[str], tracked: Collection[str], repo: Path) -> set[str]:
    """`names` are plain files. A folder that holds tracked files is the project's own, whatever it is called."""
    own_folders = {folder for name in tracked for folder in PurePosixPath(name).parents}
    return {name for name in names if _is_report(PurePosixPath(name), own_folders, repo)}


def _is_report(path: PurePosixPath, own_folders: set[PurePosixPath], repo: Path) -> bool:
    if _FILE.fullmatch(path.name):
        return True
    if any(_FOLDER.fullmatch(folder.name) and folder not in own_folders for folder in path.parents):
        return bool(_IN_A_FOLDER.fullmatch(path.name)) and not _SETTINGS.fullmatch(path.name)
    if path.suffix != ".xml":
        return False
    with (repo / path).open("rb") as file:
        return bool(_REPORT_XML.match(file.read(1000)))
