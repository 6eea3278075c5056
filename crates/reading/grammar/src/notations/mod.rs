//! The table of notations. Other code asks it for a property, and never which notation it has.

use std::path::Path;

use langyard_syntax::Source;

use crate::foreign::{abnf, antlr, bnf, bnf_saved, lark, nearley, pest, pest_builtins};
use crate::ir::Grammar;
use crate::{Checked, Fallible, Load};

/// The way in which a grammar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// This crate's own.
    Yard,
    /// bnf-parser's, as text or as the JSON that its `serialize()` gives.
    Bnf,
    /// pest's.
    Pest,
    /// nearley's.
    Nearley,
    /// That of ANTLR 4.
    Antlr,
    /// Lark's.
    Lark,
    /// ABNF, of RFC 5234 and RFC 7405.
    Abnf,
}

/// In the order of [`Notation`].
pub static ALL: [NotationInfo; 7] = [YARD, BNF, PEST, NEARLEY, ANTLR, LARK, ABNF];

const YARD: NotationInfo = NotationInfo {
    id: Notation::Yard,
    ending: "yard",
    reader: None,
    text_of_json: None,
    editor_grammar: include_str!("yard.yard"),
    exact_grammar: Some(include_str!("yard-exact.yard")),

    line_comments: &["//"],
    doc_comment: "///",
    has_block_comments: true,
    nests_comments: true,
    signs_in_names: "",
    parameter_prefix: "",
    links_have_endings: true,

    start_rule: None,
    end_rule: None,
    skipped_rules: &[],
    built_in_rules: Vec::new,
    allows_undefined_rules: false,
    undefined_rule_advice: &[],
    shares_rules_between_files: false,

    has_ordered_choice: true,
    takes_first: true,
    ranks_operators_by_place: false,
    takes_lexer: false,
    has_modifiers: false,
    folds_only_ascii: false,
    stops_at_empty_left_recursion: false,

    has_root_node: false,
    marks_leaves: false,
    spans_include_skipped: false,
    tree_change_in_yard: None,
};

const BNF: NotationInfo = NotationInfo {
    id: Notation::Bnf,
    ending: "bnf",
    reader: Some(|root, grammar, _, _| bnf::read(root, grammar)),
    text_of_json: Some(bnf_saved::to_text),
    editor_grammar: include_str!("bnf.yard"),
    exact_grammar: None,
    line_comments: &["#"],
    doc_comment: "#",
    has_block_comments: false,
    start_rule: Some("program"),
    allows_undefined_rules: true,
    stops_at_empty_left_recursion: true,
    marks_leaves: true,
    tree_change_in_yard: Some(
        "the tree has nodes only for rules, and none for literals, repetitions and groups",
    ),
    ..YARD
};

const PEST: NotationInfo = NotationInfo {
    id: Notation::Pest,
    ending: "pest",
    reader: Some(|root, grammar, _, _| pest::read(root, grammar)),
    editor_grammar: include_str!("pest.yard"),
    exact_grammar: None,
    end_rule: Some("EOI"),
    skipped_rules: &pest_builtins::SKIPPED,
    built_in_rules: pest_builtins::names,
    has_modifiers: true,
    folds_only_ascii: true,
    has_root_node: true,
    spans_include_skipped: true,
    tree_change_in_yard: Some(
        "the root of the tree may differ, `EOI` makes no node, and spans leave out blanks at their ends",
    ),
    ..YARD
};

const NEARLEY: NotationInfo = NotationInfo {
    id: Notation::Nearley,
    ending: "ne",
    reader: Some(nearley::read),
    editor_grammar: include_str!("nearley.yard"),
    exact_grammar: None,
    line_comments: &["#"],
    doc_comment: "#",
    has_block_comments: false,
    signs_in_names: "?+",
    parameter_prefix: "$",
    allows_undefined_rules: true,
    undefined_rule_advice: &[(&["_", "__"], "; `@builtin \"whitespace.ne\"` defines it")],
    shares_rules_between_files: true,
    has_ordered_choice: false,
    takes_first: false,
    takes_lexer: true,
    ..YARD
};

const ANTLR: NotationInfo = NotationInfo {
    id: Notation::Antlr,
    ending: "g4",
    reader: Some(|root, grammar, _, load| antlr::read(root, grammar, load)),
    editor_grammar: include_str!("antlr.yard"),
    exact_grammar: None,
    doc_comment: "//",
    nests_comments: false,
    links_have_endings: false,
    built_in_rules: || vec![antlr::END],
    shares_rules_between_files: true,
    has_ordered_choice: false,
    ranks_operators_by_place: true,
    ..YARD
};

const LARK: NotationInfo = NotationInfo {
    id: Notation::Lark,
    ending: "lark",
    reader: Some(|root, grammar, _, load| lark::read(root, grammar, load)),
    editor_grammar: include_str!("lark.yard"),
    exact_grammar: None,
    line_comments: &["//", "#"],
    doc_comment: "//",
    has_block_comments: false,
    links_have_endings: false,
    start_rule: Some("start"),
    has_ordered_choice: false,
    ..YARD
};

const ABNF: NotationInfo = NotationInfo {
    id: Notation::Abnf,
    ending: "abnf",
    reader: Some(|root, grammar, _, _| abnf::read(root, grammar)),
    editor_grammar: include_str!("abnf.yard"),
    exact_grammar: None,
    line_comments: &[";"],
    doc_comment: ";",
    has_block_comments: false,
    signs_in_names: "-",
    built_in_rules: abnf::core_names,
    allows_undefined_rules: true,
    has_ordered_choice: false,
    ..YARD
};

