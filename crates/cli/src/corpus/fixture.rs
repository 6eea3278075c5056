//! What a grammar gives for a case of a corpus.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use langyard::{Ast, Diagnostic, Error, Grammar, Host, Limits, Linker, Report, Style};
use langyard_project::{Project, Sources, languages};
use serde_json::value::RawValue;

use super::{Case, Mode, header};
use crate::args::Parameters;
use crate::console::{Console, Failure, Messages};
use crate::input;
use crate::program::Given;
use crate::trial::{self, Printed};

/// A program that has gone wrong must not hold up the tests.
const MAX_STEPS: u64 = 100_000_000;
const MAX_MEMORY: usize = 1 << 30;

/// A case is taken as a file in the place of its corpus, with that project's facts and imports.
pub struct Fixture<'a> {
    grammar: &'a Grammar,
    name: String,
    project: Project,
    console: Console,
}

impl<'a> Fixture<'a> {
    pub fn new(console: Console, grammar: &'a Grammar, corpus: &Path) -> Result<Self, Messages> {
        let project = Project::of_file(corpus).map_err(|why| console.unable(why))?;
        Ok(Self { grammar, name: input::name(corpus).into_owned(), project, console })
    }

    /// It has no blanks at the ends of lines, since editors remove those.
    pub fn result(&self, case: &Case<'_>) -> Result<String, Failure> {
        let facts =
            serde_json::from_str::<BTreeMap<String, &RawValue>>(case.facts).map_err(|why| {
                self.console.unable(format!(
                    "{}: the facts of `{}` are no JSON object: {why}",
                    self.name, case.name
                ))
            })?;
        let set = facts.into_iter().map(|(name, json)| (name, json.to_string())).collect();
        let given = Given::new(self.console, &self.project, &Parameters { set, facts: None })?;
        let mut lines = Vec::new();
        match self.write(&mut lines, case, &given) {
            Ok(written) => written?,
            Err(error) if error.diagnostics().is_empty() => writeln!(lines, "error: {error}")?,
            Err(error) => self.diagnose(&mut lines, case, error.diagnostics())?,
        }
        // Such a line would end the expectation.
        let guard =
            |line: &str| if line.starts_with('#') || header(line).is_some() { "\\" } else { "" };
        let text = String::from_utf8_lossy(&lines);
        Ok(text.trim_end().lines().flat_map(|line| [guard(line), line.trim_end(), "\n"]).collect())
    }

    fn write(
        &self,
        lines: &mut Vec<u8>,
        case: &Case<'_>,
        given: &Given,
    ) -> Result<io::Result<()>, Error> {
        let (grammar, text) = (self.grammar, &case.input);
        let ast = || grammar.ast(&self.name, text);
        Ok(match case.mode {
            Mode::Parse => {
                let tree = grammar.parse(text);
                self.diagnose(lines, case, tree.errors()).and_then(|()| tree.write_outline(lines))
            }
            Mode::Format => lines.write_all(grammar.format(text)?.as_bytes()),
            Mode::Model | Mode::Check if case.mode == Mode::Model || grammar.is_model() => {
                self.link(lines, case)?
            }
            Mode::Check if grammar.has_actions() => {
                self.diagnose(lines, case, &self.host(given).check(&ast()?))
            }
            Mode::Check | Mode::Model => {
                self.diagnose(lines, case, &languages::check(grammar, &grammar.parse(text)))
            }
            Mode::Ast => {
                let ast = ast()?;
                self.diagnose(lines, case, ast.errors()).and_then(|()| writeln!(lines, "{ast:#}"))
            }
            Mode::Run => match self.run(lines, &ast()?, given)? {
                0 => Ok(()),
                status => writeln!(lines, "exit status {status}"),
            },
        })
    }

    fn host(&self, given: &Given) -> Host {
        given.host().imports(Sources::new(&self.project, self.grammar))
    }

    fn run(&self, lines: &mut Vec<u8>, ast: &Ast, given: &Given) -> Result<i64, Error> {
        let (printed, limits) =
            (Printed::default(), Limits::new().steps(MAX_STEPS).memory(MAX_MEMORY));
        let host = printed.attach(self.host(given)).limits(limits);
        trial::admit(&host, ast)?;
        let facts = given.schema.facts("{}");
        let ended = host.compile(ast).and_then(|program| program.instance().run_as_command(facts));
        lines.extend(printed.take().bytes());
        ended
    }

    fn link(&self, lines: &mut Vec<u8>, case: &Case<'_>) -> Result<io::Result<()>, Error> {
        let roots = self.project.import_roots();
        let linker =
            roots.iter().fold(Linker::new(self.grammar).file(&self.name), Linker::import_root);
        let source = std::sync::Arc::new(langyard::Source::new(&self.name, &case.input));
        let model = linker.link_with(&|path| match path == self.name {
            true => Some((path.to_owned(), Box::new(|| Ok(source.clone())))),
            false => crate::model::on_disk(path),
        })?;
        let file = model.files().next().expect("it was given one");
        let mut json = Vec::new();
        let written = self
            .diagnose(lines, case, &file.diagnostics())
            .and_then(|()| file.write_json(&mut json));
        if case.mode == Mode::Model {
            let own = format!(",\"$file\":{}", serde_json::Value::from(&*self.name));
            lines.extend(String::from_utf8_lossy(&json).replacen(&own, "", 1).bytes());
        }
        Ok(written)
    }

    /// The case itself has no name, and other files are named from its folder, wherever the command runs.
    fn diagnose(
        &self,
        lines: &mut Vec<u8>,
        case: &Case<'_>,
        diagnostics: &[Diagnostic],
    ) -> io::Result<()> {
        let report = Report::new(&self.name, &case.input);
        let folder = self.name.trim_end_matches(|it| !std::path::is_separator(it));
        for diagnostic in diagnostics {
            for line in report.render(diagnostic, Style::Short).lines() {
                let own = [&*self.name, "input"]
                    .into_iter()
                    .find_map(|it| line.strip_prefix(it)?.strip_prefix(':'));
                let other = || line.strip_prefix(folder).unwrap_or(line);
                writeln!(
                    lines,
                    "{}",
                    own.unwrap_or_else(other).replace(&format!(" on {}:", self.name), ":")
                )?;
            }
        }
        Ok(())
    }
}
