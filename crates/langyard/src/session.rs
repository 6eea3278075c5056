//! Running a program piece by piece.

use std::fmt;

use crate::{Ast, Error};

/// Runs one input after another, as at a prompt, from [`Host::session`](crate::Host::session). What
/// an input declares at its top stays, also if it then fails.
///
/// ```
/// let wist = langyard::Grammar::bundled("wist").unwrap();
/// let mut session = langyard::Host::new().session();
/// assert_eq!(session.run_to_text(&wist.ast("first", "let side = 3")?)?, None);
/// assert_eq!(session.run_to_text(&wist.ast("second", "side * side")?)?.unwrap(), "9");
/// # Ok::<(), langyard::Error>(())
/// ```
pub struct Session(pub(crate) langyard_runtime::Session);

impl Session {
    /// Runs an input, and returns the text of its value, unless that is void. A string is quoted.
    ///
    /// # Errors
    ///
    /// If the input cannot be compiled, fails or passes a limit.
    pub fn run_to_text(&mut self, input: &Ast) -> Result<Option<String>, Error> {
        let mut ast = input.inner.clone();
        match self.0.prepare(&mut ast) {
            obstacles if obstacles.is_empty() => self.0.run(&ast).map_err(Error::of_run),
            obstacles => Err(Error::in_source(ast.source(), obstacles)),
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}
