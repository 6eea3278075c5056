//! Programs inside a host: values, limits, threads and memory.

use std::collections::BTreeMap;
use std::time::Duration;

use langyard::{Backend, Cause, Grammar, Host, Instance, Limits, Program};
use serde::{Deserialize, Serialize};

fn compile(host: &Host, language: &str, text: &str) -> Program {
    host.compile(&Grammar::bundled(language).unwrap().ast("script", text).unwrap()).unwrap()
}

fn instance(host: &Host, text: &str) -> Instance {
    compile(host, "cls", text).instance()
}

/// Makes a test of each function for each backend.
macro_rules! on_each_backend {
    ($($name:ident),+) => {
        mod interpreted {
            $(#[test] fn $name() { super::$name(|| super::Host::new().backend(super::Backend::Interpreter)) })+
        }
        #[cfg(feature = "wasm")]
        mod compiled {
            $(#[test] fn $name() { super::$name(|| super::Host::new().backend(super::Backend::Wasm)) })+
        }
    };
}

on_each_backend!(
    values_pass_both_ways,
    a_value_that_holds_itself_is_refused,
    a_new_host_gives_nothing,
    limits_cannot_be_caught_and_the_host_goes_on,
    threads_share_a_program_and_not_its_variables,
    shadowed_unused_and_reordered_parameters,
    a_call_runs_the_top_but_not_main_and_takes_maps_with_whole_keys,
    timers_keep_their_order_by_a_clock_that_does_not_sleep,
    a_flag_interrupts_a_program
);

fn values_pass_both_ways(new_host: fn() -> Host) {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Kind {
        Letter,
        Parcel { weight: f64 },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Order {
        kinds: Vec<Kind>,
        note: Option<String>,
        place: (u8, bool),
        counts: BTreeMap<String, i64>,
    }
    let order = || Order {
        kinds: vec![Kind::Letter, Kind::Parcel { weight: 1.5 }],
        note: None,
        place: (3, true),
        counts: [("tea".to_owned(), 2)].into(),
    };
    let host = new_host().function("echo", |order: Order| order);
    let mut script = instance(
        &host,
        "function pass(it) { return echo(it); } function show(it) { return str(it); }",
    );
    assert_eq!(script.call::<Order>("pass", (order(),)).unwrap(), order());
    assert_eq!(
        script.call::<String>("show", (order(),)).unwrap(),
        r#"{counts: {tea: 2}, kinds: ["Letter", {Parcel: {weight: 1.5}}], note: null, place: (3, true)}"#
    );
    assert_eq!(script.call::<i64>("show", (1,)).unwrap_err().stopped_by(), Some(Cause::Usage));
}

fn a_value_that_holds_itself_is_refused(new_host: fn() -> Host) {
    let error =
        instance(&new_host(), "var a = []; a.push(a); a").run::<serde_json::Value>(()).unwrap_err();
    assert!(error.to_string().contains("holds itself"), "{error}");
}

fn a_new_host_gives_nothing(new_host: fn() -> Host) {
    for name in ["print", "input", "now", "sleep", "args"] {
        let error = instance(&new_host(), name).run::<()>(()).unwrap_err();
        assert!(error.to_string().contains("undefined variable"), "{error}");
    }
    for module in ["fs", "http", "Lib", "other"] {
        let error = instance(&new_host(), &format!("import '{module}'")).run::<()>(()).unwrap_err();
        assert!(error.to_string().contains("not found"), "{error}");
    }
}

fn limits_cannot_be_caught_and_the_host_goes_on(new_host: fn() -> Host) {
    let cases = [
        (Limits::new().steps(10_000), "loop {}", Cause::Steps),
        (Limits::new().steps(10_000), "'ab'.repeat(100000000)", Cause::Steps),
        (Limits::new().memory(1 << 20), "var a = []; loop { a.push([1]); }", Cause::Memory),
        (Limits::new().memory(1 << 20), "var s = 'a'; loop { s += s; }", Cause::Memory),
        (Limits::new().calls(50), "function f() { f(); } f()", Cause::Calls),
        (Limits::new().time(Duration::from_millis(20)), "loop {}", Cause::Time),
        (Limits::new().time(Duration::from_millis(20)), "sleep(1000000)", Cause::Time),
    ];
    for (limits, body, cause) in cases {
        let text = format!(
            "var caught = false;
             function bad() {{ try {{ {body} }} catch (e) {{ caught = true; }} finally {{ caught = true; }} }}
             function good() {{ return caught; }}"
        );
        let mut script = instance(&new_host().clock().limits(limits), &text);
        assert_eq!(script.call::<()>("bad", ()).unwrap_err().stopped_by(), Some(cause), "{body}");
        assert!(!script.call::<bool>("good", ()).unwrap(), "{body}");
    }
}

fn threads_share_a_program_and_not_its_variables(new_host: fn() -> Host) {
    let program =
        compile(&new_host(), "cls", "var total = 0; function add(n) { total += n; return total; }");
    std::thread::scope(|scope| {
        for step in 1..=4 {
            let program = &program;
            scope.spawn(move || {
                let mut script = program.instance();
                (0..1000).for_each(|_| script.call::<()>("add", (step,)).unwrap());
                assert_eq!(script.get::<i64>("total").unwrap(), 1000 * step);
            });
        }
    });
}

fn shadowed_unused_and_reordered_parameters(new_host: fn() -> Host) {
    for optimizes in [false, true] {
        let host = new_host()
            .parameter::<f64>("c")
            .parameter::<f64>("b")
            .parameter::<f64>("a")
            .optimize(optimizes);
        let mut formula =
            compile(&host, "wist", "let old = a  let a = a * 10  a + old - c").instance();
        for _ in 0..2 {
            assert_eq!(formula.run::<f64>((1, 2, 3)).unwrap(), 32.0);
        }
    }
}

fn a_call_runs_the_top_but_not_main_and_takes_maps_with_whole_keys(new_host: fn() -> Host) {
    let text = "var runs = 0; function main() { runs++; } function same(it) { return it; }";
    let ast = Grammar::bundled("cls").unwrap().ast("", text).unwrap();
    let mut instance = new_host().compile(&ast).unwrap().instance();
    let map = std::collections::BTreeMap::from([(1, 2), (-3, 4)]);
    assert_eq!(instance.call("same", (&map,)).ok(), Some(map.clone()));
    assert_eq!(instance.get::<i64>("runs").unwrap(), 0);
}

fn timers_keep_their_order_by_a_clock_that_does_not_sleep(new_host: fn() -> Host) {
    let text = "import 'async' as a;
        async function twice() { await a.delay(60000); await a.delay(60000); return 2; }
        async function once() { await a.delay(100000); return 1; }
        await a.race([twice(), once()])";
    let ast = Grammar::bundled("cls").unwrap().ast("", text).unwrap();
    let program = new_host().clock_with(Default::default, |_| ()).compile(&ast).unwrap();
    assert_eq!(program.instance().run::<i64>(()).unwrap(), 1);
}

fn a_flag_interrupts_a_program(new_host: fn() -> Host) {
    let ast = Grammar::bundled("cls").unwrap().ast("", "try { loop {} } catch (e) {}").unwrap();
    let program = new_host().interrupt(std::sync::Arc::new(true.into())).compile(&ast).unwrap();
    assert_eq!(
        program.instance().run::<()>(()).unwrap_err().stopped_by(),
        Some(Cause::Interrupted)
    );
}

#[test]
fn a_formula_is_called_without_allocating() {
    let host = Host::new()
        .parameter::<f64>("weight")
        .parameter::<f64>("rate")
        .function("tax", |net: f64| net / 4.0);
    let text = "let sum = 0 for (let k = 0) (k < 2) (k = k + 1) (sum = sum + weight * rate)
                if sum < 100 (min(sum, 50) + tax(4)) else (0)";
    let mut formula = compile(&host, "wist", text).instance();
    formula.run::<f64>((1.0, 1.0)).unwrap();
    let used =
        allocation_counter::measure(|| assert_eq!(formula.run::<f64>((3.0, 2.5)).unwrap(), 16.0));
    assert_eq!(used.count_total, 0);
}

#[test]
fn cycles_are_freed_while_running_and_at_the_end() {
    let text = "class Node { var next; }
        for (var i = 0; i < 300000; i++) {
            var node = Node(); node.next = node;
            var list = [i]; list.push({list: list});
            var again; again = () -> again;
        }";
    let program = compile(&Host::new(), "cls", text);
    program.instance().run::<()>(()).unwrap();
    let used = allocation_counter::measure(|| program.instance().run::<()>(()).unwrap());
    assert!(used.bytes_max < 8 << 20 && used.bytes_current == 0, "{used:?}");
}
