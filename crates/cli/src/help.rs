//! What `--help` lists, and what is said of a wrong command line.

use std::fmt::Write as _;
use std::io::{self, Write};

use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue};

const JOBS: [(&str, &[&str]); 6] = [
    ("Make a language", &["new", "play", "test", "sample", "trace", "diagram", "convert"]),
    ("Read and check texts", &["check", "parse", "tokens", "ast", "model", "inspect", "maptype"]),
    ("Change texts, and make others from them", &["format", "search", "render"]),
    ("Run programs", &["run", "repl"]),
    ("Ship and share", &["generate", "build", "add", "remove", "install", "publish"]),
    ("Serve editors and shells", &["lsp", "dap", "completions"]),
];

/// For values that belong to another command or flag: the flag, the values, and where they go.
const TIPS: [(&str, &[&str], &str); 3] = [
    (
        "--engine",
        &["vm", "native"],
        "here `--engine` chooses how the program runs; `vm` and `native` run a grammar, in `parse` and `check`",
    ),
    (
        "--engine",
        &["interpreter", "wasm"],
        "here `--engine` chooses how the grammar runs; `interpreter` and `wasm` run a program, in `run`",
    ),
    ("--diagnostics", &["sarif"], "`check --format sarif` writes SARIF to standard output"),
];

/// Lists the commands by their jobs. clap itself has one heading for them all.
pub fn grouped(command: clap::Command) -> clap::Command {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut list = String::new();
    for (job, names) in JOBS {
        let shown = names.iter().filter_map(|it| command.find_subcommand(it));
        _ = writeln!(list, "{heading}{job}:{heading:#}");
        for it in shown.filter(|it| !it.is_hide_set()) {
            let about = it.get_about().cloned().unwrap_or_default();
            _ = writeln!(list, "  {literal}{:<11}{literal:#}  {about}", it.get_name());
        }
        list.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

pub fn print(mut error: clap::Error) {
    let [flag, value] = [ContextKind::InvalidArg, ContextKind::InvalidValue]
        .map(|kind| error.get(kind).map(ToString::to_string).unwrap_or_default());
    if let Some((.., tip)) =
        TIPS.iter().find(|it| flag.starts_with(it.0) && it.1.contains(&&*value))
    {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![StyledStr::from(*tip)]));
    }
    // The error may quote an argument that is an address with a password.
    let plain = error.to_string();
    let redacted = error.context().fold(plain.clone(), |text, (_, quoted)| match quoted {
        ContextValue::String(it) if it.contains("://") || it.contains(':') && it.contains('@') => {
            text.replace(it, &langyard::internals::redact_url(it))
        }
        _ => text,
    });
    _ = if redacted == plain { error.print() } else { io::stderr().write_all(redacted.as_bytes()) };
}
