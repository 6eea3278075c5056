//! Breakpoints, each of which moves down to the next line on which a statement starts.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use langyard::{Report, internals};
use serde_json::{Value, json};

use super::wire::identity;
use super::{Adapter, lock};
use crate::grammars::Grammars;
use crate::program;

#[derive(Default)]
pub struct Breakpoints {
    by_file: HashMap<PathBuf, HashMap<usize, Condition>>,
    /// The files as the program names them.
    identities: HashMap<String, PathBuf>,
}

pub type Condition = Option<Arc<str>>;

impl Breakpoints {
    pub fn at(&mut self, file: &str, line: usize) -> Option<Condition> {
        if !self.identities.contains_key(file) {
            self.identities.insert(file.to_owned(), identity(file));
        }
        self.by_file.get(&self.identities[file])?.get(&line).cloned()
    }
}

impl Adapter {
    /// They take the place of all that the file had.
    pub fn set_breakpoints(&self, arguments: &Value) -> Vec<Value> {
        let (file, [shift, _]) =
            (arguments["source"]["path"].as_str().unwrap_or_default(), self.client.shifts());
        let read = Grammars::plain(self.console, self.grammar.as_deref())
            .and_then(|mut it| it.for_file(file.as_ref()))
            .and_then(|grammar| {
                let ast = program::read(self.console, &grammar, file.as_ref())?;
                let report = Report::new("", &ast.source().text);
                Ok((
                    BTreeSet::from_iter(
                        internals::statement_starts(&ast)
                            .into_iter()
                            .map(|it| report.position(it).line),
                    ),
                    grammar,
                ))
            });
        let mut set = HashMap::new();
        let mut place = |wanted: &Value| {
            let (lines, grammar) = read.as_ref().map_err(|it| it.text.trim_end().to_owned())?;
            let first = (wanted["line"].as_u64().unwrap_or(0) as usize).saturating_add(shift);
            let line = *lines.range(first..).next().ok_or("no statement starts here or below")?;
            let condition = wanted["condition"].as_str().filter(|it| !it.trim().is_empty());
            let ast = condition
                .map(|it| program::fragment(grammar, file, it))
                .transpose()
                .map_err(|it| it.to_string())?;
            let broken = ast.as_ref().filter(|it| !internals::inside(it).damage().is_empty());
            if let Some(error) = broken.and_then(|it| it.errors().first()) {
                return Err(self.wording(file).message(&error.message).1);
            }
            set.insert(line, condition.map(Arc::from));
            Ok(line - shift)
        };
        let answer = |wanted| match place(wanted) {
            Ok(line) => json!({ "verified": true, "line": line }),
            Err(why) => json!({ "verified": false, "message": why, "reason": "failed" }),
        };
        let answers =
            arguments["breakpoints"].as_array().into_iter().flatten().map(answer).collect();
        lock(&self.breakpoints).by_file.insert(identity(file), set);
        answers
    }
}
