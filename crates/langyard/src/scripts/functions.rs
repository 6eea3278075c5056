//! The functions of a check script.
//!
//! A node is a number, and all else is a call. So a language needs no records, classes or imports
//! to be a language for scripts, and nothing is copied that a script does not ask for.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use langyard_ast::actions::{read_float, read_int};
use langyard_model::{FileId, Target};
use langyard_syntax::{closest, quote};
use serde::{Deserialize, Serialize, Serializer};

use super::patterns::{Matches, suggest};
use super::view::{Node, Value, View};
use crate::model::store::Store;
use crate::{Diagnostic, Error, Grammar, Host, Label, Limits, Model, ModelFile, Program, Severity};

/// The functions that need the resolver and the type checker to have run.
pub const NEEDING_FACTS: [&str; 4] = ["declaration", "category", "scope", "typeOf"];

/// Each limit is a first part, and a part for each node.
const MAX_STEPS: [u64; 2] = [2_000_000, 1_000];
const MAX_MEMORY_BYTES: [u64; 2] = [64 << 20, 1 << 10];
const MAX_REPORTS: [u64; 2] = [1_000, 2];
const MAX_MESSAGE_BYTES: usize = 1_000;
/// Copying this many bytes counts as one step.
const BYTES_PER_STEP: usize = 16;
/// The tokens are numbered as if they were another file.
const TOKENS: FileId = 1 << 20;

type Answer<T> = Result<T, String>;

/// One run of a script.
pub struct Context {
    grammar: Grammar,
    view: Arc<View>,
    matches: RefCell<Matches>,
    /// What the file is a part of, with its number there.
    model: Option<(Model, FileId)>,
    /// The other files that references have led to.
    others: RefCell<HashMap<FileId, Arc<View>>>,
    /// The steps taken inside the functions, which the interpreter does not count.
    steps: Cell<u64>,
    reports: RefCell<Vec<Diagnostic>>,
}

/// A node's number. It starts from 1, so that every node is true, and it may have become a float. Above
/// its 32 bits, a node of another file has one more than the number of that.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Option<f64>")]
struct Handle(f64);

impl TryFrom<Option<f64>> for Handle {
    type Error = &'static str;

    fn try_from(number: Option<f64>) -> Result<Self, Self::Error> {
        number.map(Self).ok_or("it is null, and not a node")
    }
}

/// What a handle stands for.
struct Place {
    view: Arc<View>,
    /// There is none for the file that is checked.
    other: Option<FileId>,
    index: usize,
}

impl Place {
    fn node(&self) -> &Node {
        &self.view.nodes[self.index]
    }

    /// There is none for the file that is checked, or its tokens.
    fn file(&self) -> Option<FileId> {
        self.other.filter(|&it| it != TOKENS)
    }

    /// Another node of the same file.
    fn handle(&self, index: usize) -> Handle {
        Handle((self.other.map_or(0, |it| u64::from(it) + 1) << 32 | (index as u64 + 1)) as f64)
    }
}

impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(self.0 as i64)
    }
}

thread_local!(static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) });

/// Its functions serve the run that is under way on the thread, so a script is compiled once for all files.
pub fn host() -> Host {
    fn with<T>(ask: impl FnOnce(&Context) -> Answer<T>) -> Answer<T> {
        CURRENT.with_borrow(|it| ask(it.as_ref().ok_or("there is no file to check")?))
    }
    let mut host = Host::new();
    host.inner.capabilities.interrupt =
        Some(Arc::new(|| with(|it| Ok(it.is_exhausted())) == Ok(true)));
    macro_rules! functions {
        ($($name:literal => $method:ident($($argument:ident),*);)+) => {$(
            host = host.fallible_function($name, |$($argument),*| with(|it| it.$method($($argument),*)));
        )+};
    }
    functions! {
        "root" => root();
        "nodes" => nodes(kind);
        "descendants" => descendants(node, kind);
        "children" => children(node, field);
        "tokens" => tokens(kind);
        "child" => child(node, field);
        "parent" => parent(node);
        "kind" => kind(node);
        "field" => field(node);
        "text" => text(node);
        "value" => value(node);
        "number" => number(node);
        "line" => line(node);
        "declaration" => declaration(node);
        "qualifiedName" => qualified_name(node);
        "members" => members(node);
        "category" => category(node);
        "scope" => scope(node);
        "typeOf" => type_of(node);
        "matches" => matches(pattern, node);
        "hole" => hole(node, name);
        "holes" => holes(node, name);
        "fix" => fix(node, template);
        "code" => code(name);
    }
    for (name, severity) in [("error", Severity::Error), ("warning", Severity::Warning)] {
        host = host.fallible_function(name, move |node, message, other, note| {
            with(|it| it.report(severity, node, message, other, note))
        });
    }
    host
}

