//! Adds settings to a finished AST, without copying it.

use langyard_syntax::Span;

use crate::{Argument, Ast, Builder, Kind};

impl Ast {
    /// Appends a setting whose slots hold these texts.
    pub(crate) fn add_setting(&mut self, kind: Kind, texts: &[&str]) {
        let (body, mut settings) = (self.body().to_vec(), self.settings().to_vec());
        let span = self.span(self.root());
        // The settings are the last slot of the last node, so the nodes stay in post-order.
        let mut arena = std::mem::take(&mut self.arena);
        arena.nodes.pop();
        let mut builder = Builder { arena, source: self.source.clone(), has_equations: false };
        let texts: Vec<_> = texts.iter().copied().map(Argument::Text).collect();
        settings.push(builder.add(kind, Span::default(), &texts).expect("the texts fit the slots"));
        let slots = [Argument::List(&body), Argument::List(&settings)];
        builder.add(Kind::Program, span, &slots).expect("a setting is not deep");
        self.arena = builder.arena;
    }
}
