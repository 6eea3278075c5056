//! Grammars written as Rust types, after YARD.
//!
//! This crate is internal to `langyard`, which exports what is meant for users.

#![warn(missing_docs)]

mod macros;
mod name;
mod operators;
mod text;
#[doc(hidden)]
pub mod tree;

pub use name::{Name, Named};
pub use operators::{
    Any, At, End, Field, Finao, List, NotAt, Opt, Or, Plus, Repeat, Seq, Star, Store, Token, Until,
};
pub use text::{Alphanumeric, Blank, Blanks, Char, Digit, HexDigit, Letter, Text, Word};
#[doc(hidden)]
pub use text::{Literal, Set, pack_literal, pack_set};

/// Why a rule has not matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Miss {
    /// The state is as it was, and something else may be tried.
    Failed,
    /// The parse is over: a [`Finao`] has failed, or the state has reached a limit.
    Stopped,
}

/// The result of a rule.
pub type Outcome = Result<(), Miss>;

/// A part of a grammar, for the state `S`. To write an action, implement this for your own state.
pub trait Rule<S: State> {
    /// Takes what the rule matches. If it [fails](Miss::Failed), it must restore the state.
    ///
    /// # Errors
    ///
    /// If it does not match.
    fn matches(state: &mut S) -> Outcome;

    /// Fails as [`Self::matches`] would, where a glance can tell that. It spares a named rule its call.
    #[doc(hidden)]
    #[inline(always)]
    fn peek(_state: &mut S) -> Outcome {
        Ok(())
    }

    /// Matches as often as it can, for [`Star`]. A rule may know a faster way.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn repeat(state: &mut S) -> Outcome {
        loop {
            let offset = state.offset();
            match Self::matches(state) {
                Ok(()) if state.offset() > offset => {}
                Ok(()) | Err(Miss::Failed) => return Ok(()),
                stopped => return stopped,
            }
        }
    }
}

/// The input, and whatever is built from it.
pub trait State {
    /// All that backtracking restores: the place in the input, and how much has been built.
    type Position: Copy;

    /// Where the state is now.
    fn position(&self) -> Self::Position;

    /// Goes back, and forgets what has been built since.
    fn restore(&mut self, position: Self::Position);

    /// How much of the input has been taken, in any unit.
    fn offset(&self) -> usize;

    /// Takes one element of the input, and returns whether there was any.
    fn advance(&mut self) -> bool;

    /// A [`Store`] or a [`Token`] begins. One of the next two methods follows.
    fn start_node(&mut self, _name: &'static Name) {}

    /// It has matched, from `start` up to here.
    fn complete_node(&mut self, _name: &'static Name, _start: Self::Position, _is_token: bool) {}

    /// It has not matched. If it has only failed, the state is back where it began.
    fn abandon_node(&mut self, _name: &'static Name, _is_token: bool) {}

    /// A [`Field`] has matched, from `start` up to here.
    fn label_nodes(&mut self, _name: &'static Name, _start: Self::Position) {}

    /// Something was wanted here, and is not there.
    fn expected(&mut self, _what: Expected) {}

    /// A [`NotAt`] begins, inside which nothing is really expected.
    fn enter_negation(&mut self) {}

    /// It has ended. If its rule has matched, what stands here is not wanted.
    fn leave_negation(&mut self, _has_matched: bool) {}

    /// A rule of `rules!` begins, unless it plainly fails. This is the place for limits.
    ///
    /// # Errors
    ///
    /// [`Miss::Stopped`], to end the parse.
    fn enter(&mut self) -> Outcome {
        Ok(())
    }

    /// That rule has ended.
    fn leave(&mut self) {}
}

/// What [`State::expected`] is told. It is shown as messages word it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expected(text::Wanted);

/// The part of a named rule that need not be inlined.
#[doc(hidden)]
pub trait Body<S> {
    fn call(state: &mut S) -> Outcome;
}
