//! The comments such as `//@files *.sql`, by which another tool's grammar says what only langyard needs.

use langyard_syntax::{Diagnostic, Span, closest};

use crate::ir::Grammar;
use crate::{Fallible, yard};

const WORDS: [&str; 5] = ["files", "check", "prelude", "tokens", "version"];
/// Loading refuses fewer scripts than this.
const MAX_SCRIPTS: usize = 100;

pub fn read(grammar: &mut Grammar) -> Fallible<()> {
    let (notation, root) = (grammar.notation, grammar.modules.root().clone());
    let start = |part: &str| part.as_ptr().addr() - root.text.as_ptr().addr();
    let patterns = notation.notes(&root.text, "files").flat_map(str::split_whitespace);
    grammar.files = patterns.map(|it| it.trim_matches('"').to_owned()).collect();
    for comment in notation.comments(&root.text) {
        let Some(note) = comment.trim().strip_prefix('@') else { continue };
        let (word, rest) = note.split_once(' ').unwrap_or((note, ""));
        let span = Span::new(start(word), start(word) + word.len());
        let warning = || Diagnostic::warning(span, "this comment is no note, and has no effect");
        let is_script = matches!(word, "check" | "prelude");
        if !comment.starts_with('@') {
            let is_meant = is_script && rest.contains('"') || word == "files" && rest.contains('*');
            let help = "take out the blank before the `@`";
            grammar.caveats.extend(is_meant.then(|| warning().with_help(help)));
        } else if is_script && !rest.contains('"') {
            grammar.caveats.push(warning());
        } else if is_script && grammar.scripts.len() < MAX_SCRIPTS {
            // It is a line of `.yard`, at the same place.
            let line = format!("{}{}\n;", " ".repeat(span.start), note.trim_end_matches(';'));
            let clamp = |mut error: Box<Diagnostic>| {
                error.span = Span::new(span.start, span.start + note.len());
                error.labels.clear();
                error
            };
            grammar.scripts.extend(yard::read(&line, 0).map_err(clamp)?.grammar.scripts);
        } else if !WORDS.contains(&word) {
            grammar.caveats.extend(closest(word, WORDS).map(|it| warning().did_you_mean(Some(it))));
        }
    }
    Ok(())
}
