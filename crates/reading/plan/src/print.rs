//! A plan as text, for those who work on the optimizer.

use std::fmt::{self, Formatter};

use super::{Arm, ByteSet, Op, OpId, Plan};

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        for id in self.reachable(&[]) {
            let proc = self.proc(id);
            let size = self.facts(proc.body).size;
            writeln!(formatter, "{id:?} of {:?}, size {size}", proc.rule)?;
            self.print(formatter, proc.body, 1)?;
        }
        Ok(())
    }
}

impl Plan {
    fn print(&self, formatter: &mut Formatter<'_>, op: OpId, depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        let print_arm = |formatter: &mut Formatter<'_>, what: &str, arm: &Arm| {
            write!(formatter, "{indent}{what}")?;
            if arm.guard != ByteSet::ALL {
                write!(formatter, " at {:?}", arm.guard)?;
            }
            writeln!(formatter, "{}", if arm.backtracks { ", may backtrack" } else { "" })?;
            self.print(formatter, arm.op, depth + 1)
        };
        match &self[op] {
            Op::Seq(items) => items.iter().try_for_each(|&item| self.print(formatter, item, depth)),
            Op::Choice(arms) => arms.iter().enumerate().try_for_each(|(index, arm)| {
                print_arm(formatter, if index == 0 { "either" } else { "or" }, arm)
            }),
            Op::Loop(arm) => print_arm(formatter, "loop", arm),
            Op::Bytes(bytes) => writeln!(formatter, "{indent}\"{}\"", bytes.escape_ascii()),
            Op::Class(class) => {
                writeln!(formatter, "{indent}{:?}", self.class(*class).first_bytes())
            }
            Op::Scan(class) => {
                writeln!(formatter, "{indent}{:?}*", self.class(*class).first_bytes())
            }
            other => {
                writeln!(formatter, "{indent}{other:?}")?;
                let mut result = Ok(());
                other.for_each_child(|child| {
                    result = result.and_then(|()| self.print(formatter, child, depth + 1));
                });
                result
            }
        }
    }
}
