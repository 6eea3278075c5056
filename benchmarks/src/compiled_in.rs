//! Derived parsers and grammars as types, beside pest, winnow and Ruff's parser.

use langyard::{Grammar, Parser, combinators};

use crate::inputs::Input;
use crate::json::{Pest, Rule};
use crate::json_types::Document;
use crate::measure::{best_times, consume, heading, megabytes_per_second, ratio, row};
use crate::{Outcome, json_winnow};

#[derive(Parser)]
#[grammar = "../languages/json/json.yard"]
struct Json;

#[derive(Parser)]
#[grammar = "../languages/python/python.yard"]
struct Python;

pub fn run(json: &[Input], python: &[Input]) -> Outcome {
    heading(
        "JSON in a Rust program, MB/s",
        &["File", "derived", "pest", "types", "winnow", "derived : pest", "types : winnow"],
    );
    for Input { name, text } in json {
        let (tree, by_winnow) = (Json::parse(text)?, json_winnow::parse(text).unwrap_or_default());
        let own = tree
            .nodes()
            .map(|it| (it.span().range(), it.field().is_some(), it.children().next().is_some()));
        let peer = by_winnow
            .iter()
            .filter(|it| it.kind > 0)
            .map(|it| (it.span[0] as usize..it.span[1] as usize, it.field > 0, it.descendants > 0));
        if tree.to_string() != combinators::parse::<Document>(text).to_string() || !own.eq(peer) {
            return Err(format!("{name}: the parsers disagree").into());
        }
        let times = best_times([
            &mut || consume(Json::parse(text)),
            &mut || consume(<Pest as pest::Parser<_>>::parse(Rule::document, text)),
            &mut || consume(combinators::parse::<Document>(text)),
            &mut || consume(json_winnow::parse(text)),
        ]);
        let speeds = times.map(|seconds| megabytes_per_second(text.len(), seconds));
        row(&[
            &[name.clone()][..],
            &speeds,
            &[ratio(times[0], times[1]), ratio(times[2], times[3])],
        ]
        .concat());
    }

    let texts: Vec<&str> = python
        .iter()
        .map(|it| it.text.as_str())
        .filter(|text| ruff_python_parser::parse_module(text).is_ok())
        .collect();
    let loaded = Grammar::bundled("python").ok_or("there is no such language")?;
    if texts
        .iter()
        .any(|text| Python::recover(text).nodes().len() != loaded.parse(text).nodes().len())
    {
        return Err("the parsers of Python disagree".into());
    }
    let times = best_times([
        &mut || texts.iter().for_each(|text| consume(Python::parse(text))),
        &mut || texts.iter().for_each(|text| consume(ruff_python_parser::parse_module(text))),
    ]);
    heading("Python in a Rust program, MB/s", &["Files", "derived", "Ruff", "ratio"]);
    let speeds =
        times.map(|seconds| megabytes_per_second(texts.iter().map(|it| it.len()).sum(), seconds));
    row(&[&[texts.len().to_string()][..], &speeds, &[ratio(times[0], times[1])]].concat());
    Ok(())
}
