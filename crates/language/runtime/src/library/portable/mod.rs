//! The built-ins that both engines run. The build script of `compiler` translates these very files
//! to WebAssembly, so each is written once.
//!
//! They keep to a part of Rust: functions and constants; `let`, `if`, `while`, `for` over a range;
//! the numbers `i32`, `i64` and `f64`; `format!` of strings and integers; and calls of one another
//! and of the [primitives](super::primitives). A built-in reads its arguments before it calls the
//! program or `tick`, since compiled code passes all arguments in one place.

pub mod arrays;
pub mod conversions;
pub mod math;
pub mod records;
pub mod rounding;
pub mod strings;
pub mod summaries;

/// The outcomes of a comparison. With a NaN it is none of them.
pub const LESS: i32 = 1;
pub const EQUAL: i32 = 2;
pub const GREATER: i32 = 4;
