//! Links the names in syntax trees, as a grammar's attributes say.
//!
//! A [`Unit`] lists what one file declares and refers to, and depends on no other file. An [`Index`]
//! holds the units with their packages, and replaces one in time with its size. A [`Resolver`] follows
//! references only when it is asked, so a keystroke costs one file, and not all.
//!
//! This crate is internal to `langyard` and may change in any release. It knows nothing of notations,
//! and does no IO.

mod completion;
mod faults;
mod index;
mod lookup;
pub mod naming;
mod reading;
mod resolver;
mod unit;

pub use index::{FileId, Index, Located, Target};
pub use resolver::{Hit, Links, Resolver};
pub use unit::{Declaration, Reference, Role, Scope, Segment, Unit};

/// For scopes inside one another, parts of a name, ancestors of one declaration, and names that lead
/// through other names. Each multiplies the cost of a look-up.
pub const MAX_LEVELS: usize = 200;
