//! Rules on the orders of the billing example, beside the `cel` and `zen-expression` crates, and
//! `run --each` beside a loop in Python.

use std::fs::File;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use langyard::{Grammar, Host, Schema};
use serde_json::Value as Json;
use zen_expression::Variable;

use crate::measure::{best_times, heading, ratio, row};
use crate::{Outcome, outside};

const ORDERS: &str = include_str!("../../examples/billing/orders.jsonl");
const SCHEMA: &str = include_str!("../../examples/billing/order.schema.json");
const LANGUAGE: &str = r#"use "std/cls/cls.yard"; use "std/decimals.yard";"#;
const ORDER_TYPE: &str = "{items: {price: Decimal, ...}[], ...}[]";
const COPIES: usize = 100;

/// A name, and the rule in CLS with decimals, in CEL and in ZEN. CEL has only floats.
const RULES: [[&str; 4]; 3] = [
    [
        "three conditions",
        r#"order.delivery != "pickup" && order.customer.country in ["DE", "FR"] && order.customer.tier == "gold""#,
        r#"order.delivery != "pickup" && order.customer.country in ["DE", "FR"] && order.customer.tier == "gold""#,
        r#"order.delivery != "pickup" and order.customer.country in ["DE", "FR"] and order.customer.tier == "gold""#,
    ],
    [
        "a price",
        r#"(if (order.customer.tier == "gold") then (order.items[0].price * 0.9) else (order.items[0].price + 4.90))"#,
        r#"order.customer.tier == "gold" ? order.items[0].price * 0.9 : order.items[0].price + 4.90"#,
        r#"order.customer.tier == "gold" ? order.items[0].price * 0.9 : order.items[0].price + 4.90"#,
    ],
    [
        "any of the items",
        "order.items.any((item) -> item.price * item.quantity > 200)",
        "order.items.exists(item, item.price * double(item.quantity) > 200.0)",
        "some(order.items, #.price * #.quantity > 200)",
    ],
];

pub fn run() -> Outcome {
    let columns =
        ["Rule", "Facts", "langyard", "`cel`", "`zen-expression`", "langyard : the faster"];
    heading("Rules, ns per evaluation", &columns);
    RULES.into_iter().try_for_each(in_process)?;
    each()
}

/// A truth value as 0 or 1, or a number.
fn number(text: &str) -> f64 {
    text.parse().unwrap_or(f64::from(text == "true"))
}

