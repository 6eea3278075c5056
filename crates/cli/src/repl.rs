//! `langyard repl`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use langyard::{Cause, Diagnostic, Grammar, Session};
use langyard_dependencies::check_installed;
use langyard_host::equip;
use langyard_languages::defaults;
use langyard_packages::Origin;
use langyard_project::Project;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::args::ReplArgs;
use crate::console::{Console, Failure, Status};
use crate::grammars::{self, Grammars};
use crate::program;
use crate::screen::Screen;

const LONG_INPUT_BYTES: usize = 1_000;

struct Repl {
    console: Console,
    grammar: Grammar,
    session: Session,
    screen: Screen,
    inputs: usize,
}

pub fn run(console: Console, args: &ReplArgs) -> Result<Status, Failure> {
    let project =
        Project::find(Path::new("")).map_err(|it| console.unable(it))?.unwrap_or_default();
    check_installed(&project).map_err(|error| console.refusal(&error))?;
    let grammars = Grammars::plain(console, args.grammar.as_deref())?;
    let grammar = match grammars.named() {
        Some(grammar) => grammar.clone(),
        None if let Some(first) = grammars.of_project(&project)?.first() => first.clone(),
        None => grammars::load(console, defaults::LANGUAGE.as_ref(), None)?,
    };
    let screen = Screen::new();
    let host =
        equip(screen.attach(program::plain_host()), &project, Origin::Files(grammar.clone()));
    let interrupt = Arc::new(AtomicBool::new(false));
    let session = host
        .interrupt(interrupt.clone())
        .limits(args.limits.limits(project.manifest.time_limit()))
        .session();
    let mut repl = Repl { console, grammar, session, screen, inputs: 0 };

    let unusable = |error| console.unable(format!("cannot read the input: {error}"));
    let mut editor = DefaultEditor::new().map_err(unusable)?;
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        // A second Ctrl-C ends the session, since a program that waits does not see the first.
        _ = flag::register_conditional_default(SIGINT, interrupt.clone())
            .and_then(|_| flag::register(SIGINT, interrupt.clone()));
    }
    let history =
        std::env::home_dir().filter(|_| is_typed).map(|home| home.join(".langyard_history"));
    // A session works as well without a history.
    history.iter().for_each(|path| _ = editor.load_history(path));
    let (mut input, mut parsed_bytes, mut open_brackets) = (String::new(), 0, 0);
    loop {
        let prompt = if !is_typed {
            ""
        } else if input.is_empty() {
            "> "
        } else {
            ". "
        };
        let (line, is_last) = match editor.readline(prompt) {
            Ok(line) => (line, false),
            Err(ReadlineError::Eof) => (String::new(), true),
            Err(ReadlineError::Interrupted) => {
                input.clear();
                continue;
            }
            Err(error) => return Err(unusable(error).into()),
        };
        // A long input that is pasted is parsed only when it may end, or has doubled since.
        let count = |signs: [char; 3]| line.matches(signs).count() as isize;
        open_brackets = if input.is_empty() { 0 } else { open_brackets } + count(['(', '[', '{'])
            - count([')', ']', '}']);
        let goes_on = (LONG_INPUT_BYTES..2 * parsed_bytes).contains(&input.len())
            && !line.trim().is_empty()
            && (open_brackets > 0
                || line.starts_with([' ', '\t']) && !line.contains([')', ']', '}']));
        parsed_bytes = if goes_on { parsed_bytes } else { input.len() };
        let needs_more = !is_last && (goes_on || repl.needs_more(&input, &line));
        input = input + &line + "\n";
        if needs_more {
            continue;
        }
        let text = std::mem::take(&mut input);
        if !text.trim().is_empty() {
            _ = editor.add_history_entry(text.trim_end());
            history.iter().for_each(|path| _ = editor.append_history(path));
            interrupt.store(false, Ordering::Relaxed);
            if let Some(status) = repl.evaluate(text.trim_end())? {
                return Ok(status);
            }
        }
        if is_last {
            return Ok(Status::Success);
        }
    }
}

impl Repl {
    /// Whether to wait for another line, now that `line` has come after the lines `before`.
    fn needs_more(&self, before: &str, line: &str) -> bool {
        let is_forced =
            line.trim().is_empty() && (before.ends_with("\n\n") || !self.is_unfinished(before));
        if is_forced {
            return false;
        }
        // Where blanks matter, a line may yet be added to a block that is whole.
        let is_in_block = !before.is_empty()
            && line.starts_with([' ', '\t'])
            && !self.is_whole(&format!(" {}", before.trim_start()), line);
        is_in_block || self.is_unfinished(&format!("{before}{line}\n"))
    }

    fn is_whole(&self, start: &str, line: &str) -> bool {
        self.grammar.parse(&[start, line].concat()).errors().is_empty()
    }

    /// Whether more text could put it right.
    fn is_unfinished(&self, text: &str) -> bool {
        let is_at_end = |error: &Diagnostic| {
            error.message.ends_with("found the end of the input")
                || error.message.ends_with("is not closed")
        };
        self.grammar.parse(text).errors().first().is_some_and(is_at_end)
    }

    /// Returns a status if the program has asked to exit. A grammar without actions gives its tree.
    fn evaluate(&mut self, text: &str) -> io::Result<Option<Status>> {
        self.inputs += 1;
        let name = format!("<input {}>", self.inputs);
        if !self.grammar.has_actions() {
            let (tree, mut outline) = (self.grammar.parse(text), Vec::new());
            tree.write_outline(&mut outline)?;
            self.screen.write(&String::from_utf8_lossy(&outline), true)?;
            let found = [tree.errors(), &self.grammar.check_tree(&tree)].concat();
            self.console.diagnostics(&name, text, &found, Status::Rejected).print();
            return Ok(None);
        }
        let result = self.grammar.ast(&name, text).and_then(|ast| self.session.run_to_text(&ast));
        let value = result.as_ref().ok().and_then(Option::as_ref);
        self.screen.write(&value.map(|value| format!("{value}\n")).unwrap_or_default(), true)?;
        match result {
            Err(error) if let Some(Cause::Exit(status)) = error.stopped_by() => {
                return Ok(Some(Status::Chosen(status as u8)));
            }
            Err(error) => _ = self.console.refusal(&error).print(),
            Ok(_) => {}
        }
        Ok(None)
    }
}