impl Context {
    pub fn new(grammar: &Grammar, view: Arc<View>, file: Option<ModelFile<'_>>) -> Self {
        let (model, (others, steps, reports, matches)) =
            (file.map(|it| (it.model.clone(), it.id)), Default::default());
        Self { grammar: grammar.clone(), view, matches, model, others, steps, reports }
    }

    /// Runs a program of [`host`].
    pub fn run(self, program: &Program) -> (Self, Result<(), Error>) {
        let (mut instance, memory) = (program.instance(), self.limit(MAX_MEMORY_BYTES));
        instance.set_limits(
            Limits::new()
                .steps(self.limit(MAX_STEPS))
                .memory(memory.try_into().unwrap_or(usize::MAX)),
        );
        CURRENT.set(Some(self));
        let result = instance.run(());
        (CURRENT.take().expect("no script runs another"), result)
    }

    /// That stops the script in a way that it cannot catch.
    fn is_exhausted(&self) -> bool {
        self.steps.get() > self.limit(MAX_STEPS)
    }

    /// The message for a script that has been stopped for its work in the functions.
    pub fn exhaustion(&self) -> Option<String> {
        self.is_exhausted().then(|| {
            format!("the program takes more steps than its limit of {}", self.limit(MAX_STEPS))
        })
    }

    /// A script may come to one node by several ways, as through inheritance.
    pub fn take_reports(&self) -> Vec<Diagnostic> {
        let (mut reports, mut seen) = (self.reports.take(), HashSet::new());
        let file = |it: &Diagnostic| it.source.as_ref().map(Arc::as_ptr);
        reports.retain(|it| seen.insert((file(it), it.span, it.message.clone())));
        reports
    }

    fn root(&self) -> Answer<Handle> {
        Ok(Handle(1.0))
    }

    fn nodes(&self, kind: Option<String>) -> Answer<Vec<Handle>> {
        self.between(&self.place(Handle(1.0))?, 0, kind)
    }

    fn descendants(&self, node: Handle, kind: Option<String>) -> Answer<Vec<Handle>> {
        let place = self.place(node)?;
        self.between(&place, place.index + 1, kind)
    }

    fn tokens(&self, kind: Option<String>) -> Answer<Vec<Handle>> {
        let make = || {
            View::of_tokens(self.view.source.clone(), &self.grammar.parse(&self.view.source.text))
                .into()
        };
        let view = self.others.borrow_mut().entry(TOKENS).or_insert_with(make).clone();
        self.between(&Place { view, other: Some(TOKENS), index: 0 }, 1, kind)
    }

    fn children(&self, node: Handle, field: Option<String>) -> Answer<Vec<Handle>> {
        Ok(self.under(&self.place(node)?, field)?.collect())
    }

    fn child(&self, node: Handle, field: Option<String>) -> Answer<Option<Handle>> {
        Ok(self.under(&self.place(node)?, field)?.next())
    }

    fn parent(&self, node: Handle) -> Answer<Option<Handle>> {
        self.place(node).map(|place| place.node().parent.map(|it| place.handle(it)))
    }

    fn kind(&self, node: Handle) -> Answer<String> {
        let place = self.place(node)?;
        Ok(self.copy(&place.view.kinds[place.node().kind]))
    }

    fn field(&self, node: Handle) -> Answer<Option<String>> {
        Ok(self.place(node)?.node().field.map(|field| self.copy(&self.view.fields[field])))
    }

    fn text(&self, node: Handle) -> Answer<String> {
        self.place(node).map(|place| self.copy(&place.view.source.text[place.node().span.range()]))
    }

    fn value(&self, node: Handle) -> Answer<Option<Value>> {
        Ok(match &self.place(node)?.node().value {
            Some(Value::Text(text)) => Some(Value::Text(self.copy(text))),
            other => other.clone(),
        })
    }

