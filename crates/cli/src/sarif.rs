//! Diagnostics as a log in SARIF 2.1.0, which code scanning services and editors read.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use langyard::{Diagnostic, Report, Source, Span};
use langyard_project::disk;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::console::Status;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The results, and the notifications, which have no place.
#[derive(Debug, Default)]
pub struct Log(Mutex<Vec<Value>>);

pub fn result(report: &Report<'_>, diagnostic: &Diagnostic) -> Value {
    let location = |source: Option<&Arc<Source>>, span: Span| {
        let (name, [start, end]) = report.region(source, span);
        let region = json!({
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        });
        json!({ "artifactLocation": { "uri": uri(name) }, "region": region })
    };
    let own = diagnostic.source.as_ref();
    let related = diagnostic.labels.iter().enumerate().map(|(id, label)| {
        let place = location(label.source.as_ref().or(own), label.span);
        json!({ "id": id, "message": message(&label.message), "physicalLocation": place })
    });
    let fix = |source, span: Span, text: &String| {
        let place = location(source, span);
        let replacement =
            json!({ "deletedRegion": place["region"], "insertedContent": { "text": text } });
        json!({ "artifactChanges": [{ "artifactLocation": place["artifactLocation"], "replacements": [replacement] }] })
    };
    let of_labels = diagnostic
        .labels
        .iter()
        .filter_map(|it| Some(fix(it.source.as_ref().or(own), it.span, it.suggestion.as_ref()?)));
    let fixes =
        diagnostic.suggestion.iter().map(|it| fix(own, diagnostic.span, it)).chain(of_labels);
    let help = diagnostic.help.as_ref().map(|it| format!("\n{it}")).unwrap_or_default();
    json!({
        "ruleId": diagnostic.code.as_deref().unwrap_or(langyard_messages::OTHER),
        "level": diagnostic.severity.to_string(),
        "message": message(&[diagnostic.message.as_str(), &help].concat()),
        "locations": [{ "physicalLocation": location(own, diagnostic.span) }],
        "fixes": fixes.collect::<Value>(),
        "relatedLocations": related.collect::<Value>(),
    })
}

pub fn notification(level: &str, text: &str) -> Value {
    json!({ "level": level, "message": message(text) })
}

/// In SARIF, braces begin a placeholder, and `[…](…)` is a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let has_link = text.contains("](");
    json!({ "text": if has_link { text.replace('[', "\\[").replace(']', "\\]") } else { text } })
}

/// It is relative to the working directory, if the file lies below that.
fn uri(name: &str) -> String {
    let path = disk::shown(Path::new(name));
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let escaped =
        utf8_percent_encode(text.trim_start_matches("./").trim_start_matches('/'), ESCAPED);
    format!("{}{escaped}", if path.is_absolute() { "file:///" } else { "" })
}

impl Log {
    pub fn add(&self, entries: &[Value]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(entries);
    }

    /// Writes it as one line, and empties it.
    pub fn write(&self, out: &mut impl Write, status: Status) -> io::Result<()> {
        let all = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let (results, notifications): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.get("ruleId").is_some());
        let rules = BTreeSet::from_iter(results.iter().filter_map(|it| it["ruleId"].as_str()));
        let rules = Value::from_iter(rules.into_iter().map(|id| json!({ "id": id })));
        let driver =
            json!({ "name": "langyard", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
        let invocation = json!({
            "executionSuccessful": status != Status::Unable,
            "toolExecutionNotifications": notifications,
        });
        let run = json!({
            "tool": { "driver": driver },
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": results,
        });
        writeln!(out, "{}", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
    }
}
