//! `langyard search`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use langyard::{Error, Grammar, Match, Pattern, Report};
use serde_json::Value;

use crate::args::{GrammarArgs, LineFormat};
use crate::batch::{self, Job};
use crate::console::{Console, Failure, Messages, Status};
use crate::grammars::Grammars;
use crate::input;
use crate::revise::{Outcome, announce, refusal, revise};

/// A text is cut here, so that matches inside one another do not print it again and again.
const MAX_SHOWN_BYTES: [usize; 2] = [200, 2_000];

#[derive(Args)]
pub struct SearchArgs {
    /// Code in which `$A` is any node, `$$$A` any run of them, and `$_` a node without a name
    #[arg(allow_hyphen_values = true)]
    pattern: String,
    /// Files, folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarArgs,
    /// Only matches of this kind of node, or of any that is given
    #[arg(long)]
    kind: Vec<String>,
    /// Only those in which a regular expression finds something in a hole
    #[arg(long = "where", value_name = "HOLE=REGEX")]
    conditions: Vec<String>,
    /// Only those inside a match of this pattern
    #[arg(long, value_name = "PATTERN")]
    inside: Vec<String>,
    /// Only those that are not
    #[arg(long, value_name = "PATTERN")]
    not_inside: Vec<String>,
    /// Only those inside a node of this kind
    #[arg(long, value_name = "KIND")]
    inside_kind: Vec<String>,
    /// Only those that contain a match of this pattern
    #[arg(long, value_name = "PATTERN")]
    has: Vec<String>,
    /// Only those that do not
    #[arg(long, value_name = "PATTERN")]
    not_has: Vec<String>,
    /// Only those that contain a node of this kind
    #[arg(long, value_name = "KIND")]
    has_kind: Vec<String>,
    /// What a hole starts with [default: the grammar's, or else $]
    #[arg(long)]
    sign: Option<String>,
    /// Show the difference that it makes to put this, with its holes filled, in the place of each match
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "format")]
    rewrite: Option<String>,
    /// Change the files
    #[arg(long, requires = "rewrite")]
    write: bool,
    /// How matches are written
    #[arg(long, value_enum, default_value_t)]
    format: LineFormat,
}

pub fn run(console: Console, out: &mut impl Write, args: &SearchArgs) -> Result<Status, Failure> {
    let mut grammars = Grammars::new(console, &args.grammar)?;
    grammars.reads_notations = true;
    let mut jobs = batch::jobs(console, &mut grammars, &args.paths)?;
    let mut patterns: Vec<(Grammar, Result<Pattern, Error>)> = Vec::new();
    let place = |all: &[(Grammar, _)], job: &Job| {
        all.iter().position(|it| std::ptr::eq(it.0.text(), job.grammar.text()))
    };
    for job in jobs.iter().flatten() {
        if place(&patterns, job).is_none() {
            patterns.push((job.grammar.clone(), args.pattern_for(&job.grammar)));
        }
    }
    // A folder holds files in other languages too, in which the pattern means nothing.
    let pattern_of = |job: &Job| patterns[place(&patterns, job).expect("each has one")].1.as_ref();
    let fits_any = patterns.iter().any(|it| it.1.is_ok());
    let mut unfit = jobs.iter().flatten().filter(|it| !it.is_in_folder || !fits_any);
    if let Some(error) = unfit.find_map(|it| pattern_of(it).err()) {
        let messages = if error.diagnostics().is_empty() {
            console.unable(error)
        } else {
            console.error(error, "", Status::Unable)
        };
        return Err(messages.into());
    }
    jobs.retain(|job| job.as_ref().map_or(true, |it| pattern_of(it).is_ok()));
    let outcome =
        if args.write { Outcome::saved(jobs.len()) } else { Outcome::Compared(Status::Success) };
    // Files that lack one of the tokens are not parsed.
    announce(&jobs, 1, 8);
    batch::run(console, out, &jobs, |out, job| match (pattern_of(job), &args.rewrite) {
        (Ok(pattern), Some(template)) => {
            revise(console, out, job, outcome, |text| pattern.rewrite(text, template))
        }
        (Ok(pattern), None) => list(console, out, job, pattern, args.format),
        (Err(_), _) => Ok(Messages::default()),
    })
}

