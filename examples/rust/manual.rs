//! Runs the examples of the manual that need `derive`.

#[cfg(doctest)]
#[doc = include_str!("../../docs/shipping.md")]
mod shipping {}
