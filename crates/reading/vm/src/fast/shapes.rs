//! Which combinations of parts have code, and how that is put together.

use super::actions::{
    Bytes, Call, EndToken, Field, JumpIfKeyword, Layout, Leaf, Restore, Wrap, code_alone,
};
use super::instr::Action;
use super::parts::{Advance, Branch, Code, JumpIf, Next, Part, Return, Save, Scan, Skip, Switch};

/// How a step ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tail {
    #[default]
    Next,
    Branch,
    Switch,
    Return,
}

/// Which parts a step has, beside its action.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    pub saves: bool,
    pub tests: bool,
    pub advances: bool,
    pub scans: bool,
    pub skips: bool,
    pub tail: Tail,
}

/// The function that runs a step of this shape, if there is one. An action is combined only with the
/// parts that often stand beside it, since each combination takes room and time to compile.
pub fn code_of(action: Option<&Action>, shape: Shape) -> Option<Code> {
    macro_rules! with_any_tail {
        ($front:ident: $($part:ident)*) => {
            match shape.tail {
                Tail::Next => $front::<chain!($($part)* Next)>(shape),
                Tail::Branch => $front::<chain!($($part)* Branch)>(shape),
                Tail::Switch => $front::<chain!($($part)* Switch)>(shape),
                Tail::Return => $front::<chain!($($part)* Return)>(shape),
            }
        };
    }
    macro_rules! chain {
        ($last:ident) => { $last };
        ($first:ident $($rest:ident)+) => { $first<chain!($($rest)+)> };
    }
    match (action, shape.skips) {
        (None, false) => with_any_tail!(save_test_advance_scan:),
        (None, true) => with_any_tail!(save_test_advance_scan: Skip),
        (Some(Action::Leaf { .. }), true) => with_any_tail!(test_advance_scan: Leaf Skip),
        (Some(Action::Bytes { .. }), true) => with_any_tail!(save_test: Bytes Skip),
        (Some(_), true) => None,
        (Some(Action::Leaf { .. }), _) => with_any_tail!(test_advance_scan: Leaf),
        (Some(Action::Bytes { .. }), _) => with_any_tail!(save_test: Bytes),
        (Some(Action::Wrap { .. }), _) => with_any_tail!(alone: Wrap),
        (Some(Action::Field { .. }), _) => with_any_tail!(alone: Field),
        (Some(Action::Restore { .. }), _) => with_any_tail!(alone: Restore),
        (Some(Action::Layout { .. }), _) => with_any_tail!(alone: Layout),
        (Some(_), _) if shape.tail != Tail::Next => None,
        (Some(Action::Call { .. }), _) => save_test::<Call<Next>>(shape),
        (Some(Action::EndToken), _) => test_advance_scan::<EndToken<Next>>(shape),
        (Some(Action::JumpIfKeyword { .. }), _) => {
            save_test_advance_scan::<JumpIfKeyword<Next>>(shape)
        }
        (Some(action), _) => (shape == Shape::default()).then(|| code_alone(action)),
    }
}

/// Defines a function that puts a part in front if the step has it, and leaves the rest to another.
/// It is named for the parts that it allows in front.
macro_rules! optional {
    ($name:ident: $part:ident if $flag:ident, $rest:ident) => {
        fn $name<Then: Part>(shape: Shape) -> Option<Code> {
            let rest = Shape { $flag: false, ..shape };
            if shape.$flag { $rest::<$part<Then>>(rest) } else { $rest::<Then>(rest) }
        }
    };
}

optional!(save_test_advance_scan: Scan if scans, save_test_advance);
optional!(save_test_advance: Advance if advances, save_test);
optional!(save_test: JumpIf if tests, save);
optional!(save: Save if saves, alone);

optional!(test_advance_scan: Scan if scans, test_advance);
optional!(test_advance: Advance if advances, test);
optional!(test: JumpIf if tests, alone);

fn alone<Whole: Part>(Shape { saves, tests, advances, scans, .. }: Shape) -> Option<Code> {
    (!(saves || tests || advances || scans)).then_some(Whole::run)
}
