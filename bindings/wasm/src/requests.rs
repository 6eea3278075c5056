//! What JavaScript can ask, and the objects that it has numbers for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use langyard::bindings::{self, Builtins, Dynamic, Target};
use langyard::{Error, Grammar, Instance, internals};
use langyard_bindings::{
    Compiled, Fault, GrammarOptions, GrammarSource, Linking, Offsets, Rewriting, Setup, Units,
    Wording, ask_model, ast_data, notation_named,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::abi::{self, Reply};
use crate::editor;
use crate::outside::{self, OUTSIDE};
use crate::values::{Flat, flatten, list_of, value_of};

const UNITS: Units = Units::Utf16;

thread_local! {
    static OBJECTS: RefCell<HashMap<u64, Object>> = RefCell::default();
}

#[derive(Clone)]
enum Object {
    Grammar(Grammar),
    Model(langyard::Model),
    Running(Rc<Running>),
    Builtins(Rc<RefCell<Builtins>>),
}

/// A program, whose instance is only kept to save time, or else one that the user has asked for.
struct Running {
    compiled: Rc<Compiled>,
    /// There is none while it runs.
    instance: RefCell<Option<Instance>>,
    keeps_state: bool,
}

/// It asks `what` of the object `of`. What it makes gets the number `new`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    what: String,
    of: Option<u64>,
    new: u64,
    name: String,
    options: Value,
    values: Flat,
    question: Value,
}

/// Only the reply to a request that has failed has the key `fault`.
pub fn answer(json: &[u8], bytes: &[u8]) -> Reply {
    let request =
        serde_json::from_slice::<Request>(json).map_err(|why| Error::new(why.to_string()));
    let reply = request.and_then(|it| it.answer(bytes));
    reply.unwrap_or_else(|error| Reply::of(&json!({ "fault": Fault::new(&error, UNITS) })))
}

fn read<T: DeserializeOwned>(options: Value) -> Result<T, Error> {
    T::deserialize(options).map_err(|why| Error::new(format!("the options are wrong: {why}")))
}

impl Request {
    fn answer(self, bytes: &[u8]) -> Result<Reply, Error> {
        let object = OBJECTS.with_borrow(|all| all.get(&self.of?).cloned());
        let text = || abi::text(bytes);
        match (&*self.what, object) {
            ("free", _) => {
                Ok(Reply::of(&OBJECTS.with_borrow_mut(|all| all.remove(&self.of?)).is_some()))
            }
            ("bundledNames", _) => Ok(Reply::of(&Vec::from_iter(Grammar::bundled_names()))),
            ("notations", _) => Ok(Reply::of(&Vec::from_iter(bindings::notation_endings()))),
            ("highlightGrammar", _) => Ok(editor::highlights(
                text(),
                &langyard_ide::highlight_grammar(notation_named(&self.name)?, text()),
            )),
            ("load", tokens) => {
                let tokens = if let Some(Object::Grammar(it)) = &tokens { Some(it) } else { None };
                let load_file =
                    |loader: &_, path: &str| bindings::load(loader, path, &outside::read);
                keep(
                    self.new,
                    Object::Grammar(read::<GrammarSource>(self.options)?.load(tokens, load_file)?),
                )
            }
            ("builtins", _) => {
                let (has_clock, has_decimal_input) = read(self.options)?;
                let builtins = Builtins::new(OUTSIDE.host(has_clock), has_decimal_input);
                keep(self.new, Object::Builtins(Rc::new(builtins.into())))
            }
            (what, Some(Object::Builtins(builtins))) => {
                let index = builtins.borrow().find(&self.name);
                let called = index
                    .filter(|_| what == "call")
                    .map(|it| builtins.borrow_mut().call(it, bytes));
                Ok(Reply::of(&index.is_some()).with(called.transpose()?.unwrap_or_default()))
            }
            (_, Some(Object::Grammar(grammar))) => self.of_grammar(&grammar, text()),
            (_, Some(Object::Model(model))) => {
                Ok(Reply::of(&ask_model(&model, read(self.question)?, UNITS)))
            }
            (_, Some(Object::Running(running))) => self.of_running(&running),
            (_, None) => Err(Error::new("this object has been freed")),
        }
    }

