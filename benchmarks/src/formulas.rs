//! A compiled Wist formula, called from Rust, beside Rhai's compiled AST and a Rust function.

use std::hint::black_box;

use langyard::{Backend, Grammar, Host};

use crate::Outcome;
use crate::measure::{best_times, heading, ratio, row};

const CALLS: usize = 10_000;

/// A name, the formula in Wist and in Rhai, and the same in Rust.
type Formula = (&'static str, &'static str, &'static str, fn(f64, f64) -> f64);

const FORMULAS: [Formula; 2] = [
    ("`weight * rate + 4`", "weight * rate + 4", "weight * rate + 4.0", |weight, rate| {
        weight * rate + 4.0
    }),
    (
        "three price bands",
        "if weight < 2 (rate * 3) elif weight < 50 (weight * rate + 4) else (min(weight * rate * 0.9, 200))",
        "if weight < 2.0 { rate * 3.0 } else if weight < 50.0 { weight * rate + 4.0 } \
         else { min(weight * rate * 0.9, 200.0) }",
        |weight, rate| match weight {
            ..2.0 => rate * 3.0,
            ..50.0 => weight * rate + 4.0,
            _ => (weight * rate * 0.9).min(200.0),
        },
    ),
];

pub fn run() -> Outcome {
    heading(
        "Wist formulas, ns per call",
        &[
            "Formula",
            "interpreter",
            "wasm",
            "Rhai",
            "Rust",
            "interpreter : Rhai",
            "Rust : interpreter",
        ],
    );
    let wist = Grammar::bundled("wist/pricing").ok_or("there is no such language")?;
    let host =
        |backend| Host::new().backend(backend).parameter::<f64>("weight").parameter::<f64>("rate");
    let engine = rhai::Engine::new();
    for (name, own, peer, plain) in FORMULAS {
        let ast = wist.ast(name, own)?;
        let on = |backend| -> Outcome<_> {
            let mut instance = host(backend).compile(&ast)?.instance();
            Ok(move |weight: f64, rate: f64| instance.run((weight, rate)).unwrap_or(f64::NAN))
        };
        let (mut own, mut wasm) = (on(Backend::Interpreter)?, on(Backend::Wasm)?);
        let (compiled, mut scope) = (engine.compile_expression(peer)?, rhai::Scope::new());
        let mut peer = |weight: f64, rate: f64| {
            scope.set_value("weight", weight).set_value("rate", rate);
            engine.eval_ast_with_scope(&mut scope, &compiled).unwrap_or(f64::NAN)
        };
        let mut plain = black_box(plain);
        if [total(&mut own), total(&mut wasm), total(&mut peer)] != [total(&mut plain); 3] {
            return Err(format!("the results of {name} differ").into());
        }
        let times = best_times([
            &mut || _ = black_box(total(&mut own)),
            &mut || _ = black_box(total(&mut wasm)),
            &mut || _ = black_box(total(&mut peer)),
            &mut || _ = black_box(total(&mut plain)),
        ]);
        let mut cells = vec![name.to_owned()];
        cells.extend(times.map(|seconds| format!("{:.1}", seconds * 1e9 / CALLS as f64)));
        cells.extend([ratio(times[0], times[2]), ratio(times[3], times[0])]);
        row(&cells);
    }
    Ok(())
}

fn total(formula: &mut impl FnMut(f64, f64) -> f64) -> f64 {
    (0..CALLS).map(|call| formula(black_box((call % 100) as f64), black_box(2.5))).sum()
}
