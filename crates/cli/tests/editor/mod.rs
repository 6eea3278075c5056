//! `langyard lsp`, over its standard input and output.

mod capabilities;
mod client;
mod pages;
mod protocol;
mod random;

#[test]
fn syntax_alone() {
    pages::play("syntax.md", &["--stdio"]);
}

#[test]
fn programs() {
    pages::play("programs.md", &[]);
}

#[test]
fn grammars() {
    pages::play("grammars.md", &[]);
}

#[test]
fn one_named_language() {
    pages::play("named.md", &["-g", "sums.yard", "--set", "rate=2"]);
}

#[test]
fn ignored_files() {
    pages::play("ignored.md", &[]);
}

#[test]
fn preludes_and_check_scripts() {
    pages::play("scripts.md", &[]);
}

#[test]
fn facts_and_values() {
    pages::play("facts.md", &[]);
}

#[test]
fn models() {
    pages::play("models.md", &[]);
}
