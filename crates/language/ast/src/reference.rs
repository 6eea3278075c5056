//! The manual's tables of nodes.

use std::fmt::Write;

use indexmap::IndexMap;

use crate::{Holds, Kind, Sort, Spec};

/// A Markdown table for each group of kinds.
pub fn reference() -> String {
    let mut groups: IndexMap<&str, String> = IndexMap::new();
    for spec in Kind::all().map(Spec::of) {
        let special = spec.slots.iter().filter_map(|slot| match slot.holds {
            Holds::One(sort) | Holds::Maybe(sort) | Holds::Many(sort) => {
                (sort != Sort::Code).then(|| format!("`{}`: {sort}", slot.name))
            }
            Holds::Text => Some(format!("`{}`: a text", slot.name)),
            Holds::Int | Holds::Float => Some(format!("`{}`: a number", slot.name)),
        });
        let special = special.collect::<Vec<_>>().join("; ");
        let rows = groups.entry(spec.group).or_default();
        _ = writeln!(rows, "| `{spec}` |{} | {special} |", spec.doc);
    }
    let table = |(group, rows): (&&str, &String)| {
        format!(
            "### {group}\n\n| Node | Meaning | Slots that are not code |\n|---|---|---|\n{rows}"
        )
    };
    groups.iter().map(table).collect::<Vec<_>>().join("\n")
}
