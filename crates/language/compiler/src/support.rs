//! The support library, as the build script has compiled it from `support/`.

use crate::code::{Op, Word};

pub struct Function {
    pub name: &'static str,
    /// `export`, `entry`, `import`, `inline`, `native` or nothing.
    pub role: &'static str,
    /// For an import or a native, its owner, a dot and its name.
    pub source: &'static str,
    pub parameters: &'static [Passed],
    pub result: Passed,
    pub fails: bool,
    /// Whether it may reach a safe point, and so takes the context first.
    pub collects: bool,
    /// The parameters come first.
    pub locals: &'static [Word],
    pub ops: &'static [Op],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passed {
    Void,
    Bool,
    I32,
    I64,
    F64,
    Value,
    Object,
}

impl Passed {
    pub fn words(self) -> &'static [Word] {
        match self {
            Self::Void => &[],
            Self::Bool | Self::I32 | Self::Object => &[Word::I32],
            Self::I64 => &[Word::I64],
            Self::F64 => &[Word::F64],
            Self::Value => &[Word::I32, Word::I64],
        }
    }
}

/// The entry of a built-in.
pub fn native(owner: &str, name: &str) -> Option<u32> {
    let is_it =
        |it: &Function| it.role == "native" && it.source.split_once('.') == Some((owner, name));
    FUNCTIONS.iter().position(is_it).map(|index| index as u32)
}

pub use tables::*;

#[allow(dead_code, reason = "it names all that the library declares")]
mod tables {
    use super::{Function, Passed};
    use crate::code::Callee::Support;
    use crate::code::Op::*;
    use crate::code::Plain::*;
    use crate::code::{Width, Word};

    include!(concat!(env!("OUT_DIR"), "/support.rs"));
}
