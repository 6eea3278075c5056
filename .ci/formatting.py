"""Judges the formatter by Ruff, Prettier and Python's own parser. Run it with Python 3.14.

Usage: formatting.py LANGYARD RUFF PRETTIER JSON_FOLDER [FOLDER_TO_KEEP]
"""

import ast
import difflib
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from pathlib import Path

LEAST_EQUAL = 0.98


def copy(files: list[Path], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        shutil.copyfile(file, folder / f"{number}-{file.name}")
    return folder


def share_of_equal_lines(ours: Path, theirs: Path) -> float:
    """The lines that both have in the same order, of those of whichever has more."""
    equal = total = 0
    for file in theirs.iterdir():
        one, other = (it.read_text(encoding="utf-8").splitlines() for it in (ours / file.name, file))
        blocks = [] if one == other else difflib.SequenceMatcher(None, one, other).get_matching_blocks()
        equal += len(one) if one == other else sum(block.size for block in blocks)
        total += max(len(one), len(other))
    return equal / total


def changed_trees(old: Path, new: Path) -> list[str]:
    def tree(file: Path) -> str:
        return ast.dump(ast.parse(file.read_bytes()))

    return [it.name for it in old.iterdir() if tree(it) != tree(new / it.name)]


def is_valid(file: Path) -> bool:
    try:
        ast.parse(file.read_text(encoding="utf-8"))
    except (SyntaxError, ValueError):
        return False
    return True


def main(langyard: str, ruff: str, prettier: str, json_folder: str, work: Path) -> bool:
    def run(*command: str | Path) -> None:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def formatted(source: Path, name: str, *command: str) -> Path:
        run(*command, shutil.copytree(source, work / name))
        return work / name

    def by_ruff(width: int) -> list[str]:
        return [ruff, "format", "--isolated", "--no-cache", f"--line-length={width}", "--config=format.quote-style='preserve'"]

    library = sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py"))
    raw = copy([it for it in library if "site-packages" not in it.parts and is_valid(it)], work / "raw")
    wide = formatted(raw, "wide", *by_ruff(320))
    theirs, ours = formatted(wide, "ruff", *by_ruff(88)), formatted(wide, "ours", langyard, "format")
    ours_raw = formatted(raw, "ours-raw", langyard, "format")
    changed = changed_trees(wide, ours) + changed_trees(raw, ours_raw)
    python = share_of_equal_lines(ours, theirs)
    print(f"Python: {python:.2%} of the lines equal Ruff's, in {len(list(raw.iterdir()))} files; changed trees: {changed}")

    files = [it for it in sorted(Path(json_folder).rglob("*.json")) if "tsconfig" not in it.name and it.stat().st_size < 1 << 19]
    documents = copy(files, work / "json")
    theirs = formatted(documents, "prettier", prettier, "--no-config", "--parser=json", "--write")
    ours_json = formatted(documents, "ours-json", langyard, "format")
    json = share_of_equal_lines(ours_json, theirs)
    print(f"JSON: {json:.2%} of the lines equal Prettier's, in {len(files)} files")

    # A second run must change nothing.
    run(langyard, "format", "--check", ours, ours_raw, ours_json)
    return min(python, json) >= LEAST_EQUAL and not changed


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        langyard, ruff, prettier, json_folder, *kept = sys.argv[1:]
        sys.exit(0 if main(langyard, ruff, prettier, json_folder, Path(kept[0] if kept else scratch)) else 1)
