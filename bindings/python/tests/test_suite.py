"""The notation's suite, and the manual's examples. `CHECKOUT` names the repository."""

import doctest
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import langyard
import pytest

CHECKOUT = Path(os.environ.get("CHECKOUT") or Path(__file__).parents[3])
FILES = sorted((CHECKOUT / "crates/reading/parser/tests/suite").glob("*.toml"))
CASES = [case for path in FILES for case in tomllib.loads(path.read_text())["case"]]


def lines(found):
    return "\n".join(f"{it.line}:{it.column} {it.message}" for it in found)


def test_there_are_cases():
    assert len(CASES) > 50


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    try:
        options = {"rule": case.get("rule"), "partial": case.get("partial"), "max_depth": case.get("depth_limit")}
        grammar = langyard.Grammar.from_yard(case["grammar"]).with_options(**options)
    except langyard.Error as error:
        assert lines(error.diagnostics) == case.get("refused", "").strip()
        return
    assert "refused" not in case
    for text, tree in case.get("trees", {}).items():
        assert str(grammar.parse(text).checked()).replace('"', "'") == tree.strip()
    for text, tree in case.get("recovered", {}).items():
        assert str(grammar.parse(text)).replace('"', "'") == tree.strip()
    for text, spans in case.get("spans", {}).items():
        nodes = grammar.parse(text).root.descendants()
        assert ", ".join(f"{it.kind} {len(text[: it.start].encode())}..{len(text[: it.end].encode())}" for it in nodes) == spans.strip()
    for text, errors in case.get("errors", {}).items():
        assert lines(grammar.parse(text).errors) == errors.strip()
    for text in case.get("rejects", []):
        assert grammar.parse(text).errors
    for large in case.get("large", []):
        last = lines(grammar.parse("".join(part * times for part, times in large["parts"])).errors[-1:])
        assert last.startswith(large["error"]) if "error" in large else not last


@pytest.mark.parametrize(("page", "least"), [("python.md", 10), ("config-languages.md", 3)])
def test_the_manual(tmp_path, monkeypatch, page, least):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    blocks = re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", (CHECKOUT / "docs/guides" / page).read_text(), re.MULTILINE)
    for kind, name, text in blocks:
        if name:
            Path(name).write_text(text)
        if kind == "console" and text.startswith("$ langyard generate"):
            subprocess.run([sys.executable, "-m", *text.split()[1:]], check=True)
    examples = doctest.DocTestParser().get_doctest("".join(text for kind, _, text in blocks if kind == "pycon"), {}, page, None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried > least) == (0, True)


def test_the_readme(monkeypatch):
    monkeypatch.chdir(CHECKOUT / "examples/rust")
    subprocess.run([sys.executable, "-c", re.search(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)[1]], check=True)


def test_the_start_for_rules(tmp_path):
    subprocess.run([sys.executable, "-m", "langyard", "new", "loans", "--language", "rules"], cwd=tmp_path, check=True)
    assert "'outcome': 'review'" in subprocess.check_output([sys.executable, tmp_path / "loans/host.py"], text=True)


def test_annotations_give_types():
    def outside(zone: str, days: int | None = None, *more, unit: str = "C") -> float:
        return 1.5

    cls = langyard.Grammar.bundled("cls")
    [found] = cls.check("outside(3)", functions={"outside": outside})
    assert found.message == "argument 1 of `outside` must be String, but this is Int"
    assert cls.compile('outside("a") + outside("b", null, 1, 2)', functions={"outside": outside}).run() == 3


def test_words_and_explanations():
    cls, heard = langyard.Grammar.bundled("cls"), []
    assert cls.check("nada", locale="es")[0].message == "el nombre `nada` no está declarado"
    assert cls.check("nada")[0].code == "undeclared-name"
    assert cls.check("nada", messages="undeclared-name = no {name}")[0].message == "no nada"
    with pytest.raises(langyard.Error, match="división"):
        cls.compile("1 / n", parameters=["n"], locale="es").run(0)
    cls.compile("if (n > 2) { 1 }", parameters=["n"], explain=heard.append).run(3)
    assert [(it["text"], it["holds"], it["operands"]) for it in heard] == [("n > 2", True, {"n": "3"})]


def test_a_prelude_cannot_hide_a_function():
    grammar = langyard.Grammar.from_yard('prelude "a.clsx"; all = "x" => Name("f");', modules={"a.clsx": "function f() {}"})
    with pytest.raises(langyard.Error, match="would hide"):
        grammar.compile("x", functions={"f": abs})


@pytest.mark.parametrize("language", ["json", "python", "cls", "toml"])
def test_generated_classes_pass_mypy_and_catch_a_wrong_label(tmp_path, language):
    command = [Path(sys.executable).with_name("langyard"), "generate", "-g", language, "--target", "python", "-o", "nodes.py"]
    for _ in range(2):
        subprocess.run(command, cwd=tmp_path, check=True)
    (tmp_path / "use.py").write_text("import nodes\nprint(nodes.parse('[1]').text)\nlambda: nodes.parse('').nothing\n")
    found = subprocess.run([sys.executable, "-m", "mypy", "--strict", "use.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert {line.split(" error")[0] for line in found.stdout.splitlines() if ": error" in line} == {"use.py:3:"}, found.stdout
    assert subprocess.check_output([sys.executable, "use.py"], cwd=tmp_path, text=True) == "[1]\n"
