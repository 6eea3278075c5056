//! Compiles elements.

use langyard_analysis::resolve::is_component;
use langyard_ast::NodeId;

use super::expressions::evaluate_all;
use super::{Code, Compiler, code};
use crate::failure::Site;
use crate::record::Record;
use crate::value::Value;

impl Compiler<'_> {
    pub(super) fn element(
        &mut self,
        tag: NodeId,
        attributes: &[NodeId],
        children: &[NodeId],
        site: Site,
    ) -> Code {
        let name = self.ast.name(tag);
        let component =
            is_component(name).then(|| self.read_or(tag, code(|_, _| Ok(Value::Unset))));
        let (props, children) = (self.record(attributes, site), self.values(children));
        let [name, children_key, props_key, tag_key] =
            [name, "children", "props", "tag"].map(|it| self.string(it));
        code(move |unit, frame| {
            let component =
                component.as_ref().map_or(Ok(Value::Unset), |read| read(unit, frame))?;
            let (props, children) = (props(unit, frame)?, evaluate_all(&children, unit, frame)?);
            let finish = || {
                let (children, text) =
                    (unit.array(children)?, |index| unit.constant(index).cloned());
                if matches!(component.type_name(), "Fun" | "Class")
                    || component.method("__call").is_some()
                {
                    unit.set_element(&props, &text(children_key)?, children)?;
                    return unit.call(&component, &[props]);
                }
                let tag = if component.is_set() { component } else { text(name)? };
                let entries = vec![
                    [text(children_key)?, children],
                    [text(props_key)?, props],
                    [text(tag_key)?, tag],
                ];
                unit.record(Record::from_distinct(entries))
            };
            unit.at(site, finish())
        })
    }
}
