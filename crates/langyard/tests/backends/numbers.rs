//! Arithmetic against 128-bit integers, and the texts of floats in the JavaScript loader.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;
use langyard::{Backend, Grammar, Host};

use super::behaviour;

/// Mostly one that is near a power of two, where the edges are.
fn integer(random: &mut Rng) -> i64 {
    let near = (1_i64 << random.u32(..64)).wrapping_add(random.i64(-2..=2));
    let root = 3_037_000_499 + random.i64(-1..=2);
    let size = [near, near, random.i64(-2..66), random.i64(..), root, i64::MAX][random.usize(..6)];
    if random.bool() { size } else { size.wrapping_neg() }
}

fn exact(sign: &str, left: i128, right: i128) -> Option<i64> {
    let places = || u32::try_from(right).ok().filter(|&it| it < 64);
    let result = match sign {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "<<" => left << places()?,
        ">>" => left >> places()?,
        _ => left.checked_pow(right as u32)?,
    };
    result.try_into().ok()
}

#[test]
fn an_integer_result_is_exact_or_an_error() {
    let (mut random, mut expected) = (Rng::with_seed(1), String::new());
    let mut text =
        "function show(f, a, b) { try { print(f(a, b)); } catch (e) { print(); } }\n".to_owned();
    for sign in ["+", "-", "*", "/", "%", "<<", ">>", "**"] {
        writeln!(text, "var f = (a, b) -> a {sign} b;").unwrap();
        for round in 0..300 {
            let (left, right) = (integer(&mut random), integer(&mut random));
            let right = if sign == "**" { right.rem_euclid(70) } else { right };
            // Constants take other paths than variables do, and two of them are folded.
            let function = match round % 12 {
                0 => format!("(a, b) -> ({left}) {sign} b"),
                1 | 2 => format!("(a, b) -> a {sign} ({right})"),
                3 => format!("() -> ({left}) {sign} ({right})"),
                _ => "f".to_owned(),
            };
            writeln!(text, "show({function}, {left}, {right});").unwrap();
            let result = exact(sign, left.into(), right.into());
            writeln!(expected, "{}", result.map(|it| it.to_string()).unwrap_or_default()).unwrap();
        }
    }
    let ast = Grammar::bundled("cls").unwrap().ast("numbers", &text).unwrap();
    for backend in [Backend::Interpreter, Backend::Wasm] {
        let actual = behaviour(&ast, |host| host.backend(backend)).unwrap();
        let calls = text.lines().filter(|it| it.starts_with("show"));
        for ((actual, expected), call) in actual.lines().zip(expected.lines()).zip(calls) {
            assert_eq!(actual, expected, "{backend:?}: {call}");
        }
        assert_eq!(actual, format!("{expected}0"));
    }
}

fn in_node(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::new().output(|_| Ok(())).arguments([""; 0]);
    let ast = Grammar::bundled("cls").unwrap().ast("program", text).unwrap();
    std::fs::write(folder.path().join("it.clbin"), host.to_wasm(&ast).unwrap()).unwrap();
    std::fs::write(folder.path().join("it.mjs"), Host::WASM_LOADER).unwrap();
    let ended =
        Command::new("node").arg(folder.path().join("it.mjs")).output().expect("it needs Node");
    String::from_utf8(ended.stdout).unwrap() + &ended.status.code().unwrap().to_string()
}

#[test]
fn the_loader_writes_and_rounds_floats_as_the_interpreter_does() {
    let mut random = Rng::with_seed(2);
    // A power of two is often just between two shortest texts.
    let powers = (-70..70).map(|it| 2_f64.powi(it));
    let others = (0..1500).map(|round| match round % 3 {
        0 => f64::from_bits(random.u64(..f64::INFINITY.to_bits())),
        1 => f64::from(random.i32(-99_999..99_999)) / 1000.0,
        _ => random.i64(..1 << 53) as f64 / f64::from(1 << random.u32(..8)),
    });
    let floats: Vec<String> = powers.chain(others).map(|it| format!("{it:e}")).collect();
    let text = format!(
        "import 'math'; for each x and i in ([{}]) {{ print(x, x.toFixed(i % 4), math.round(x, i % 7 - 3)); }}",
        floats.join(", ")
    );
    let ast = Grammar::bundled("cls").unwrap().ast("program", &text).unwrap();
    let (actual, expected) = (in_node(&text), behaviour(&ast, |host| host).unwrap());
    actual
        .lines()
        .zip(expected.lines())
        .for_each(|(actual, expected)| assert_eq!(actual, expected));
    assert_eq!(actual.len(), expected.len());
}

#[test]
fn the_loader_gives_the_values_of_the_corpus() {
    let corpus = include_str!("../../../../languages/cls/cls.values.corpus");
    let cases =
        corpus.split("\n=== ").filter_map(|it| it.split_once(" [run]\n")?.1.split_once("\n---\n"));
    let cases: Vec<_> = cases.filter(|(_, expected)| !expected.contains("error:")).collect();
    for (text, expected) in &cases {
        assert_eq!(in_node(text), format!("{expected}0"));
    }
    assert!(cases.len() > 8);
    assert_eq!(in_node("function main() { return 256; }"), "1");
}
