//! Gets a grammar for the general engine ready for actions.

use std::collections::BTreeMap;

use langyard_syntax::flat::KindId;

use super::shapes::Shape;
use super::{Actions, has_action};
use crate::Checked;
use crate::ir::ExprKind;
use crate::names::reached;
use crate::resolve::Mode;

/// A token has a value only if its rule in the lexer has an action, and then it keeps its site from
/// there. A rule that leads to no action is just text, like a part of a token. Returns the values of the tokens.
pub fn prepare(checked: &mut Checked, lexer: Option<&Actions>) -> BTreeMap<KindId, Shape> {
    let (mut values, mut seeds, graph) = (BTreeMap::new(), Vec::new(), checked.instances.graph());
    for (index, instance) in checked.instances.all.iter_mut().enumerate() {
        instance.visit_mut(|expr| {
            let ExprKind::Token(name) = &expr.kind else { return };
            let own = lexer.and_then(|it| it.tokens.get(name));
            expr.site = own.map(|it| it.0);
            values.extend(own.map(|(site, shape)| (*site, shape.placed_at(expr.span))));
            seeds.extend(own.map(|_| index));
        });
        seeds.extend(has_action(instance).then_some(index));
    }
    let mut users = vec![Vec::new(); graph.len()];
    graph
        .iter()
        .enumerate()
        .for_each(|(user, used)| used.iter().for_each(|&it| users[it].push(user)));
    for (instance, is_active) in
        checked.instances.all.iter_mut().zip(reached(&users, seeds, |_| false))
    {
        (instance.mode, instance.makes_node) =
            (if is_active { Mode::Tight } else { Mode::Lexical }, is_active);
    }
    values
}
