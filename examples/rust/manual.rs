//! Runs the examples of the manual that need `derive`, or a file.

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/shipping.md")]
mod shipping {}

/// It reads `rules.yard`, which a transcript holds to that of the README.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
