import gc
import math
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Literal
from zoneinfo import ZoneInfo

import greenlet
import langyard
import pytest
from langyard import Error, Grammar

CLS, JSON = Grammar.bundled("cls"), Grammar.bundled("json")
SAME = CLS.compile("x", parameters=["x"])


def test_places_count_code_points():
    chance = random.Random(1)
    for _ in range(50):
        words = ["".join(chance.choices("aé€😀", k=chance.randrange(40))) for _ in range(9)]
        text = "\ufeff" * chance.randrange(2) + "[" + ",\r\n".join(f'"{it}"' for it in words) + " ?]"
        tree = JSON.parse(text)
        assert all(text[it.start : it.end] == it.text for it in [*tree.root.descendants(), *tree.tokens()])
        assert all(tree.node_at(it.end - 1) == it for it in tree.root)
        assert [(text[it.start], it.line, it.column) for it in tree.errors] == [("?", 9, len(words[-1]) + 4)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_and_bytes(tmp_path, encoding):
    (tmp_path / "all.yard").write_text('use "parts/word.yard";\r\nall = item*;', encoding=encoding)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/word.yard").write_text("token item = [é];", encoding=encoding)
    grammar = Grammar.from_file(tmp_path / "all.yard")
    assert len(pickle.loads(pickle.dumps(grammar)).parse("éé".encode(encoding)).checked().root) == 2
    with pytest.raises(Error, match="input:1:2: error: the file is not valid UTF-8"):
        grammar.parse(b"a\xe9")


def test_each_notation():
    lexer = Grammar.from_yard("token number = [0-9]+;")
    for text, options in [("a = { ASCII_DIGIT+ }", {"notation": "pest"}), ('program ::= "0"->"9"+ ;', {"name": "a.bnf"}), ("@lexer lexer\na -> %number", {"notation": "ne", "tokens": lexer})]:
        grammar = Grammar.from_text(text, **options)
        assert pickle.loads(pickle.dumps(grammar)).parse("12").checked().root.text == "12"
        assert grammar.parse("x").errors
        assert not hasattr(grammar.parse("12").root, "nothing")
    with pytest.raises(Error, match="there are yard, bnf"):
        Grammar.from_text("", notation="peg")


def test_a_deep_tree_on_a_small_stack():
    def work():
        tree = JSON.parse("[" * 9_000 + "]" * 9_000)
        counter = type("Counter", (langyard.Transformer,), {"array": lambda _, children: 1 + sum(children)})
        assert counter().transform(tree) == 9_000
        assert pickle.loads(pickle.dumps(tree.root[0])).start == 1
        assert "too deep" in JSON.parse("[" * 1_000_000).errors[0].message
        deep = "-(" * 1_900 + "1" + ")" * 1_900
        assert CLS.compile(deep).run() == 1
        assert sum(1 for _ in CLS.ast(deep).root.descendants()) > 1_900

    threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(work).result()
    finally:
        threading.stack_size(0)


def test_visitors_and_transformers():
    class Kinds(langyard.Visitor):
        def __init__(self):
            self.seen = []

        def __default__(self, node):
            self.seen.append(node.kind)

    for walk, order in [(Kinds.visit, ["number", "array"]), (Kinds.visit_topdown, ["array", "number"])]:
        walk(kinds := Kinds(), JSON.parse("[1]"))
        assert kinds.seen == order

    class Plain(langyard.Transformer):
        def null(self, _):
            return langyard.Discard

        @langyard.v_args(node=True, inline=True)
        def member(self, node, key, value):
            return node.start, key.node.end, value

    assert Plain().transform(JSON.parse('[null, {"a": 1}]')) == ("array", [("object", [(8, 11, "1")])])
    with pytest.raises(Error):
        Plain().transform(JSON.parse("[1,"))


def test_the_common_ast():
    body = CLS.ast('"é" + 9007199254740993 * 1.5').root.body[0]
    assert (body.kind, body.left.value, body.right.start, [it.value for it in body.right.children]) == ("Add", "é", 6, [2**53 + 1, 1.5])


@pytest.mark.parametrize(
    "value",
    [None, True, -(2**63), 1.0, math.inf, "é😀\0", [1, [None]], {"a": {"b": []}}, Decimal("19.90"), date(1, 1, 1), timedelta(), timedelta(-400, 3, 5), timedelta(microseconds=-1)]
    + [datetime(2026, 10, 25, 2, 30, 0, 500, zone, fold=fold) for zone, fold in [(UTC, 0), (timezone(timedelta(minutes=-90)), 0), (ZoneInfo("Europe/Paris"), 0), (ZoneInfo("Europe/Paris"), 1)]],
    ids=repr,
)
def test_a_value_comes_back_as_it_went(value):
    through = CLS.compile("same(held)", functions={"same": lambda it: it}, values={"held": value})
    assert repr(SAME.run(x=value)) == repr(through.run()) == repr(value)


def test_values_that_cannot_cross():
    cycle = []
    cycle.append(cycle)
    naive = datetime.now(UTC).replace(tzinfo=None)
    for value, kind in [(2**63, OverflowError), ({1: 2}, TypeError), ({1}, TypeError), (cycle, ValueError), (naive, ValueError), ("\ud800", UnicodeError), (Decimal("NaN"), Error)]:
        with pytest.raises(kind):
            SAME.run(x=value)
    for text in ['Duration("P1M")', 'Duration("PT0.0000001S")', "() -> 1", "const a = []; a.push(a); a"]:
        with pytest.raises(Error) as raised:
            CLS.compile(text).run()
        assert raised.value.reason == "usage"
    assert SAME.run(3) == 3
    for given, message in [({}, "`x` has no value"), ({"y": 1}, "no parameter `y`"), ({"x": 1, "y": 1}, "no parameter `y`")]:
        with pytest.raises(TypeError, match=message):
            SAME.run(**given)


def test_decimals_and_facts():
    grammar = Grammar.from_yard('use "std/cls/cls.yard"; use "std/decimals.yard";')
    assert grammar.compile("price * 0.1", parameters=["price"]).run(price=19.9) == Decimal("1.99")
    schema = {"required": ["day"], "properties": {"day": {"type": "string", "format": "date"}, "price": {"type": "number", "default": 2}}}
    program = grammar.compile("[day.year, price]", facts=schema)
    assert program.run(day=date(2026, 1, 1), price=Decimal("1E+2")) == [2026, 100]
    with pytest.raises(Error, match="`day` must be a string"):
        program.run(day=3)
    with pytest.raises(Error, match="did you mean `year`"):
        grammar.compile("day.yaer", facts=schema)


def test_an_exception_is_the_cause():
    def fail(kind):
        raise {"key": KeyError("k"), "stop": SystemExit(3)}[kind]

    def run(text):
        return CLS.compile(text, functions={"fail": fail}).run()

    with pytest.raises(Error, match="input:1:1: error: fail: KeyError: 'k'") as raised:
        run('fail("key")')
    assert isinstance(raised.value.__cause__, KeyError)
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics == raised.value.diagnostics
    with pytest.raises(Error) as raised:
        run('try { fail("key"); } catch (error) {} 1 / 0')
    assert raised.value.__cause__ is None
    with pytest.raises(SystemExit):
        run('loop { try { fail("stop"); } catch (error) {} }')


@pytest.mark.parametrize(
    ("text", "limit", "reason"),
    [("loop {}", {"max_steps": 99}, "steps"), ("loop {}", {"max_seconds": 0.01}, "time"), ("var s = 'x'; loop { s = s + s }", {"max_memory": 1 << 20}, "memory"), ("function f() { f(); } f()", {"max_calls": 9}, "calls"), ("exit(4)", {}, "exit")],
)
def test_limits(text, limit, reason):
    with pytest.raises(Error) as raised:
        CLS.compile(text, **limit).run()
    assert raised.value.reason == reason


def test_runs_share_nothing_and_an_instance_keeps_its_variables():
    modules = {"count.clsx": "var n = 0; export function next() { n += 1; return n; }"}
    for program in [CLS.compile("all.push(1); all.length", values={"all": []}), CLS.compile('from "./count" import next; next()', modules=modules)]:
        assert [program.run(), program.run()] == [1, 1]
    instance = CLS.compile("var n = 0; function add(by) { n += by; }").instance()
    assert [instance.call("add", 2), instance.call("add", 3), instance.get("n")] == [None, None, 5]
    with ThreadPoolExecutor(1) as pool, pytest.raises(Error, match="another thread"):
        pool.submit(instance.get, "n").result()


def test_a_function_may_run_its_own_program_and_is_collected_with_it():
    class Owner:
        def __init__(self):
            self.program = CLS.compile("(if (n == 0) then (0) else (n + again(n - 1)))", parameters=["n"], functions={"again": self.again})

        def again(self, n):
            return self.program.run(n=n)

    owner = Owner()
    assert owner.again(100) == 5050
    with pytest.raises(Error):
        owner.again(10**6)
    owner = weakref.ref(owner)
    gc.collect()
    assert owner() is None


def test_print_input_and_pickle(capsys):
    program = pickle.loads(pickle.dumps(CLS.compile('print(input("?"), size(x)); exit(3);', parameters=iter(["x"]), functions={"size": abs}, input=str.upper)))
    assert (program.run_as_command(x=-2), capsys.readouterr().out) == (3, "? 2\n")


def test_other_threads_go_on():
    seen = threading.Event()
    waiting = CLS.compile("while (!seen()) {} 1", functions={"seen": seen.is_set}, max_seconds=60)
    with ThreadPoolExecutor(4) as pool:
        running = pool.submit(waiting.run)
        assert list(pool.map(lambda it: SAME.run(x=it), range(999))) == list(range(999))
        seen.set()
        assert running.result() == 1


@pytest.mark.parametrize("text", ["loop { try { loop {} } catch (error) {} }", "sleep(1000000)", 'import "async" as tasks; await tasks.delay(1000000)'])
def test_ctrl_c_stops_a_run(text):
    script = f"import langyard\ntry: langyard.Grammar.bundled('cls').compile({'print(1); ' + text!r}, clock=True).run()\nexcept KeyboardInterrupt: print('stopped')"
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([sys.executable, "-u", "-c", script], stdout=subprocess.PIPE, text=True, preexec_fn=default) as child:  # noqa: PLW1509
        assert child.stdout.readline() == "1\n"
        time.sleep(0.1)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "stopped\n"


def test_stated_types_are_enforced():
    types = {"member": Literal["child", "adult"], "day": date | None, "items": "{price: Decimal}[]", "count": int}
    program = CLS.compile("due(day)", parameters=types, functions={"due": lambda day: day}, types={"due": "(Date | Null) -> Date"})
    sound = {"member": "child", "day": "2026-01-31", "items": [{"price": 2}], "count": 1}
    assert program.run(**sound) == date(2026, 1, 31)
    for wrong, message in [
        ({"member": "chlid"}, '`member` must be "child" or "adult", not "chlid"'),
        ({"day": datetime.now(UTC)}, "`day` must be null or a Date, not a DateTime"),
        ({"items": [{"price": "x"}]}, r"`items\[0\].price` is wrong"),
        ({"count": True}, "`count` must be an Int, not true"),
        ({"day": None}, "due: `result` must be a Date, not null"),
    ]:
        with pytest.raises(Error, match=message):
            program.run(**sound | wrong)


def test_a_result_counts_against_the_limit_on_memory():
    with pytest.raises(Error, match="more than 131072 parts"):
        CLS.compile("var a = [1]; for (var i = 0; i < 40; i++) { a = [a, a]; } a", max_memory=1 << 20).run()


def test_greenlets_keep_their_own_functions():
    main = greenlet.getcurrent()
    runs = [greenlet.greenlet(CLS.compile("wait(); own()", functions={"wait": lambda: main.switch(), "own": lambda it=it: it}).run) for it in "ab"]
    assert [it.switch(None) if it else it.switch() for it in runs * 2][2:] == ["a", "b"]


def test_python_can_exit_while_a_daemon_thread_is_in_a_function():
    program = "langyard.Grammar.bundled('cls').compile('loop { f(); }', functions={'f': lambda: time.sleep(0.001)})"
    script = f"import langyard, threading, time; threading.Thread(target={program}.run, daemon=True).start(); time.sleep(0.1)"
    for _ in range(3):
        subprocess.run([sys.executable, "-c", script], check=True)


def test_nodes_are_sequences_and_a_deep_ast_can_be_pickled():
    root = JSON.parse("[1, 2, 3]").root
    assert ([it.text for it in reversed(root)], root[-1].text) == (["3", "2", "1"], "3")
    ast = CLS.ast("1" + "+1.5" * 900)
    assert [repr(it) for it in pickle.loads(pickle.dumps(ast)).root.descendants()] == [repr(it) for it in ast.root.descendants()]


def test_a_model_reads_its_imports_and_follows_references(tmp_path):
    (tmp_path / "a.proto").write_text("package p;\n// Größe.\nmessage A { optional int32 x = 1; }", encoding="utf-8")
    (tmp_path / "b.proto").write_text('import "a.proto"; /* 🙂 */ message B { optional p.A a = 1; optional C c = 2; }', encoding="utf-8")
    grammar = Grammar.bundled("protobuf")
    model = grammar.link(tmp_path / "b.proto")
    first, second = model.files
    known, unknown = (it.type for it in first.tree.root.messages[0].fields)
    assert first.imports == [second] and model.follow(known) == second.tree.root.messages[0] == model.find("p.A")
    assert (model.doc(model.follow(known)), [it.name.text for it in model.members(known)]) == ("Größe.", ["x"])
    assert model.follow(unknown) is None and [(it.start, it.file) for it in model.diagnostics()] == [(unknown.start, first.name)]
    assert '"$ref":"p.A"' in first.to_json()
    for fault, call in [(Error, model.checked), (ValueError, lambda: model.follow(grammar.parse("").root)), (Error, lambda: grammar.link(tmp_path / "c"))]:
        with pytest.raises(fault):
            call()
