//! `langyard inspect`.

use std::io::{self, Write};
use std::path::Path;

use langyard::inspect::{Inspector, Rule, Verdict};
use langyard::{Report, Span};
use serde::Deserialize;
use serde::de::{self, MapAccess, SeqAccess, Visitor, value};
use serde_json::json;

use crate::args::{InspectArgs, LineFormat};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::{batch, input, program};

/// A list of rules, bare or under the key `rules` or `expectations`.
struct Rules(Vec<Rule>);

pub fn run(console: Console, out: &mut impl Write, args: &InspectArgs) -> Result<Status, Failure> {
    let Some(path) = &args.rules else {
        write!(out, "{}", langyard::inspect::reference())?;
        return Ok(Status::Success);
    };
    let (rules, inspector) = (read_rules(console, path)?, Inspector::new());
    let mut jobs = batch::jobs(console, &mut Grammars::new(console, &args.grammar)?, &args.paths)?;
    jobs.retain(|job| {
        job.as_ref().map_or(true, |job| {
            !job.is_in_folder || job.grammar.has_actions() || program::is_ast_file(&job.path)
        })
    });
    if jobs.is_empty() {
        return Err(console.unable("there is no program to inspect").into());
    }
    let faults = rules
        .iter()
        .zip(1..)
        .filter_map(|(rule, number)| Some((inspector.check(rule).err()?, number)));
    let of_rules = faults
        .map(|(fault, number)| {
            console.unable(format!("rule {number} of {}: {fault}", path.display())).print()
        })
        .max();
    let of_programs = batch::run(console, out, &jobs, |out, job| {
        let name = input::name(&job.path);
        let ast = match program::read(console, &job.grammar, &job.path) {
            Ok(ast) => ast,
            Err(messages) => {
                match args.format {
                    LineFormat::Text => writeln!(out, "{name}: FAIL, since it cannot be read")?,
                    LineFormat::Json => writeln!(
                        out,
                        "{}",
                        json!({ "file": name, "passed": false, "results": [] })
                    )?,
                }
                return Ok(messages);
            }
        };
        let (verdicts, report) =
            (inspector.inspect(&ast, &rules), Report::new(&name, &ast.source().text));
        let passed = ast.errors().is_empty() && verdicts.iter().all(|verdict| verdict.passed);
        match args.format {
            LineFormat::Text => {
                write_text(out, &name, &report, &rules, &verdicts)?;
                if let Some(error) = ast.errors().first() {
                    writeln!(
                        out,
                        "  FAIL syntax: there is an error at {}",
                        report.position(error.span.start)
                    )?;
                }
            }
            LineFormat::Json => {
                let results: Vec<_> = rules
                    .iter()
                    .zip(&verdicts)
                    .map(|(rule, verdict)| result(&report, rule, verdict))
                    .collect();
                writeln!(out, "{}", json!({ "file": name, "passed": passed, "results": results }))?;
            }
        }
        let status = if passed { Status::Success } else { Status::Rejected };
        Ok(Messages { status, ..program::messages(console, &ast, ast.errors()) })
    })?;
    Ok(of_rules.unwrap_or(of_programs))
}

fn write_text(
    out: &mut dyn Write,
    name: &str,
    report: &Report<'_>,
    rules: &[Rule],
    verdicts: &[Verdict],
) -> io::Result<()> {
    let passed = verdicts.iter().filter(|verdict| verdict.passed).count();
    writeln!(out, "{name}: {passed} of {} passed", rules.len())?;
    for (rule, verdict) in rules.iter().zip(verdicts) {
        let reason = match (&verdict.error, verdict.span) {
            (Some(error), _) => error.clone(),
            (None, None) => "there is no such binding".to_owned(),
            (None, Some(span)) if verdict.actual => {
                format!("found at {}", report.position(span.start))
            }
            (None, Some(_)) => "not found".to_owned(),
        };
        writeln!(out, "  {} {rule}: {reason}", if verdict.passed { "pass" } else { "FAIL" })?;
    }
    Ok(())
}

fn result(report: &Report<'_>, rule: &Rule, verdict: &Verdict) -> serde_json::Value {
    let place = |span: Span| {
        let position = report.position(span.start);
        json!({ "line": position.line, "column": position.column, "start": span.start, "end": span.end })
    };
    json!({
        "rule": rule,
        "actual": verdict.actual,
        "passed": verdict.passed,
        "span": verdict.span.map(place),
        "error": verdict.error,
    })
}

fn read_rules(console: Console, path: &Path) -> Result<Vec<Rule>, Messages> {
    let (name, text) = (input::name(path), input::read(console, path, Status::Unable)?);
    let read =
        match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            true => serde_json::from_str(&text).map_err(|error| error.to_string()),
            false => {
                // Without this, the name `y` would be a truth value.
                let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
                serde_saphyr::from_str_with_options(&text, options)
                    .map_err(|error| error.to_string())
            }
        };
    let rules = read.and_then(|Rules(rules)| match rules.is_empty() {
        true => Err("it is empty".to_owned()),
        false => Ok(rules),
    });
    rules.map_err(|why| {
        console.unable(format!(
            "{name} is not a list of rules such as `- inspection: UsesLoop`: {why}"
        ))
    })
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Rules {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a list, or a map with the key `rules` or `expectations`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(value::SeqAccessDeserializer::new(list)).map(Self)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        struct Keyed {
            #[serde(alias = "expectations")]
            rules: Vec<Rule>,
        }
        Keyed::deserialize(value::MapAccessDeserializer::new(map)).map(|keyed| Self(keyed.rules))
    }
}
