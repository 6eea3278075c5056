//! The functions of a check script.
//!
//! A node is a number, and all else is a call. So a language needs no records, classes or imports
//! to be a language for scripts, and nothing is copied that a script does not ask for.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use langyard_syntax::{LineIndex, closest};
use serde::{Deserialize, Serialize, Serializer};

use super::model::{Model, Value};
use crate::{Diagnostic, Host, Limits, Severity, Source};

/// The functions that need the resolver and the type checker to have run.
pub const NEEDING_FACTS: [&str; 4] = ["declaration", "category", "scope", "typeOf"];

/// Each limit is a first part, and a part for each node.
const MAX_STEPS: [u64; 2] = [2_000_000, 1_000];
const MAX_MEMORY_BYTES: [u64; 2] = [64 << 20, 1 << 10];
const MAX_REPORTS: [u64; 2] = [1_000, 2];
const MAX_MESSAGE_BYTES: usize = 1_000;
/// Copying this many bytes counts as one step.
const BYTES_PER_STEP: usize = 16;

type Answer<T> = Result<T, String>;

/// One run of a script.
pub struct Context {
    model: Arc<Model>,
    lines: LineIndex,
    /// The steps taken inside the functions, which the interpreter does not count.
    steps: AtomicU64,
    /// Stops the script in a way that it cannot catch.
    is_exhausted: Arc<AtomicBool>,
    reports: Mutex<Vec<Diagnostic>>,
}

/// A node's number. It starts from 1, so that every node is true, and it may have become a float.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct Handle(f64);

impl Handle {
    fn of(index: usize) -> Self {
        Self((index + 1) as f64)
    }
}

impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(self.0 as i64)
    }
}

/// A host with the names and the types that a script is given, to check the script itself.
pub fn host_for_checking() -> Host {
    let empty = Model::new(Arc::new(Source::new("", "")), Vec::new(), Vec::new());
    Context::new(Arc::new(empty)).host()
}

impl Context {
    pub fn new(model: Arc<Model>) -> Arc<Self> {
        let lines = LineIndex::new(&model.source.text);
        let (steps, is_exhausted, reports) = Default::default();
        Arc::new(Self { model, lines, steps, is_exhausted, reports })
    }

    pub fn host(self: &Arc<Self>) -> Host {
        let memory = usize::try_from(self.limit(MAX_MEMORY_BYTES)).unwrap_or(usize::MAX);
        let limits = Limits::new().steps(self.limit(MAX_STEPS)).memory(memory);
        let mut host = Host::new().limits(limits).interrupt(self.is_exhausted.clone());
        macro_rules! functions {
            ($($name:literal => $method:ident($($argument:ident),*);)+) => {$(
                let context = self.clone();
                let function = move |$($argument),*| context.$method($($argument),*);
                host = host.fallible_function($name, function);
            )+};
        }
        functions! {
            "root" => root();
            "nodes" => nodes(kind);
            "descendants" => descendants(node, kind);
            "children" => children(node, field);
            "child" => child(node, field);
            "parent" => parent(node);
            "kind" => kind(node);
            "field" => field(node);
            "text" => text(node);
            "value" => value(node);
            "line" => line(node);
            "declaration" => declaration(node);
            "category" => category(node);
            "scope" => scope(node);
            "typeOf" => type_of(node);
        }
        for (name, severity) in [("error", Severity::Error), ("warning", Severity::Warning)] {
            let context = self.clone();
            host = host.fallible_function(name, move |node, message, other, note| {
                context.report(severity, node, message, other, note)
            });
        }
        host
    }

    /// The message for a script that has been stopped for its work in the functions.
    pub fn exhaustion(&self) -> Option<String> {
        self.is_exhausted.load(Ordering::Relaxed).then(|| {
            format!("the program takes more steps than its limit of {}", self.limit(MAX_STEPS))
        })
    }