fn in_process([name, own, in_cel, in_zen]: [&str; 4]) -> Outcome {
    let (grammar, lines) = (Grammar::from_yard(LANGUAGE)?, Vec::from_iter(ORDERS.lines()));
    let parsed: Vec<Json> =
        lines.iter().map(|it| serde_json::from_str(it)).collect::<Result<_, _>>()?;
    let schema = Schema::from_json("order", SCHEMA)?;
    let mut reading = Host::new().facts(&schema).compile(&grammar.ast(name, own)?)?.instance();
    let orders = Vec::from_iter(parsed.iter().map(|it| it["order"].clone()));
    let host =
        Host::new().value("orders", orders).typed("orders", ORDER_TYPE)?.parameter::<i64>("index");
    let picking = format!("const order = orders[index]; {own}");
    let mut holding = host.compile(&grammar.ast(name, &picking)?)?.instance();

    let environment = Arc::new(cel::Env::stdlib());
    let cel_rule = environment.compile(in_cel).map_err(|it| it.to_string())?;
    let root = cel::Context::with_env(environment);
    let context = |facts: &Json| {
        let mut context = root.new_inner_scope();
        context.add_variable("order", &facts["order"]).expect("it is JSON");
        context
    };
    let contexts = Vec::from_iter(parsed.iter().map(context));
    let zen_rule = zen_expression::compile_expression(in_zen).map_err(|it| it.to_string())?;
    let variables: Vec<Variable> =
        lines.iter().map(|it| serde_json::from_str(it)).collect::<Result<_, _>>()?;
    let mut vm = zen_expression::vm::VM::new();

    for (index, line) in lines.iter().enumerate() {
        let by_cel = match cel_rule.execute(&contexts[index]) {
            Ok(cel::Value::Float(number)) => number,
            other => f64::from(other == Ok(true.into())),
        };
        let by_zen = zen_rule.evaluate(variables[index].clone()).map_err(|it| it.to_string())?;
        let texts = [
            reading.run_to_json(schema.facts(line))?,
            holding.run_to_json((index,))?,
            by_zen.to_string(),
        ];
        if texts.iter().any(|it| (number(it) - by_cel).abs() > 1e-9) {
            return Err(format!("the results of {name} differ").into());
        }
    }
    let held = best_times([
        &mut || (0..lines.len()).for_each(|index| _ = black_box(holding.run::<()>((index,)))),
        &mut || contexts.iter().for_each(|it| _ = black_box(cel_rule.execute(it))),
        &mut || {
            variables
                .iter()
                .for_each(|it| _ = black_box(zen_rule.evaluate_with(it.clone(), &mut vm)))
        },
    ]);
    let read = best_times([
        &mut || lines.iter().for_each(|it| _ = black_box(reading.run::<()>(schema.facts(it)))),
        &mut || {
            let facts = lines.iter().flat_map(|it| serde_json::from_str(it));
            facts.for_each(|it| _ = black_box(cel_rule.execute(&context(&it))));
        },
        &mut || {
            let facts = lines.iter().flat_map(|it| serde_json::from_str(it));
            facts.for_each(|it| _ = black_box(zen_rule.evaluate_with(it, &mut vm)));
        },
    ]);
    for (facts, times) in [("held", held), ("from JSON", read)] {
        let mut cells = vec![name.to_owned(), facts.to_owned()];
        cells.extend(times.map(|seconds| format!("{:.0}", seconds * 1e9 / lines.len() as f64)));
        cells.push(ratio(times[0], times[1].min(times[2])));
        row(&cells);
    }
    Ok(())
}

fn each() -> Outcome {
    heading(
        "`run --each` on 100,000 orders, ms",
        &["Rules", "langyard", "Python", "langyard : Python"],
    );
    let (here, orders) = (Path::new(env!("CARGO_MANIFEST_DIR")), ORDERS.repeat(COPIES));
    let files = [
        ("orders.jsonl", &*orders),
        ("price.rule", RULES[1][1]),
        ("rule.yard", LANGUAGE),
        ("order.json", SCHEMA),
    ];
    let folder = outside::folder("rules", &files)?;
    let billing = here.join("../examples/billing/prices.bill");
    let one = ["price.rule", "-g", "rule.yard", "--facts", "order.json"];
    for (name, own, twin) in [
        ("a price", &one[..], &["price"][..]),
        ("the billing example", &[&*billing.to_string_lossy()], &[]),
    ] {
        let (mut langyard, mut python) = (outside::command()?, Command::new("python3"));
        langyard.args(["run", "--each", "-"]).args(own);
        python.arg(here.join("programs/billing.py")).args(twin);
        let output = |command: &mut Command| -> Outcome<Vec<u8>> {
            Ok(command
                .current_dir(&folder)
                .stdin(File::open(folder.join("orders.jsonl"))?)
                .output()?
                .stdout)
        };
        let results = [output(&mut langyard)?, output(&mut python)?];
        if results[0] != results[1] || results[0].is_empty() {
            return Err(format!("the results of {name} differ").into());
        }
        let times =
            best_times([&mut || _ = output(&mut langyard), &mut || _ = output(&mut python)]);
        let [own, peer] = times.map(|seconds| format!("{:.0}", seconds * 1e3));
        row(&[name.to_owned(), own, peer, ratio(times[0], times[1])]);
    }
    Ok(())
}
