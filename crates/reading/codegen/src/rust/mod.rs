//! A parser as plain Rust: types over the flat tree, a function for each procedure, and the plans
//! that the VM takes over with.

mod bytes;
mod procs;
mod types;

use langyard_grammar::{Checked, Compiled, Entry, Optimizations, Output};
use langyard_plan::pack;

use crate::Fallible;
use crate::writer::{Writer, emit};

/// The items of a module, among which is `Parser`.
pub fn rust(checked: &Checked, entry: Entry) -> Fallible<String> {
    let (compiled, names) = (crate::compile(checked, entry)?, &checked.node_names);
    let tokens = checked.compile(Entry { output: Output::Tokens, ..entry }, Optimizations::ALL)?;
    let mut out = Writer::default();
    out.lines(
        "#[allow(unused_imports)]
        pub use self::generated::*;

        #[rustfmt::skip]
        #[allow(dead_code, non_camel_case_types, non_snake_case, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction, rustdoc::all)]
        mod generated {",
    );
    types::write(&mut out, checked, entry);
    out.lines(
        "#[allow(unused, unreachable_code, while_true)]
        mod engine {
        use ::langyard::generated::v1::*;

        pub static ENGINE: Engine = Engine::new(Tables {",
    );
    let kinds = (0..)
        .zip(&names.kinds)
        .map(|(id, kind)| (&kind.name, kind.is_token, checked.is_skipped(id)));
    emit!(out, "kinds: &{:?},", kinds.collect::<Vec<_>>());
    emit!(out, "fields: &{:?},", names.fields);
    emit!(out, "gap: {:?},", names.gap);
    emit!(out, "has_bare_leaves: {},", names.has_bare_leaves);
    emit!(out, "has_empty_nodes: {},", compiled.careful.has_empty_nodes);
    for (name, Compiled { careful, fast, vocabulary }) in
        [("plans", &compiled), ("token_plans", &tokens)]
    {
        emit!(out, "{name}: {},", bytes::literal(&pack(careful, fast, vocabulary)));
    }
    emit!(out, "entry: {},", procs::name(&compiled, compiled.fast.entry));
    out.line("});");
    procs::write(&mut out, &compiled);
    out.lines("}\n}");
    Ok(out.text)
}