    pub fn take_reports(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.reports.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn root(&self) -> Answer<Handle> {
        Ok(Handle::of(0))
    }

    fn nodes(&self, kind: Option<String>) -> Answer<Vec<Handle>> {
        self.between(0, self.model.nodes.len(), kind)
    }

    fn descendants(&self, node: Handle, kind: Option<String>) -> Answer<Vec<Handle>> {
        let node = self.index(node)?;
        self.between(node + 1, self.model.nodes[node].end, kind)
    }

    fn children(&self, node: Handle, field: Option<String>) -> Answer<Vec<Handle>> {
        Ok(self.under(node, field)?.collect())
    }

    fn child(&self, node: Handle, field: Option<String>) -> Answer<Option<Handle>> {
        Ok(self.under(node, field)?.next())
    }

    fn parent(&self, node: Handle) -> Answer<Option<Handle>> {
        Ok(self.model.nodes[self.index(node)?].parent.map(Handle::of))
    }

    fn kind(&self, node: Handle) -> Answer<String> {
        Ok(self.copy(&self.model.kinds[self.model.nodes[self.index(node)?].kind]))
    }

    fn field(&self, node: Handle) -> Answer<Option<String>> {
        let field = self.model.nodes[self.index(node)?].field;
        Ok(field.map(|field| self.copy(&self.model.fields[field])))
    }

    fn text(&self, node: Handle) -> Answer<String> {
        let span = self.model.nodes[self.index(node)?].span;
        Ok(self.copy(&self.model.source.text[span.range()]))
    }

    fn value(&self, node: Handle) -> Answer<Option<Value>> {
        Ok(match &self.model.nodes[self.index(node)?].value {
            Some(Value::Text(text)) => Some(Value::Text(self.copy(text))),
            other => other.clone(),
        })
    }

    fn line(&self, node: Handle) -> Answer<usize> {
        let start = self.model.nodes[self.index(node)?].span.start;
        Ok(self.lines.position(&self.model.source.text, start).line)
    }

    fn declaration(&self, node: Handle) -> Answer<Option<Handle>> {
        let declaration = self.model.facts(self.index(node)?).and_then(|it| it.declaration);
        Ok(declaration.and_then(|it| self.model.standing_for(it)).map(Handle::of))
    }

    fn category(&self, node: Handle) -> Answer<Option<String>> {
        let category = self.model.facts(self.index(node)?).and_then(|it| it.category);
        Ok(category.map(|category| format!("{category:?}")))
    }

    fn scope(&self, node: Handle) -> Answer<Option<Handle>> {
        let scope = self.model.facts(self.index(node)?).and_then(|it| it.scope);
        Ok(scope.and_then(|it| self.model.standing_for(it)).map(Handle::of))
    }

    fn type_of(&self, node: Handle) -> Answer<String> {
        Ok(self.copy(self.model.facts(self.index(node)?).map_or("Any", |it| &it.type_name)))
    }

    fn report(
        &self,
        severity: Severity,
        node: Handle,
        message: String,
        other: Option<Handle>,
        note: Option<String>,
    ) -> Answer<()> {
        let span = self.model.nodes[self.index(node)?].span;
        let mut report = Diagnostic::error(span, self.shortened(&message));
        report.severity = severity;
        let note = self.shortened(note.as_deref().unwrap_or("see also this"));
        if let Some(other) = other {
            report = report.with_label(self.model.nodes[self.index(other)?].span, note);
        }
        let mut reports = self.reports.lock().unwrap_or_else(PoisonError::into_inner);
        if reports.len() as u64 == self.limit(MAX_REPORTS) {
            return Err(format!("there are more reports than the limit of {}", reports.len()));
        }
        reports.push(report);
        Ok(())
    }

    fn between(&self, start: usize, end: usize, kind: Option<String>) -> Answer<Vec<Handle>> {
        let found: Vec<Handle> = match self.look_up(kind, &self.model.kinds, "kind")? {
            None => (start..end).map(Handle::of).collect(),
            Some(kind) => {
                let all = &self.model.by_kind[kind];
                let [first, last] = [start, end].map(|edge| all.partition_point(|&it| it < edge));
                all[first..last].iter().copied().map(Handle::of).collect()
            }
        };
        self.spend(found.len());
        Ok(found)
    }

    fn under(&self, node: Handle, field: Option<String>) -> Answer<impl Iterator<Item = Handle>> {
        let field = self.look_up(field, &self.model.fields, "field")?;
        let children = self.model.children(self.index(node)?).inspect(|_| self.spend(1));
        let is_wanted = move |&it: &usize| field.is_none() || self.model.nodes[it].field == field;
        Ok(children.filter(is_wanted).map(Handle::of))
    }

    /// A misspelt kind or field is an error, since a rule that never applies would go unnoticed.
    fn look_up(&self, name: Option<String>, all: &[String], what: &str) -> Answer<Option<usize>> {
        let Some(name) = name.map(|name| self.shortened(&name)) else { return Ok(None) };
        self.spend(all.len() / BYTES_PER_STEP);
        all.iter().position(|it| *it == name).map(Some).ok_or_else(|| {
            self.spend(all.len() * name.len());
            match closest(&name, all.iter().map(String::as_str)) {
                Some(meant) => format!("there is no {what} `{name}`; did you mean `{meant}`?"),
                None => format!("there is no {what} `{name}`"),
            }
        })
    }

    fn index(&self, Handle(number): Handle) -> Answer<usize> {
        let is_node =
            number.fract() == 0.0 && (1.0..=self.model.nodes.len() as f64).contains(&number);
        if is_node { Ok(number as usize - 1) } else { Err(format!("{number} is not a node")) }
    }

    fn shortened(&self, text: &str) -> String {
        self.spend(text.len() / BYTES_PER_STEP);
        text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].to_owned()
    }

    fn copy(&self, text: &str) -> String {
        self.spend(text.len() / BYTES_PER_STEP);
        text.to_owned()
    }

    fn spend(&self, steps: usize) {
        let spent = self.steps.fetch_add(steps as u64, Ordering::Relaxed) + steps as u64;
        if spent > self.limit(MAX_STEPS) {
            self.is_exhausted.store(true, Ordering::Relaxed);
        }
    }

    fn limit(&self, [first, per_node]: [u64; 2]) -> u64 {
        // A long token counts as several nodes.
        let size = self.model.nodes.len().max(self.model.source.text.len() / BYTES_PER_STEP);
        first + per_node * size as u64
    }
}
