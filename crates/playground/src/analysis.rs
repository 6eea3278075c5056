//! What the page is told after each change of its texts.

use std::slice;

use langyard::{Grammar, Notation, internals};
use langyard_grammar::notations::NotationInfo;
use langyard_ide::{highlight, highlight_grammar};
use langyard_project::languages;
use serde::{Deserialize, Serialize};

use crate::colours::Colours;
use crate::grammar_files::{File, LastGrammar, Texts};
use crate::offsets::Offsets;
use crate::outline::Outline;
use crate::problems::Problems;
use crate::running;

#[derive(Deserialize)]
pub struct Question {
    pub texts: Texts,
    /// Only the open tab is worked out.
    tab: Tab,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tab {
    Tree,
    Tokens,
    Ast,
    Diagrams,
    Output,
}

#[derive(Serialize)]
pub struct Analysis {
    grammar: Marks,
    /// There is none if the grammar cannot be loaded.
    reading: Option<Reading>,
}

#[derive(Serialize)]
struct Marks {
    problems: Problems,
    /// For each file.
    colours: Vec<Colours>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    input: Marks,
    has_actions: bool,
    outline: Option<Outline>,
    /// A page of HTML.
    diagrams: Option<String>,
}

pub fn analyze(last: &LastGrammar, Question { texts, tab }: &Question) -> Analysis {
    let (loaded, files) = (last.load(&texts.grammar), &texts.grammar.files);
    let problems = match &loaded.grammar {
        Ok(_) => Problems::new(files, &loaded.warnings),
        Err(error) => Problems::of_error(files, error),
    };
    let colours = |File { name, text }: &File| {
        let highlights = match (Notation::of_file(name), &loaded.grammar) {
            // It is a prelude or a check script.
            (None, Ok(grammar)) if *name != files[0].name => {
                let language = internals::script_language(grammar, name).unwrap_or(grammar);
                highlight(&running::host(), language, text)
            }
            _ => highlight_grammar(NotationInfo::assumed_for(name).id, text),
        };
        Colours::new(&highlights, &Offsets::new(text))
    };
    Analysis {
        grammar: Marks { problems, colours: files.iter().map(colours).collect() },
        reading: loaded.grammar.as_ref().ok().map(|grammar| read(grammar, &texts.input, *tab)),
    }
}

fn read(grammar: &Grammar, input: &File, tab: Tab) -> Reading {
    let (tree, offsets) = (grammar.parse(&input.text), Offsets::new(&input.text));
    let ast = grammar.has_actions().then(|| grammar.ast(&input.name, &input.text));
    let (files, host) = (slice::from_ref(input), running::host());
    let problems = match &ast {
        None => Problems::new(files, &languages::check(grammar, &tree)),
        Some(Ok(ast)) => Problems::new(files, &host.check(ast)),
        Some(Err(error)) => Problems::of_error(files, error),
    };
    let outline = match tab {
        Tab::Tree => Some(Outline::of_tree(&tree, &offsets)),
        Tab::Tokens => Some(Outline::of_tokens(&tree, &offsets)),
        Tab::Ast => ast.and_then(Result::ok).map(|ast| Outline::of_ast(&ast, &offsets)),
        Tab::Diagrams | Tab::Output => None,
    };
    let colours = Colours::new(&highlight(&host, grammar, &input.text), &offsets);
    Reading {
        input: Marks { problems, colours: vec![colours] },
        has_actions: grammar.has_actions(),
        outline,
        diagrams: (tab == Tab::Diagrams).then(|| grammar.to_html("")),
    }
}
