//! The lines that name a prelude or a check script.

use super::Reader;
use crate::Fallible;
use crate::ir::{Script, ScriptKind};

impl Reader<'_> {
    pub(super) fn script(&mut self) -> Fallible<Script> {
        let is_prelude = self.text(0) == "prelude";
        self.next += 1;
        let kind = match self.text(0) {
            _ if is_prelude => ScriptKind::Prelude,
            "tree" => ScriptKind::TreeCheck,
            "ast" => ScriptKind::AstCheck,
            _ => {
                let help = "say what the script walks, as in `check tree \"rules.clsx\";`";
                return Err(self.expected("`tree` or `ast`").with_help(help).into());
            }
        };
        self.next += usize::from(!is_prelude);
        let path = self.string().ok_or_else(|| self.expected("the path of a file, in quotes"))?;
        let mut language = None;
        if self.text(0) == "in" && !self.at_declaration() {
            self.next += 1;
            let grammar = self.string();
            language = Some(grammar.ok_or_else(|| self.expected("a grammar, in quotes"))?);
        }
        Ok(Script { kind, path, language })
    }
}