impl SearchArgs {
    fn pattern_for(&self, grammar: &Grammar) -> Result<Pattern, Error> {
        let read = |code: &str| {
            self.sign
                .as_ref()
                .map_or_else(|| grammar.pattern(code), |it| grammar.pattern_with_sign(code, it))
        };
        let of_kind = |kind: &str| grammar.pattern_with_sign("$_", "$")?.kind(kind);
        let mut pattern =
            self.kind.iter().try_fold(read(&self.pattern)?, |pattern, it| pattern.kind(it))?;
        for condition in &self.conditions {
            let parts = condition.split_once('=').ok_or_else(|| {
                Error::new("`--where` takes a hole and an expression, as in `NAME=^test_`")
            })?;
            pattern = pattern.hole_matches(parts.0, parts.1)?;
        }
        type Narrow = fn(Pattern, &Pattern) -> Pattern;
        let relations: [(_, bool, Narrow); 6] = [
            (&self.inside, false, Pattern::inside),
            (&self.not_inside, false, Pattern::not_inside),
            (&self.inside_kind, true, Pattern::inside),
            (&self.has, false, Pattern::has),
            (&self.not_has, false, Pattern::not_has),
            (&self.has_kind, true, Pattern::has),
        ];
        for (texts, are_kinds, narrow) in relations {
            for text in texts {
                pattern = narrow(pattern, &if are_kinds { of_kind(text) } else { read(text) }?);
            }
        }
        self.rewrite.iter().try_for_each(|it| pattern.rewrite("", it).map(drop))?;
        Ok(pattern)
    }
}

fn list(
    console: Console,
    out: &mut dyn Write,
    job: &Job,
    pattern: &Pattern,
    format: LineFormat,
) -> io::Result<Messages> {
    let (name, text) = match input::read(console, &job.path, Status::Rejected) {
        Ok(text) => (input::name(&job.path), text),
        Err(messages) => return Ok(messages),
    };
    let found = match pattern.find(&text) {
        Ok(found) => found,
        Err(error) => return Ok(refusal(console, &name, &text, &error)),
    };
    let (report, file, mut out) =
        (Report::new(&name, &text), Value::from(&*name), BufWriter::new(out));
    let shown = |span: langyard::Span, most: usize| {
        &text[span.start..text.floor_char_boundary(span.end.min(span.start + most))]
    };
    for Match { span, kind, holes, .. } in found {
        let position = report.position(span.start);
        if let LineFormat::Text = format {
            let line =
                shown(span, MAX_SHOWN_BYTES[0]).split(['\r', '\n']).next().unwrap_or_default();
            writeln!(
                out,
                "{name}:{position}: {line}{}",
                if line.len() < span.end - span.start { " …" } else { "" }
            )?;
            continue;
        }
        let place = |out: &mut BufWriter<_>, span: langyard::Span| {
            write!(out, r#""start":{},"end":{},"text":"#, span.start, span.end)?;
            serde_json::to_writer(out, shown(span, MAX_SHOWN_BYTES[1])).map_err(io::Error::from)
        };
        write!(
            out,
            r#"{{"file":{file},"line":{},"column":{},"kind":"{kind}","#,
            position.line, position.column
        )?;
        place(&mut out, span)?;
        write!(out, r#","holes":{{"#)?;
        for (index, (name, span)) in holes.into_iter().enumerate() {
            write!(out, r#"{}"{name}":{{"#, if index > 0 { "," } else { "" })?;
            place(&mut out, span)?;
            write!(out, "}}")?;
        }
        writeln!(out, "}}}}")?;
    }
    out.flush().map(|()| Messages::default())
}
