//! Runs the examples of the manual that need `derive`.

#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/shipping.md")]
mod shipping {}
