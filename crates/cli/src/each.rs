//! `langyard run --each`: one run for each line of a JSON Lines file.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use langyard::{Ast, Checker, Condition, Error, Host, Instance, Schema, internals};
use langyard_messages::Wording;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::console::{Console, Failure, Messages, Status};
use crate::input;

const MAX_LINE_BYTES: usize = 64 << 20;
/// So many lines are read ahead in search of the first object.
const MAX_AHEAD: usize = 100;
const MAX_CONDITIONS: usize = 10_000;

/// Those of the run under way, and how many more it has tested.
pub type Conditions = Arc<Mutex<(Vec<Condition>, usize)>>;

pub struct Lines {
    name: String,
    reader: BufReader<Box<dyn Read>>,
    ahead: VecDeque<Vec<u8>>,
}

impl Lines {
    pub fn open(console: Console, path: &Path, program: &Path) -> Result<Self, Messages> {
        let name = input::name(path).into_owned();
        let bytes: Box<dyn Read> = match (path == Path::new("-"), path == program) {
            (true, true) => {
                return Err(console.unable("the program and the facts cannot both come from `-`"));
            }
            (true, false) => Box::new(io::stdin()),
            _ => Box::new(
                File::open(path)
                    .map_err(|why| console.unable(format!("cannot read {name}: {why}")))?,
            ),
        };
        // UTF-8 passes as it is, so that a bad byte spoils only its line.
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self {
            name,
            reader: BufReader::with_capacity(1 << 16, Box::new(text)),
            ahead: VecDeque::new(),
        })
    }

    /// The keys of the first line that is an object.
    pub fn first_keys(&mut self) -> BTreeSet<String> {
        let mut line = Vec::new();
        while self.ahead.len() < MAX_AHEAD
            && line.len() < 1 << 20
            && self.read(&mut line).unwrap_or(false)
        {
            self.ahead.push_back(line.clone());
            if let Ok(object) =
                serde_json::from_slice::<std::collections::BTreeMap<_, IgnoredAny>>(&line)
            {
                return object.into_keys().collect();
            }
        }
        BTreeSet::new()
    }

    /// Says whether there is another. Of one that is too long, the rest is passed over.
    fn read(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        (&mut self.reader).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', line)?;
        if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
        }
        Ok(!line.is_empty())
    }

    fn next(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        self.ahead.pop_front().map(|it| *line = it).map_or_else(|| self.read(line), |()| Ok(true))
    }
}

/// With no schema, they are the names that mean nothing else, and those that the first facts have.
pub fn parameters(checker: &Checker, ast: &Ast, keys: &BTreeSet<String>) -> Vec<String> {
    let outer = internals::outer_names(checker, ast).into_iter().filter(|it| keys.contains(it));
    internals::free_names(checker, ast).into_iter().chain(outer).collect()
}

/// Standard output is for the results, so the program prints to standard error.
pub fn prepare(host: Host, conditions: Option<&Conditions>) -> Host {
    let host = host.output(|line| io::stderr().write_all(line.as_bytes()));
    let host = host.input(|_| Err(io::Error::other("there is no input under `--each`")));
    let Some(conditions) = conditions.cloned() else { return host };
    host.explain(move |condition| {
        let (kept, more) = &mut *conditions.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < MAX_CONDITIONS { kept.push(condition) } else { *more += 1 }
    })
}

pub fn run(
    console: Console,
    mut lines: Lines,
    (instance, schema): (&mut Instance, &Schema),
    conditions: Option<&Conditions>,
    wording: &Wording,
) -> Result<Status, Failure> {
    let (mut out, mut line) = (BufWriter::with_capacity(1 << 16, io::stdout()), Vec::new());
    let mut status = Status::Success;
    for number in 1_u64.. {
        // Whoever feeds a pipe line by line waits for each answer.
        if lines.reader.buffer().is_empty() {
            out.flush()?;
        }
        let has_line = lines.next(&mut line);
        if !has_line.map_err(|why| console.unable(format!("cannot read {}: {why}", lines.name)))? {
            break;
        }
        let outcome = match std::str::from_utf8(&line).map(str::trim_ascii_end) {
            _ if line.len() > MAX_LINE_BYTES => {
                Err("it is too long: the limit is 64 MiB".to_owned())
            }
            Ok("") => continue,
            Ok("[" | "{") => Err("each line must be a whole object, as in JSON Lines".to_owned()),
            Ok(facts) => {
                instance.run_to_json(schema.facts(facts)).map_err(|error| reason(&error, wording))
            }
            Err(_) => Err("it is not valid UTF-8".to_owned()),
        };
        match outcome {
            Ok(value) => {
                [b"{\"value\":", value.as_bytes()].iter().try_for_each(|it| out.write_all(it))?
            }
            Err(why) => {
                status = Status::Rejected;
                write!(out, "{{\"error\":{}", Value::from(format!("line {number}: {why}")))?;
            }
        }
        conditions.map_or(Ok(()), |it| write_conditions(&mut out, it))?;
        out.write_all(b"}\n")?;
    }
    out.flush()?;
    Ok(status)
}

/// The message, after its place in the program if it has one.
fn reason(error: &Error, wording: &Wording) -> String {
    let worded = |it: &str| if wording.is_plain() { it.to_owned() } else { wording.message(it).1 };
    let place = error.diagnostics().first().and_then(|it| {
        let source = it.source.as_ref()?;
        let start = internals::LineIndex::new(&source.text).position(&source.text, it.span.start);
        Some(format!("{}:{}:{}: {}", source.name, start.line, start.column, worded(&it.message)))
    });
    // JSON's own errors count lines within the one line.
    place.unwrap_or_else(|| worded(&error.to_string()).replace(" at line 1 column ", " at column "))
}

fn write_conditions(out: &mut impl Write, conditions: &Conditions) -> io::Result<()> {
    let (kept, more) =
        std::mem::take(&mut *conditions.lock().unwrap_or_else(PoisonError::into_inner));
    let as_json = |Condition { file, line, column, text, holds, operands, .. }| {
        let operands: serde_json::Map<_, _> =
            Vec::into_iter(operands).map(|(text, value)| (text, Value::String(value))).collect();
        json!({ "file": file, "line": line, "column": column, "text": text, "holds": holds, "operands": operands })
    };
    write!(out, ",\"conditions\":{}", kept.into_iter().map(as_json).collect::<Value>())?;
    if more > 0 { write!(out, ",\"omittedConditions\":{more}") } else { Ok(()) }
}