    fn number(&self, node: Handle) -> Answer<Value> {
        let text = self.text(node)?;
        let number = read_int(&text).map(Value::Int);
        number
            .or_else(|_| read_float(&text).map(Value::Float))
            .map_err(|_| format!("{} is no number", quote(&text)))
    }

    fn line(&self, node: Handle) -> Answer<usize> {
        self.place(node).map(|place| place.view.line(place.index))
    }

    fn declaration(&self, node: Handle) -> Answer<Option<Handle>> {
        let place = self.place(node)?;
        if let Some((store, target)) = self.meaning(&place) {
            return Ok(self.handle_of(store, target));
        }
        let declaration = place.view.facts(place.index).and_then(|it| it.declaration);
        Ok(declaration.and_then(|it| place.view.standing_for(it)).map(|it| place.handle(it)))
    }

    fn qualified_name(&self, node: Handle) -> Answer<Option<String>> {
        Ok(self
            .meaning(&self.place(node)?)
            .map(|(store, it)| self.copy(&store.index.qualified_name(it))))
    }

    fn members(&self, node: Handle) -> Answer<Vec<Handle>> {
        let Some((store, target)) = self.meaning(&self.place(node)?) else { return Ok(Vec::new()) };
        let all = store.resolve(|it| it.members(target));
        self.spend(all.len());
        Ok(all.into_iter().filter_map(|it| self.handle_of(store, it)).collect())
    }

    fn category(&self, node: Handle) -> Answer<Option<String>> {
        let place = self.place(node)?;
        let category =
            place.view.facts(place.index).and_then(|it| it.category).map(|it| format!("{it:?}"));
        Ok(category.or_else(|| self.meaning(&place).map(|(store, it)| store.index.kind(it).into())))
    }

    fn scope(&self, node: Handle) -> Answer<Option<Handle>> {
        let place = self.place(node)?;
        let scope = place.view.facts(place.index).and_then(|it| it.scope);
        Ok(scope.and_then(|it| place.view.standing_for(it)).map(|it| place.handle(it)))
    }

    fn type_of(&self, node: Handle) -> Answer<String> {
        self.place(node)
            .map(|place| self.copy(place.view.facts(place.index).map_or("Any", |it| &it.type_name)))
    }

    fn matches(&self, pattern: String, within: Option<Handle>) -> Answer<Vec<Handle>> {
        let place = self.own_place(within.unwrap_or(Handle(1.0)))?;
        self.spend(self.view.nodes.len() + pattern.len());
        let all = self
            .matches
            .borrow_mut()
            .find(&self.grammar, &self.view, &pattern)
            .map_err(|why| why.message().to_owned())?;
        Ok(all
            .into_iter()
            .filter(|it| (place.index..place.node().end).contains(it))
            .map(|it| place.handle(it))
            .collect())
    }

    fn hole(&self, node: Handle, name: String) -> Answer<Option<Handle>> {
        Ok(self.holes(node, name)?.first().copied())
    }

    fn holes(&self, node: Handle, name: String) -> Answer<Vec<Handle>> {
        let (place, matches) = (self.own_place(node)?, self.matches.borrow());
        let nodes = matches.hole(place.index, &self.shortened(&name))?;
        self.spend(nodes.len());
        Ok(nodes.iter().map(|&it| place.handle(it)).collect())
    }

    fn fix(&self, node: Handle, template: String) -> Answer<()> {
        let (place, mut reports) = (self.place(node)?, self.reports.borrow_mut());
        let report = reports
            .last_mut()
            .ok_or("a fix belongs to an `error` or a `warning` just before it")?;
        if place.file().is_some() {
            return Err("the node lies in another file".to_owned());
        }
        if place.other.is_some() || !self.matches.borrow().has(place.index) {
            suggest(report, place.node().span, &self.shortened(&template));
            return Ok(());
        }
        self.matches.borrow_mut().fix(&self.view, place.index, &self.shortened(&template), report)
    }

    fn code(&self, name: String) -> Answer<()> {
        let mut reports = self.reports.borrow_mut();
        let report = reports
            .last_mut()
            .ok_or("a code belongs to an `error` or a `warning` just before it")?;
        report.code = Some(self.shortened(&name).into());
        Ok(())
    }

