//! Starting the program, as `run` would.

use std::io;
use std::path::Path;
use std::sync::Arc;

use langyard::{Grammar, Host, Program, Report, Style, internals};
use langyard_host::equip;
use langyard_messages::{Wording, Wordings};
use langyard_packages::Origin;
use serde_json::{Value, json};

use super::Adapter;
use super::stopped::Stepper;
use crate::console::Messages;
use crate::grammars::Grammars;
use crate::program::{self, Given};
use crate::trial;

pub struct Launch {
    program: Program,
    given: Given,
    wording: Arc<Wording>,
}

/// What an expression that is typed into the debugger needs.
pub struct Language {
    pub grammar: Grammar,
    pub host: Host,
    pub wording: Arc<Wording>,
}

impl Adapter {
    pub fn wording(&self, file: &str) -> Arc<Wording> {
        let wordings = Wordings::new(self.console.wordings.chosen.clone(), self.client.locale());
        wordings.for_file(file, |why| self.client.output("console", &(why + "\n")))
    }
}

impl Launch {
    pub fn new(adapter: &Arc<Adapter>, arguments: &Value) -> Result<Self, String> {
        let file = arguments["program"].as_str().ok_or("`launch` needs a `program`")?;
        if let Some(folder) = arguments["cwd"].as_str() {
            std::env::set_current_dir(folder)
                .map_err(|why| format!("cannot go to {folder}: {why}"))?;
        }
        Self::prepare(adapter, file, arguments)
            .map_err(|messages| messages.text.trim_end().to_owned())
    }

    fn prepare(adapter: &Arc<Adapter>, file: &str, arguments: &Value) -> Result<Self, Messages> {
        let (console, wording) = (adapter.console, adapter.wording(file));
        let (project, path) = program::project_and_entry(console, Some(Path::new(file)))?;
        let grammar = Grammars::plain(console, adapter.grammar.as_deref())?.for_file(&path)?;
        let (ast, given) = (
            program::read(console, &grammar, &path)?,
            Given::new(console, &project, &Default::default())?,
        );
        if internals::is_checked_before_run(&given.host(), &ast) {
            program::require_no_errors(console, &project, (&grammar, &ast), &given)?;
        }
        let words = arguments["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let printing = adapter.clone();
        let host = given.host().arguments(words).output(move |text| {
            printing.client.output("stdout", text);
            Ok(())
        });
        // Standard input carries the protocol.
        let host = trial::with_input(host, arguments["input"].as_str().unwrap_or_default());
        let mut host = equip(host, &project, Origin::Files(grammar.clone()));
        if arguments["noDebug"] != true {
            let stepper = Arc::new(Stepper::new(adapter.clone(), arguments["stopOnEntry"] == true));
            host = internals::with_debugger(host, stepper.clone());
            _ = stepper.language.set(Language {
                grammar,
                host: host.clone(),
                wording: wording.clone(),
            });
        }
        Ok(Self {
            program: host.compile(&ast).map_err(|error| console.refusal(&error))?,
            given,
            wording,
        })
    }

    pub fn start(self, adapter: Arc<Adapter>) -> io::Result<()> {
        let run = move || {
            let status = self
                .program
                .instance()
                .run_as_command(self.given.schema.facts("{}"))
                .unwrap_or_else(|error| {
                    let render =
                        |it| Report::new("", "").render(&self.wording.diagnostic(it), Style::Human);
                    let text = error
                        .diagnostics()
                        .first()
                        .map_or_else(|| error.render(Style::Human), render);
                    adapter.client.output("stderr", &(text + "\n"));
                    1
                });
            adapter.client.event("exited", json!({ "exitCode": status }));
            adapter.client.event("terminated", json!({}));
        };
        std::thread::Builder::new().stack_size(8 << 20).spawn(run).map(drop)
    }
}
