"""Holds the bundled `protobuf` to `protoc`: on Google's own files, and on seeded mutants of them.

Usage: protobuf.py LANGYARD [MUTANTS [SEED]]. It needs `grpcio-tools` and `googleapis-common-protos`.
"""

import importlib
import json
import os
import random
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PACKAGES = Path(sysconfig.get_paths()["purelib"])
ROOTS = [PACKAGES / "grpc_tools/_proto", PACKAGES]
PIECE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:[^"\\]|\\.)*"|\w+|\S')
NUMBERS = [0, 1, 2, 3, 999, 1000, 18999, 19000, 19999, 20000, 2**29 - 1, 2**29, 2**31 - 1, 2**31]


def protoc(roots: list[Path], names: list[str], out: Path) -> str | None:
    """Gives its errors. It runs in this process, since starting one takes longer than a file."""
    with tempfile.TemporaryFile() as log:
        own = os.dup(2)
        os.dup2(log.fileno(), 2)
        status = importlib.import_module("grpc_tools.protoc").main(["protoc", *(f"-I{it}" for it in roots), f"-o{out}", *names])
        os.dup2(own, 2)
        os.close(own)
        log.seek(0)
        return log.read().decode() if status else None


def langyard(command: str, roots: list[Path], paths: list[Path]) -> subprocess.CompletedProcess[str]:
    flags = [f"--import-root={it}" for it in roots]
    return subprocess.run([sys.argv[1], command, "--diagnostics=short", *flags, *paths], capture_output=True, text=True, check=False)


def their_types(scope: str, owner: Any) -> Iterator[tuple[str, str]]:
    inside = {it.name: it for it in getattr(owner, "nested_type", None) or getattr(owner, "message_type", [])}
    for field in [*getattr(owner, "field", []), *owner.extension]:
        entry = inside.get(field.type_name.removeprefix(f".{scope}."))
        name = entry.field[1].type_name if entry and entry.options.map_entry else field.type_name
        if name:
            yield f"{scope}.{field.name}", name[1:]
    for service in getattr(owner, "service", []):
        for method in service.method:
            yield f"{scope}.{service.name}.{method.name}", f"{method.input_type[1:]} {method.output_type[1:]}"
    for message in inside.values():
        if not message.options.map_entry:
            yield from their_types(f"{scope}.{message.name}", message)


def our_types(node: object) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        if node.get("$kind") in ("field", "extension") and isinstance(node["type"], dict):
            yield node["$name"], node["type"]["$ref"]
        elif node.get("$kind") == "method":
            yield node["$name"], f"{node['input']['$ref']} {node['output']['$ref']}"
        node = list(node.values())
    for inner in node if isinstance(node, list) else []:
        yield from our_types(inner)


def compare_types(files: dict[str, Path], folder: Path) -> int:
    count = 0
    for name, path in files.items():
        assert protoc(ROOTS, [name], folder / "set") is None, name
        (file,) = importlib.import_module("google.protobuf.descriptor_pb2").FileDescriptorSet.FromString((folder / "set").read_bytes()).file
        ours = langyard("model", ROOTS, [path])
        assert ours.returncode == 0, ours.stderr
        expected, found = set(their_types(file.package, file)), set(our_types(json.loads(ours.stdout)))
        assert expected == found, f"{name}: {expected ^ found}"
        count += len(found)
    return count


def mutant(dice: random.Random, text: str, files: list[str]) -> str | None:
    """Changes one name, import or number. Options are left alone: their values are not checked."""
    pieces = [it for it in PIECE.finditer(text) if not it[0].startswith(("//", "/*"))]
    words, sites, is_option, depth = [it[0] for it in pieces], [], False, 0
    for index, word in enumerate(words):
        is_option |= word == "[" or word == "option" and words[index - 1] in ";{}"
        depth += is_option * ((word in "[{") - (word in "]}"))
        is_option &= depth > 0 or word != ";"
        if not is_option:
            sites.append(index)
    names = [it for it in sites if words[it].isidentifier() and (words[it][0].isupper() or words[it + 1] in ("=", "."))]
    numbers = [it for it in sites if words[it].isdigit()]
    imports = [it for it in sites if words[it].endswith('.proto"')]
    group = dice.choice([names, names, numbers, imports])
    if not group:
        return None
    index = dice.choice(group)
    (start, end), word = pieces[index].span(), words[index]
    near = words[group[max(group.index(index) - dice.randint(1, 2), 0)]]
    if group is names:
        new = dice.choice([near, words[dice.choice(names)], word + "x", word.swapcase(), f".{word}", f"google.protobuf.{word}", f"{near}.{word}"])
    elif group is numbers:
        new = dice.choice([near, str(int(word) + dice.randint(1, 9)), str(dice.choice(NUMBERS)), f"-{word}"])
    else:
        start, end = pieces[index - 1].start(), pieces[index + 1].end()
        paths = [near, '"nowhere.proto"', f'"{dice.choice(files)}"', f"public {word}"]
        new = dice.choice(["", *(f"import {it};" for it in paths), f'import {word}; import "{dice.choice(files)}";'])
    return text[:start] + new + text[end:]


def compare_verdicts(files: dict[str, Path], folder: Path, count: int, dice: random.Random) -> tuple[int, int]:
    refused = wrong = 0
    while count > 0:
        name = dice.choice(sorted(files))
        old = files[name].read_text()
        text = mutant(dice, old, sorted(files))
        if text in (None, old):
            continue
        path, roots = folder / name, [folder, *ROOTS]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or "")
        theirs, ours = protoc(roots, [name], folder / "set"), langyard("check", roots, [path])
        if ours.returncode != int(theirs is not None):
            wrong += 1
            print(name, set((text or "").splitlines()) - set(old.splitlines()), f"\nprotoc: {theirs}\nlangyard: {ours.stderr}\n")
        path.unlink()
        refused, count = refused + (theirs is not None), count - 1
    return refused, wrong


def main() -> None:
    count, seed = (int(it) for it in [*sys.argv[2:], *["600", "1"][len(sys.argv) - 2 :]])
    files = {str(path.relative_to(root)): path for root in ROOTS for path in sorted(root.glob("google/**/*.proto"))}
    assert len(files) > 50, "the packages have too few files"
    with tempfile.TemporaryDirectory() as folder:
        print(f"{compare_types(files, Path(folder))} types in {len(files)} files resolve as in protoc")
        refused, wrong = compare_verdicts(files, Path(folder), count, random.Random(seed))
    print(f"{count - wrong} of {count} mutants get the verdict of protoc, which refuses {refused}")
    sys.exit(wrong > 0)


main()
