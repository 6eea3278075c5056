//! How one program has fared.

use std::io::{self, Write};

use langyard::inspect::Verdict;
use langyard::{Ast, Grammar, Limits, Position, Report};
use langyard_messages::Wording;
use serde_json::{Value, json};

use super::exercise::Exercise;
use super::sentences::sentence;
use super::tests::{Test, quoted};

pub struct Marks {
    pub file: String,
    pub is_read: bool,
    /// What is to be said of a program that cannot be read, or has a syntax error.
    pub fault: Option<String>,
    pub rules: Vec<RuleMark>,
    /// The sentence for each test that has failed.
    pub tests: Vec<Option<String>>,
}

pub struct RuleMark {
    pub verdict: Verdict,
    place: Option<Position>,
    pub sentence: Option<String>,
}

impl Marks {
    pub fn new(
        file: String,
        (exercise, limits): (&Exercise, Limits),
        (grammar, ast): (&Grammar, Option<&Ast>),
        wording: &Wording,
    ) -> Self {
        let Some(ast) = ast else {
            let fault = Some(wording.say("exercise.unreadable", &[]));
            return Self { file, is_read: false, fault, rules: Vec::new(), tests: Vec::new() };
        };
        let report = Report::new("", &ast.source().text);
        let fault = ast.errors().first().map(|error| {
            let (place, why) = (
                report.position(error.span.start).to_string(),
                quoted(&wording.message(&error.message).1),
            );
            wording.say("exercise.syntax", &[("place", &place), ("why", &why)])
        });
        let mark = |(rule, verdict): (_, Verdict)| {
            let place = verdict.span.map(|it| report.position(it.start));
            RuleMark {
                sentence: (!verdict.passed).then(|| sentence(rule, &verdict, place, wording)),
                verdict,
                place,
            }
        };
        let rules = exercise
            .rules
            .iter()
            .zip(exercise.inspector.inspect(ast, &exercise.rules))
            .map(mark)
            .collect();
        let run = |test: &Test| match fault {
            Some(_) => Some(wording.say("exercise.not-run", &[])),
            None => test.failure((grammar, ast), limits, wording),
        };
        Self { file, is_read: true, rules, tests: exercise.tests.iter().map(run).collect(), fault }
    }

    /// For each rule and then each test, its sentence if it has failed.
    pub fn failures(&self) -> impl Iterator<Item = Option<&str>> {
        self.rules
            .iter()
            .map(|it| it.sentence.as_deref())
            .chain(self.tests.iter().map(Option::as_deref))
    }

    pub fn passed(&self) -> usize {
        self.failures().filter(Option::is_none).count()
    }

    pub fn has_passed(&self) -> bool {
        self.fault.is_none() && self.failures().all(|it| it.is_none())
    }

    pub fn write_text(
        &self,
        out: &mut dyn Write,
        exercise: &Exercise,
        wording: &Wording,
    ) -> io::Result<()> {
        let file = quoted(&self.file);
        if let Some(fault) = self.fault.as_ref().filter(|_| !self.is_read) {
            return writeln!(out, "{file}: FAIL, {fault}");
        }
        let [passed, count] = [self.passed(), self.failures().count()].map(|it| it.to_string());
        writeln!(
            out,
            "{file}: {}",
            wording.say("exercise.score", &[("passed", &passed), ("count", &count)])
        )?;
        for (rule, RuleMark { verdict, place, sentence }) in exercise.rules.iter().zip(&self.rules)
        {
            match (sentence, place) {
                (Some(sentence), _) => writeln!(out, "  FAIL {rule}: {sentence}")?,
                (None, Some(place)) if verdict.actual => writeln!(
                    out,
                    "  pass {rule}: {}",
                    wording.say("exercise.found", &[("place", &place.to_string())])
                )?,
                (None, Some(_)) => {
                    writeln!(out, "  pass {rule}: {}", wording.say("exercise.not-found", &[]))?
                }
                (None, None) => {
                    writeln!(out, "  pass {rule}: {}", wording.say("exercise.no-binding", &[]))?
                }
            }
        }
        for (test, failure) in exercise.tests.iter().zip(&self.tests) {
            match failure {
                Some(sentence) => writeln!(out, "  FAIL {}: {sentence}", test.title())?,
                None => writeln!(out, "  pass {}", test.title())?,
            }
        }
        self.fault.iter().try_for_each(|fault| writeln!(out, "  FAIL syntax: {fault}"))
    }

    pub fn json(&self, exercise: &Exercise) -> Value {
        let with_message = |mut result: Value, sentence: &Option<String>| {
            sentence.iter().for_each(|it| result["message"] = it.as_str().into());
            result
        };
        let of_rule = |(rule, RuleMark { verdict, place, sentence }): (_, &RuleMark)| {
            let span = verdict.span.zip(*place).map(|(span, place)| {
                json!({ "line": place.line, "column": place.column, "start": span.start, "end": span.end })
            });
            let Verdict { actual, passed, error, .. } = verdict;
            with_message(
                json!({ "rule": rule, "actual": actual, "passed": passed, "span": span, "error": error }),
                sentence,
            )
        };
        let results = Vec::from_iter(exercise.rules.iter().zip(&self.rules).map(of_rule));
        let mut all = json!({ "file": self.file, "passed": self.has_passed(), "results": results });
        if !exercise.tests.is_empty() {
            let of_test = |(test, failure): (_, &Option<String>)| {
                with_message(json!({ "test": test, "passed": failure.is_none() }), failure)
            };
            all["tests"] = exercise.tests.iter().zip(&self.tests).map(of_test).collect();
        }
        all
    }
}
