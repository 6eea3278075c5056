//! Compiles classes, structures and imports.

use langyard_core::{Class, ExprId};

use super::Static;
use super::body::Body;
use super::operand::Operand;
use crate::kinds::{CLASS, RECORD, STRUCTURE, UNSET};
use crate::support::{constant, function};
use crate::units::Found;

impl Body<'_, '_> {
    pub fn class(&mut self, plan: &Class, site: u32) -> Operand {
        let unset = Operand::constant(UNSET, 0);
        let (kinds, tag) = if plan.is_structure {
            (STRUCTURE, constant::STRUCT)
        } else {
            (CLASS, constant::OBJECT)
        };
        let parent = plan.parent.map_or(unset, |it| self.value(it));
        let head = [
            self.string(&plan.name),
            self.string(&plan.text),
            plan.instance_text.as_ref().map_or(Operand::word(0), |it| self.string(it)),
            Operand::word(self.identity(plan.id)),
            parent,
            Operand::word(tag),
            Operand::word(plan.refuses_arguments.into()),
        ];
        let class = self.support(function::BEGIN_CLASS, &head, site).of(kinds);
        let class = self.root(class);
        for member in &plan.members {
            self.briefly(|this| {
                let value = member.value.map_or(unset, |it| this.value(it));
                // A method is also kept under the key of each of its roles.
                for name in
                    [&*member.name].into_iter().chain(member.roles.iter().map(|it| it.key()))
                {
                    let name = this.string(name);
                    this.support(
                        function::ADD_MEMBER,
                        &[class, name, Operand::word(member.flags.0), value],
                        0,
                    );
                }
            });
        }
        class
    }

    /// The record of the file that an import or a call of `Lib.load` means.
    pub fn import(&mut self, id: ExprId) -> Operand {
        let (path, link) = &self.unit.links[&id];
        let (site, text) = (self.site(id), self.string(path));
        let message = match link {
            &Found::Module(unit) => {
                let [address, code] =
                    [self.address_of(Static::Module(unit)), self.compiler.entry(unit, 0)]
                        .map(Operand::word);
                return self
                    .support(function::IMPORT_MODULE, &[address, code, text], site)
                    .of(RECORD);
            }
            Found::Entry => return self.fail(function::REFUSE_CYCLE, &[text], site),
            Found::Missing => langyard_runtime::not_found(path),
            Found::Unusable(why) => why.clone(),
        };
        let message = self.string(&message);
        self.fail(function::FAIL, &[message], site)
    }
}
