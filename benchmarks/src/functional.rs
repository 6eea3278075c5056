//! Patterns beside the tests that they replace, and the memory of tail calls.

use langyard::{Backend, Grammar, Host, Limits};

use crate::Outcome;
use crate::measure::{best_times, consume, heading, ratio, row};

const SHAPES: &str = "data Shape = Circle Int | Square Int | Rect Int Int
sumUp 0 a b c all = all
sumUp n a b c all = sumUp (n - 1) b c a (all + area a)
";
const SUM: &str = "sumUp 5000000 (Circle 1) (Square 2) (Rect 3 4) 0";
const MATCH: &str = "area (Circle r) = 3 * r\narea (Square s) = 4 * s\narea (Rect w h) = w * h\n";
const CHAIN: &str = "area s = if {s is Circle} then 3 * {s #0} else if {s is Square} then 4 * {s #0} \
    else if {s is Rect} then {s #0} * {s #1} else 0\n";
const LOOPS: [(&str, &str); 2] = [
    ("a function that calls itself", "down 0 = 0\ndown n = down (n - 1)\ndown 100000000"),
    (
        "two that call one another",
        "ping 0 = 0\nping n = pong (n - 1)\npong 0 = 0\npong n = ping (n - 1)\nping 100000000",
    ),
];
const BACKENDS: [Backend; 2] = [Backend::Interpreter, Backend::Wasm];

pub fn run() -> Outcome {
    let grammar = Grammar::from_file(concat!(env!("CARGO_MANIFEST_DIR"), "/src/functional.yard"))?;
    let instance = |backend, limits, text: &str| -> Outcome<_> {
        Ok(Host::new()
            .backend(backend)
            .limits(limits)
            .compile(&grammar.ast("a.fern", text)?)?
            .instance())
    };
    heading(
        "Five million matches on constructors, ms",
        &["Backend", "match", "chain of `if`s", "ratio"],
    );
    for backend in BACKENDS {
        let [matching, chained] = [MATCH, CHAIN]
            .map(|area| instance(backend, Limits::new(), &[SHAPES, area, SUM].concat()));
        let (mut matching, mut chained) = (matching?, chained?);
        if matching.run::<i64>(())? != chained.run::<i64>(())? {
            return Err("the two programs differ".into());
        }
        let [own, peer] = best_times([&mut || consume(matching.run::<i64>(())), &mut || {
            consume(chained.run::<i64>(()))
        }]);
        row(&[
            format!("{backend:?}"),
            format!("{:.0}", own * 1e3),
            format!("{:.0}", peer * 1e3),
            ratio(own, peer),
        ]);
    }
    heading(
        "100 million tail calls under limits of 1 MiB and 10 open calls, ns each",
        &["Loop", "interpreter", "compiled"],
    );
    for (name, text) in LOOPS {
        let mut cells = vec![name.to_owned()];
        for backend in BACKENDS {
            let (mut running, start) = (
                instance(backend, Limits::new().memory(1 << 20).calls(10), text)?,
                std::time::Instant::now(),
            );
            running.run::<i64>(())?;
            cells.push(format!("{:.1}", start.elapsed().as_secs_f64() * 10.0));
        }
        row(&cells);
    }
    Ok(())
}
