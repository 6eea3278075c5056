//! The tests of the API. They share one binary, since linking each takes long.

mod api;
mod backends;
mod embedding;
mod foreign;
mod formatting;
mod languages;
mod own_types;
mod programs;
