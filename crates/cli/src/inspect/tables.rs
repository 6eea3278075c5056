//! One table for a class.

use std::io::{self, Write};

use super::exercise::Exercise;
use super::marks::Marks;
use super::tests::{Test, quoted};

fn titles(exercise: &Exercise) -> Vec<String> {
    exercise
        .rules
        .iter()
        .map(ToString::to_string)
        .chain(exercise.tests.iter().map(Test::title))
        .collect()
}

/// For each column. A program that cannot be read passes none.
fn passes(marks: &Marks, count: usize) -> impl Iterator<Item = bool> {
    marks.failures().map(|it| it.is_none()).chain(std::iter::repeat(false)).take(count)
}

pub fn write_table(out: &mut impl Write, exercise: &Exercise, class: &[Marks]) -> io::Result<()> {
    let (titles, files) =
        (titles(exercise), Vec::from_iter(class.iter().map(|it| quoted(&it.file))));
    let width = files.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    let cell = 1 + titles.len().to_string().len();
    writeln!(
        out,
        "{:width$}{}",
        "",
        String::from_iter((1..=titles.len()).map(|it| format!(" {it:>cell$}")))
    )?;
    for (file, marks) in files.iter().zip(class) {
        let cells =
            passes(marks, titles.len()).map(|it| format!(" {:>cell$}", if it { "." } else { "F" }));
        let fault = marks.fault.as_ref().map(|it| format!("  {it}")).unwrap_or_default();
        writeln!(
            out,
            "{file:width$}{}  {}/{}{fault}",
            String::from_iter(cells),
            marks.passed(),
            titles.len()
        )?;
    }
    writeln!(out)?;
    for (index, title) in titles.iter().enumerate() {
        let passed = class.iter().filter(|it| it.failures().nth(index) == Some(None)).count();
        writeln!(out, "{:>cell$}  {passed}/{}  {title}", index + 1, class.len())?;
    }
    Ok(())
}

pub fn write_csv(out: &mut impl Write, exercise: &Exercise, class: &[Marks]) -> io::Result<()> {
    let (titles, mut table) = (titles(exercise), csv::Writer::from_writer(out));
    let heads = ["file", "passed", "of"].into_iter().chain(titles.iter().map(String::as_str));
    table.write_record(heads.chain(["feedback"]).map(as_text))?;
    for marks in class {
        let feedback =
            Vec::from_iter(marks.fault.as_deref().into_iter().chain(marks.failures().flatten()));
        let first = [as_text(&marks.file), marks.passed().to_string(), titles.len().to_string()];
        let cells = passes(marks, titles.len()).map(|it| u8::from(it).to_string());
        table
            .write_record(first.into_iter().chain(cells).chain([as_text(&feedback.join("\n"))]))?;
    }
    table.flush()
}

/// A spreadsheet takes a cell that starts with one of these signs for a formula. In many locales,
/// it also ends a cell at a `;` or a tab, unless the whole is in quotes.
fn as_text(cell: &str) -> String {
    let guarded = |part: &str| match part
        .trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
    {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    cell.split_inclusive([';', '\t', '\n']).map(guarded).collect()
}
