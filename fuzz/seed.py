"""Fills fuzz/corpus from the repository's own grammars, tests and manual. Its argument is the command."""

import hashlib
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
READERS = {"yard": "yard", "bnf": "bnf", "pest": "pest", "ne": "nearley", "g4": "antlr", "lark": "lark", "abnf": "abnf"}
BUNDLED = {"cls": "cls", "json": "json", "mini": "mini", "protobuf": "protobuf", "python": "python", "toml": "toml", "full": "wist"}
LARGEST = 6000


def tracked(pattern: str) -> list[Path]:
    names = subprocess.run(["git", "ls-files", pattern], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return [ROOT / name for name in names.splitlines()]


def seeds(langyard: str) -> Iterator[tuple[str, list[str]]]:
    """A target, and the parts of an input for it."""
    for ending, target in READERS.items():
        yield from ((target, [path.read_text(), "a"]) for path in tracked(f"*.{ending}"))
    for page in tracked("*.md"):
        blocks = re.findall(r"^```\w+ \S+\.(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
        for index, (ending, source) in enumerate(blocks):
            texts = [text for other, text in blocks[index + 1 : index + 4] if other not in READERS]
            if ending in READERS:
                yield READERS[ending], [source, *texts[:1]]
            if ending == "yard":
                yield "linker" if "@declares" in source else "formatter", [source, *texts]
    for path in tracked("crates/reading/parser/tests/suite/*.toml"):
        for case in tomllib.loads(path.read_text())["case"]:
            for text in list(case.get("trees", [""]))[:2]:
                yield from ((target, [case.get("grammar", ""), text]) for target in ["yard", "engines", "formatter"])
    for path in tracked("languages/*.corpus"):
        if not (language := BUNDLED.get(path.name.split(".")[0])):
            continue
        for text in re.findall(r"^=== .*?\n(.*?)^---$", path.read_text(), re.MULTILINE | re.DOTALL):
            yield from ((target, [language, text]) for target in ["engines", "formatter"])
            if language == "protobuf":
                yield "linker", [language, text, 'import "0";']
            if language in ("cls", "mini", "wist"):
                ast = subprocess.run([langyard, "ast", "-g", language, "--json", "-"], input=text, capture_output=True, text=True, check=False)
                yield "ast", [re.sub(r"\n *", "", ast.stdout)]
    for path in tracked("*.json"):
        if "langyard_grammar" in (text := path.read_text()) or path.name.endswith(".saved.json"):
            yield "saved", [re.sub(r"\n *", "", text), "a"]


for target, parts in seeds(sys.argv[1]):
    if len(data := "\0".join(parts).encode()) <= LARGEST:
        folder = ROOT / "fuzz/corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)