/// Adds the rules of a file to a grammar, given the grammar of its tokens and a way to other files.
type Reader = fn(&Source, &mut Grammar, Option<&Checked>, &mut Load<'_>) -> Fallible<()>;

/// All that sets one notation apart from the others.
#[derive(Debug)]
pub struct NotationInfo {
    pub id: Notation,
    /// Of its files, without the dot. Saved grammars name the notation by it, so it cannot change.
    pub ending: &'static str,
    /// `.yard` has none, as `modules` reads it.
    pub(crate) reader: Option<Reader>,
    /// For a tool that saves its grammars as JSON.
    pub(crate) text_of_json: Option<fn(&str) -> Fallible<String>>,
    /// A `.yard` grammar that accepts any text, and finds in it the words that an editor needs.
    pub editor_grammar: &'static str,
    /// One that accepts just what the notation does, for formatting and searching its files.
    pub exact_grammar: Option<&'static str>,

    // How it is written.
    pub line_comments: &'static [&'static str],
    /// What the comments that describe a rule begin with.
    pub doc_comment: &'static str,
    pub(crate) has_block_comments: bool,
    pub(crate) nests_comments: bool,
    /// What a name may have beside letters, digits and `_`.
    pub(crate) signs_in_names: &'static str,
    /// What stands before the use of a parameter.
    pub parameter_prefix: &'static str,
    /// Whether it names other files with their endings.
    pub links_have_endings: bool,

    // What names mean.
    /// The rule of this name is the start, wherever it stands.
    pub(crate) start_rule: Option<&'static str>,
    /// The built-in rule for the end of the input. With one, the start need not reach the end.
    pub end_rule: Option<&'static str>,
    /// The rules of these names are skipped between tokens.
    pub skipped_rules: &'static [&'static str],
    /// The rules that a grammar may name without defining them.
    pub built_in_rules: fn() -> Vec<&'static str>,
    /// Such a rule matches nothing, and gets only a warning.
    pub(crate) allows_undefined_rules: bool,
    /// For some names, what to add to that warning.
    pub(crate) undefined_rule_advice: &'static [(&'static [&'static str], &'static str)],
    /// Whether a file also sees the rules of the files that include it.
    pub shares_rules_between_files: bool,

    // How it matches.
    /// Whether it is a PEG. Otherwise it runs on the general engine.
    pub has_ordered_choice: bool,
    /// Whether an ambiguous text has its first reading. Otherwise it is an error.
    pub takes_first: bool,
    /// Whether the alternatives of a left-recursive rule bind the tighter, the earlier they stand.
    pub(crate) ranks_operators_by_place: bool,
    /// Whether a `.yard` grammar may supply its tokens.
    pub takes_lexer: bool,
    /// Whether a rule's [`Modifier`](crate::ir::Modifier) governs skipping and nodes inside it.
    pub(crate) has_modifiers: bool,
    /// Whether a caseless literal ignores case only in ASCII.
    pub(crate) folds_only_ascii: bool,
    /// Whether a left-recursive step that takes no text ends the recursion. Otherwise it is a fault.
    pub(crate) stops_at_empty_left_recursion: bool,

    // What its trees are like.
    /// Whether a node stands above that of the start rule.
    pub(crate) has_root_node: bool,
    /// Whether expressions say which texts are leaves, so that no rule is one by itself.
    pub(crate) marks_leaves: bool,
    /// Whether a node ends after the blanks that it has skipped.
    pub(crate) spans_include_skipped: bool,
    /// The warning of `convert`. A notation without one is not converted.
    pub(crate) tree_change_in_yard: Option<&'static str>,
}

impl Notation {
    /// The notation of a file whose name ends in `.yard`, `.bnf`, `.pest`, `.ne`, `.g4`, `.lark` or `.abnf`.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        let ending = path.as_ref().extension()?;
        ALL.iter().find(|it| ending.eq_ignore_ascii_case(it.ending)).map(|it| it.id)
    }

    #[doc(hidden)]
    pub fn info(self) -> &'static NotationInfo {
        &ALL[self as usize]
    }
}

impl NotationInfo {
    /// The notation to read a file in, when nobody has named one.
    pub fn assumed_for(path: impl AsRef<Path>) -> &'static Self {
        Notation::of_file(path).map_or_else(Default::default, Notation::info)
    }

    /// The notation of the JSON that another tool has saved.
    pub fn of_foreign_json() -> Option<&'static Self> {
        ALL.iter().find(|it| it.text_of_json.is_some())
    }

    /// Whether it is another tool's. Those have no modules or attributes.
    pub fn is_foreign(&self) -> bool {
        self.reader.is_some()
    }

    /// What follows `@word` in each comment that starts a line. Another tool passes over such a note.
    pub fn notes<'a>(&self, text: &'a str, word: &str) -> impl Iterator<Item = &'a str> {
        self.comments(text).filter_map(move |it| {
            Some(it.strip_prefix('@')?.strip_prefix(word)?.strip_prefix(' ')?.trim())
        })
    }

    /// The comments that start a line, without their sign.
    pub(crate) fn comments<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim_start);
        lines.filter_map(|line| self.line_comments.iter().find_map(|it| line.strip_prefix(it)))
    }

    pub fn converts_to_yard(&self) -> bool {
        self.tree_change_in_yard.is_some()
    }

    /// Whether a rule has a meaning by this name alone.
    pub fn knows_rule_by_name(&self, name: &str) -> bool {
        self.start_rule == Some(name) || self.skipped_rules.contains(&name)
    }
}

impl Default for &'static NotationInfo {
    fn default() -> Self {
        Notation::Yard.info()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_notation_finds_its_own_row() {
        for row in &ALL {
            assert_eq!(row.id.info().ending, row.ending);
            assert_eq!(Notation::of_file(format!("a.{}", row.ending)), Some(row.id));
        }
    }
}
