//! The tests of the command that are no transcripts. They share one binary, since linking each takes long.

mod archives;
mod corpora;
mod dap;
mod editor;
mod network;
mod terminal;
mod vscode;
