//! The convention `Decimals`, as far as it changes the nodes.

use crate::actions::read_float;
use crate::tree::StoredSlot;
use crate::{Ast, Kind, NodeId, Setting, Symbol, View};

impl Ast {
    /// Makes each `Float` a `Decimal`. A float has lost digits, so they come from the text if that spells it.
    pub(crate) fn apply_decimals(&mut self) {
        if !self.has(Setting::Decimals) {
            return;
        }
        let floats_only = self.settings().iter().filter(|&&it| self.kind(it) == Kind::FloatsOnly);
        for node in floats_only.copied().collect::<Vec<NodeId>>() {
            self.arena.nodes[node.index()].kind = Kind::Decimals;
        }
        for node in self.all([Kind::Float]).collect::<Vec<NodeId>>() {
            let View::Float { value } = self.view(node) else { continue };
            let written = self.source.text.get(self.span(node).range()).unwrap_or_default();
            let is_in_number = |it: char| it.is_ascii_digit() || "._eE+-".contains(it);
            let spells_it = |it: &&str| !it.is_empty() && read_float(it) == Ok(value);
            let text = written.split(|it| !is_in_number(it)).find(spells_it);
            let text = text.map_or_else(|| value.to_string(), str::to_owned);
            let symbol = Symbol(self.arena.texts.insert_full(text.as_str().into()).0 as u32);
            let stored = &mut self.arena.nodes[node.index()];
            stored.kind = Kind::Decimal;
            self.arena.slots[stored.first_slot as usize] = StoredSlot::Text(symbol);
        }
    }

    /// Whether a number with a fraction from outside the program is a `Decimal`.
    pub fn has_decimal_input(&self) -> bool {
        self.has(Setting::Decimals) || self.has(Setting::DecimalInput)
    }

    /// The name of the type and the text, if the node is the literal of an extension.
    pub fn extension_literal(&self, node: NodeId) -> Option<(&'static str, &str)> {
        let (View::Decimal { value }
        | View::Date { value }
        | View::DateTime { value }
        | View::Duration { value }
        | View::Regex { value }) = self.view(node)
        else {
            return None;
        };
        Some((self.kind(node).name(), self.text(value)))
    }
}

impl Kind {
    #[doc(hidden)]
    pub const EXTENSION_LITERALS: [Self; 5] =
        [Self::Decimal, Self::Date, Self::DateTime, Self::Duration, Self::Regex];
}
