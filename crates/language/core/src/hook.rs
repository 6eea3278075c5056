//! What a program that is being debugged tells the host.

/// The first argument of each call of the host's debugger. The others are listed here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    /// (): a function begins, so any call that was as deep has ended.
    Enter,
    /// (file, function, line, column, a function that gives the file's variables, and then the
    /// name and the value of each local one by turns): a statement is about to run.
    Statement,
    /// (error): it is leaving a function.
    Unwind,
    /// (error): it is leaving the program.
    Uncaught,
}

impl Hook {
    pub const ALL: [Self; 4] = [Self::Enter, Self::Statement, Self::Unwind, Self::Uncaught];
}
