//! `langyard inspect`: judges each program by the rules and the tests of an exercise.

mod exercise;
mod marks;
mod sentences;
mod tables;
mod tests;

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use crate::args::{InspectArgs, VerdictFormat};
use crate::console::{Console, Failure, Status};
use crate::grammars::Grammars;
use crate::{batch, input, program};
use exercise::Exercise;
use marks::Marks;

pub fn run(console: Console, out: &mut impl Write, args: &InspectArgs) -> Result<Status, Failure> {
    let Some(path) = &args.rules else {
        write!(out, "{}", langyard::inspect::reference())?;
        return Ok(Status::Success);
    };
    let exercise = Exercise::read(console, path)?;
    let mut jobs = batch::jobs(console, &mut Grammars::new(console, &args.grammar)?, &args.paths)?;
    jobs.retain(|job| {
        job.as_ref().map_or(true, |job| {
            !job.is_in_folder || job.grammar.has_actions() || program::is_ast_file(&job.path)
        })
    });
    if jobs.is_empty() {
        return Err(console.unable("there is no program to inspect").into());
    }
    let complain = |(rule, number)| {
        let fault = exercise.inspector.check(rule).err()?;
        Some(console.unable(format!("rule {number} of {}: {fault}", path.display())).print())
    };
    let of_rules = exercise.rules.iter().zip(1..).filter_map(complain).max();
    let (limits, class) = (args.limits.instead_of(tests::limits(), None), Mutex::new(Vec::new()));
    let of_programs = batch::run(console, out, &jobs, |out, job| {
        let name = input::name(&job.path);
        let (wording, ast) =
            (console.wording(&name), program::read(console, &job.grammar, &job.path));
        let marks = Marks::new(
            name.into_owned(),
            (&exercise, limits),
            (&job.grammar, ast.as_ref().ok()),
            &wording,
        );
        let is_faulty = marks.rules.iter().any(|it| it.verdict.error.is_some());
        let status = if is_faulty {
            Status::Unable
        } else if marks.has_passed() {
            Status::Success
        } else {
            Status::Rejected
        };
        match args.format {
            VerdictFormat::Text => marks.write_text(out, &exercise, &wording)?,
            VerdictFormat::Json => writeln!(out, "{}", marks.json(&exercise))?,
            VerdictFormat::Table | VerdictFormat::Csv => {
                class.lock().unwrap_or_else(PoisonError::into_inner).push(marks)
            }
        }
        Ok(ast.map_or_else(
            |messages| messages,
            |ast| program::messages(console, &ast, ast.errors()).with_status(status),
        ))
    })?;
    let mut class = class.into_inner().unwrap_or_else(PoisonError::into_inner);
    class.sort_by(|one, other| one.file.cmp(&other.file));
    match args.format {
        VerdictFormat::Table => tables::write_table(out, &exercise, &class)?,
        VerdictFormat::Csv => tables::write_csv(out, &exercise, &class)?,
        VerdictFormat::Text | VerdictFormat::Json => {}
    }
    Ok(of_rules.unwrap_or(of_programs))
}
