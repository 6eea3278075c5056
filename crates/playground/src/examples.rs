//! What the page offers to start from.

use langyard::Grammar;
use langyard_grammar::files::BUNDLED;
use serde::Serialize;

use crate::{File, GrammarFiles};

macro_rules! samples {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../samples/", $name)))),+] };
}

/// A small grammar in each notation, with an input.
const STARTERS: [[(&str, &str); 2]; 7] = [
    samples!["rules.yard", "seats.rules"],
    samples!["settings.pest", "server.settings"],
    samples!["links.bnf", "search.links"],
    samples!["sentences.ne", "fox.sentences"],
    samples!["Query.g4", "orders.query"],
    samples!["turtle.lark", "square.turtle"],
    samples!["version.abnf", "beta.version"],
];

/// Each bundled language takes the first of these that suits it.
const INPUTS: [(&str, &str); 10] = samples![
    "shapes.clsx",
    "shapes.clsi",
    "planets.json",
    "powers.mini",
    "primes.py",
    "server.toml",
    "library.proto",
    "interest.wist",
    "postage.wist",
    "sum.wist"
];

const BLANK: [(&str, &str); 2] = [("blank.yard", ""), ("blank.txt", "")];

const RANDOM_INPUT_BYTES: usize = 200;

#[derive(Clone, Serialize)]
pub struct Example {
    pub(crate) title: String,
    pub(crate) grammar: GrammarFiles,
    pub(crate) input: File,
    #[serde(flatten)]
    pub setting: Setting,
}

/// What the flags and the manifest say.
#[derive(Clone, Default, Serialize)]
pub struct Setting {
    /// The text of a JSON Schema of the program's parameters.
    pub facts: Option<String>,
    /// For each parameter that has a value, that as JSON, or else a string.
    pub values: Vec<(String, String)>,
    pub locale: Option<String>,
    /// The text of a catalogue.
    pub messages: Option<String>,
    /// The title of a page that does not show the grammar.
    pub locked: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Group {
    title: &'static str,
    examples: Vec<Example>,
}

impl Example {
    pub fn new(grammar: GrammarFiles, input: File) -> Self {
        Self { title: input.name.clone(), grammar, input, setting: Setting::default() }
    }

    /// The input is one that comes with the playground, or else a random one.
    pub fn of_grammar(grammar: GrammarFiles) -> Self {
        let loaded = grammar.load().ok();
        let input = loaded.as_ref().and_then(suitable_input).unwrap_or_else(|| {
            let text = loaded.and_then(|it| it.sample(0, RANDOM_INPUT_BYTES));
            let key = format!("{}/input", grammar.files[0].key);
            File { key, ..file(("input", &text.unwrap_or_default())) }
        });
        Self { title: grammar.name().to_owned(), grammar, input, setting: Setting::default() }
    }

    pub(crate) fn files_mut(&mut self) -> impl Iterator<Item = &mut File> {
        self.grammar.files.iter_mut().chain([&mut self.input])
    }
}

impl Group {
    pub fn new(title: &'static str, examples: Vec<Example>) -> Self {
        Self { title, examples }
    }
}

pub fn built_in() -> [Group; 3] {
    let starter = |[grammar, input]: [(&str, &str); 2]| Example {
        title: grammar.0.to_owned(),
        ..Example::new(GrammarFiles::single(file(grammar)), file(input))
    };
    [
        Group::new("Notations", STARTERS.map(starter).into()),
        Group::new("Bundled languages", bundled()),
        Group::new("From nothing", vec![Example { title: "blank".into(), ..starter(BLANK) }]),
    ]
}

fn bundled() -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for name in Grammar::bundled_names() {
        let grammar = Grammar::bundled(name).map(GrammarFiles::of);
        // One grammar may have two names.
        let grammar = grammar.filter(|it| examples.iter().all(|other| other.grammar != *it));
        let example = |it| Example { title: name.to_owned(), ..Example::of_grammar(it) };
        examples.extend(grammar.map(example));
    }
    examples
}

/// A grammar of the user's may well accept anything, and so gets none of these.
fn suitable_input(grammar: &Grammar) -> Option<File> {
    let is_bundled = grammar.sources().all(|it| it.name.starts_with(BUNDLED));
    let suits = |(name, text): &(&str, &str)| {
        (grammar.is_for_file(name) || grammar.file_patterns().next().is_none())
            && grammar.parse(text).errors().is_empty()
    };
    INPUTS.into_iter().filter(|_| is_bundled).find(suits).map(file)
}

fn file((name, text): (&str, &str)) -> File {
    File::built_in(name, text)
}
