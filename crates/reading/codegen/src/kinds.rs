//! The kinds of a grammar's nodes with their accessors, for the languages that make those at run time.

use heck::{ToLowerCamelCase, ToSnakeCase};
use langyard_grammar::Checked;
use langyard_syntax::flat::{FieldId, KindId};
use serde::Serialize;

use crate::model::{Accessor, Model, Spelling};

#[derive(Clone, Copy)]
pub enum Target {
    JavaScript,
    Python,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KindView {
    pub name: String,
    pub is_token: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alternative_label: Option<String>,
    pub accessors: Vec<AccessorView>,
}

/// Gives the children that have its field and one of its kinds.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AccessorView {
    pub name: String,
    pub field: FieldId,
    pub kinds: Vec<KindId>,
    pub is_many: bool,
}

impl Target {
    pub(crate) fn spelling(self) -> Spelling {
        match self {
            Self::JavaScript => Spelling {
                types: "AnyNode BaseNode Diagnostic NodeOf ParseError Place Recovered Root",
                accessors: "alternativeLabel childByField children childrenByField constructor descendants end field \
                    isError isMissing isToken kind parent start text then toJSON toString",
                accessor: |words| words.to_lower_camel_case(),
            },
            Self::Python => Spelling {
                types: "AnyNode False None Root True",
                accessors: "alternative_label and as assert async await break child_by_field children children_by_field \
                    class continue def del descendants elif else end except field finally for from global \
                    if import in is is_error is_missing is_token kind lambda nonlocal not or parent pass \
                    position raise return start text tree try while with yield",
                accessor: |words| words.to_snake_case(),
            },
        }
    }
}

/// By id. A grammar whose nodes have no types has no accessors.
pub fn kinds(checked: &Checked, rule: usize, target: Target) -> Vec<KindView> {
    let model = crate::require_model(checked, rule).ok();
    let model = model.map(|()| Model::new(checked, rule, &target.spelling()));
    let view = |Accessor { name, field, slot, .. }: &Accessor| AccessorView {
        name: name.clone(),
        field: *field,
        kinds: slot.kinds.iter().copied().collect(),
        is_many: slot.is_many,
    };
    let all = (0..).zip(&checked.node_names.kinds).map(|(id, kind)| {
        let node = model.iter().filter_map(|it| it.nodes.get(&id));
        let accessors = node.flat_map(|it| &it.accessors).map(view).collect();
        let alternative_label = checked.node_names.alternative(id).map(str::to_owned);
        KindView { name: kind.name.clone(), is_token: kind.is_token, alternative_label, accessors }
    });
    all.collect()
}