    fn own_place(&self, node: Handle) -> Answer<Place> {
        Ok(Some(self.place(node)?)
            .filter(|it| it.other.is_none())
            .ok_or("the node lies in another file")?)
    }

    fn report(
        &self,
        severity: Severity,
        node: Handle,
        message: String,
        other: Option<Handle>,
        note: Option<String>,
    ) -> Answer<()> {
        let place = self.place(node)?;
        let mut report = Diagnostic::error(place.node().span, self.shortened(&message));
        report.severity = severity;
        report.source = place.file().map(|_| place.view.source.clone());
        let note = self.shortened(note.as_deref().unwrap_or("see also this"));
        if let Some(other) = other.map(|it| self.place(it)).transpose()? {
            let mut label = Label::new(other.node().span, note);
            label.source = (other.file() != place.file()).then(|| other.view.source.clone());
            report.labels.push(label);
        }
        let mut reports = self.reports.borrow_mut();
        if reports.len() as u64 == self.limit(MAX_REPORTS) {
            return Err(format!("there are more reports than the limit of {}", reports.len()));
        }
        reports.push(report);
        Ok(())
    }

    /// The nodes from `start` to the end of a place's descendants.
    fn between(&self, place: &Place, start: usize, kind: Option<String>) -> Answer<Vec<Handle>> {
        let found: Vec<Handle> = match self.look_up(kind, &place.view.kinds, "kind")? {
            Some(kind) if place.view.only_tokens.contains(&kind) => {
                let name = &place.view.kinds[kind];
                return Err(format!(
                    "the tree has no `{name}`, but `tokens(\"{name}\")` gives them"
                ));
            }
            None => (start..place.node().end).map(|it| place.handle(it)).collect(),
            Some(kind) => {
                let all = &place.view.by_kind[kind];
                let [first, last] =
                    [start, place.node().end].map(|edge| all.partition_point(|&it| it < edge));
                all[first..last].iter().map(|&it| place.handle(it)).collect()
            }
        };
        self.spend(found.len());
        Ok(found)
    }

    fn under(&self, place: &Place, field: Option<String>) -> Answer<impl Iterator<Item = Handle>> {
        let field = self.look_up(field, &self.view.fields, "field")?;
        let children = place.view.children(place.index).inspect(|_| self.spend(1));
        let is_wanted = move |&it: &usize| field.is_none() || place.view.nodes[it].field == field;
        Ok(children.filter(is_wanted).map(|it| place.handle(it)))
    }

    /// What a node of a model declares or refers to.
    fn meaning(&self, place: &Place) -> Option<(&Store, Target)> {
        let (model, own) = self.model.as_ref().filter(|_| place.other != Some(TOKENS))?;
        Some((
            &model.store,
            model.store.meaning(place.other.unwrap_or(*own), place.node().in_tree)?,
        ))
    }

    fn handle_of(&self, store: &Store, target: Target) -> Option<Handle> {
        let ((id, node), (model, own)) =
            (store.place_of(store.node_of(target)?)?, self.model.as_ref()?);
        let view = match id == *own {
            true => self.view.clone(),
            false => {
                let mut others = self.others.borrow_mut();
                others
                    .entry(id)
                    .or_insert_with(|| View::of_file(ModelFile { model, id }).into())
                    .clone()
            }
        };
        let index = view.of_tree[node as usize];
        Some(Place { view, other: (id != *own).then_some(id), index }.handle(index))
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

    fn place(&self, Handle(number): Handle) -> Answer<Place> {
        let (other, index) = (
            ((number as u64 >> 32) as FileId).checked_sub(1),
            (number as u64 as u32).wrapping_sub(1) as usize,
        );
        let known = |file| self.others.borrow_mut().get(&file).cloned();
        let view = other.map_or_else(|| Some(self.view.clone()), known);
        let view = view.filter(|it| number.fract() == 0.0 && index < it.nodes.len());
        view.map(|view| Place { view, other, index })
            .ok_or_else(|| format!("{number} is not a node"))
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
        self.steps.update(|it| it + steps as u64);
    }

    fn limit(&self, [first, per_node]: [u64; 2]) -> u64 {
        // A long token counts as several nodes.
        let size = self.view.nodes.len().max(self.view.source.text.len() / BYTES_PER_STEP);
        first + per_node * size as u64
    }
}