    fn of_grammar(self, grammar: &Grammar, text: &str) -> Result<Reply, Error> {
        let Self { what, new, name, options, values, question, .. } = self;
        let problems = |all: &[_]| Reply::of(&Wording::problems(&name, text, all, UNITS));
        let setup = |options| {
            let values = if let Dynamic::Record(all) = value_of(values) { all } else { Vec::new() };
            read::<Setup>(options).map(|mut setup| (setup.values = values, setup).1)
        };
        Ok(match &*what {
            "withOptions" => {
                keep(new, Object::Grammar(read::<GrammarOptions>(options)?.apply(grammar)?))?
            }
            "scriptLanguage" => keep(
                new,
                Object::Grammar(
                    internals::script_language(grammar, &name).unwrap_or(grammar).clone(),
                ),
            )?,
            "names" => {
                let (kinds, names) =
                    (bindings::kinds(grammar, Target::JavaScript), bindings::names(grammar));
                Reply::of(&(kinds, &names.fields, names.gap.is_some()))
            }
            "rules" => Reply::of(&bindings::rules(grammar)),
            "hasActions" => Reply::of(&grammar.has_actions()),
            "isModel" => Reply::of(&grammar.is_model()),
            "link" => {
                keep(new, Object::Model(read::<Linking>(options)?.link(grammar, &outside::open)?))?
            }
            "warnings" => {
                let root = grammar.sources().next().expect("it has a text");
                Reply::of(&Wording::problems(&root.name, &root.text, &grammar.warnings(), UNITS))
            }
            "save" => Reply::of(&grammar.to_json()?),
            "diagrams" => Reply::of(&grammar.to_html(&name)),
            "parse" => {
                let (nodes, errors) = bindings::parse_raw(grammar, text);
                Reply::of(&(Wording::problems(&name, text, &errors, UNITS), text.len())).with(nodes)
            }
            "rewriting" => Reply::of(&read::<Rewriting>(options)?.answer(grammar, text, UNITS)?),
            "tokens" => tokens(grammar, text),
            "ast" => Reply::of(&ast_data(&grammar.ast(&name, text)?, UNITS)),
            "check" => problems(&setup(options)?.check(grammar, &name, text, OUTSIDE)?),
            "editor" => editor::answer(
                setup(options)?.host(grammar, OUTSIDE)?,
                grammar.clone(),
                text,
                read(question)?,
            )?,
            "compile" => {
                outside::seed();
                let compiled = Rc::new(setup(options)?.compile(grammar, &name, text, OUTSIDE)?);
                keep(
                    new,
                    Object::Running(Rc::new(Running {
                        compiled,
                        instance: None.into(),
                        keeps_state: false,
                    })),
                )?
            }
            _ => unreachable!("JavaScript asks no other"),
        })
    }

    fn of_running(self, running: &Running) -> Result<Reply, Error> {
        let (compiled, given) = (&running.compiled, &mut list_of(self.values));
        if self.what == "instance" {
            let instance = Some(compiled.program.instance()).into();
            return keep(
                self.new,
                Object::Running(Rc::new(Running {
                    compiled: compiled.clone(),
                    instance,
                    keeps_state: true,
                })),
            );
        }
        let mut instance = match running.instance.take() {
            None if running.keeps_state => {
                return Err(Error::new("this instance is running already"));
            }
            kept => kept.unwrap_or_else(|| compiled.program.instance()),
        };
        let result = match &*self.what {
            "call" => compiled.call(&mut instance, &self.name, given),
            "get" => instance.get(&self.name),
            what => compiled.run(&mut instance, given, what == "runAsCommand"),
        };
        running
            .instance
            .replace(Some(instance).filter(|_| running.keeps_state || compiled.is_stateless));
        Ok(Reply::of(&flatten(result?)))
    }
}

fn keep(number: u64, object: Object) -> Result<Reply, Error> {
    OBJECTS.with_borrow_mut(|all| all.insert(number, object));
    Ok(Reply::of(&()))
}

/// The names of the kinds, and three numbers for each token: its end, its kind, and 1 if it is skipped
/// or 2 if it is a comment.
fn tokens(grammar: &Grammar, text: &str) -> Reply {
    let (tree, offsets) = (grammar.parse(text), Offsets::new(text, UNITS));
    let (mut names, mut known, mut numbers) = (Vec::new(), HashMap::new(), Vec::new());
    for token in tree.tokens() {
        let kind = *known.entry(token.kind()).or_insert_with(|| {
            names.push(token.kind());
            names.len() - 1
        });
        let role = usize::from(token.is_skipped()) + usize::from(token.is_comment());
        numbers.extend([offsets.index(text, token.span().end), kind, role].map(|it| it as u32));
    }
    Reply::of(&names).with(numbers)
}
