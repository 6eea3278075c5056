//! What a program finds around it, as the passes ask for that.

use indexmap::IndexMap;
use langyard_analysis::{Environment, Imported};
use langyard_ast::Ast;
use langyard_runtime::{EXPLAINER, EXTENSION_OWNER, Host, MODULES};

use crate::imports::Linkage;

pub(crate) struct Surroundings<'a> {
    host: &'a Host,
    linkage: Option<&'a Linkage>,
    /// The indexes of the globals that are in scope.
    globals: IndexMap<&'a str, usize>,
    has_decimal_input: bool,
}

impl<'a> Surroundings<'a> {
    pub fn new(host: &'a Host, linkage: Option<&'a Linkage>, ast: &Ast) -> Self {
        let builtins: Vec<usize> = match ast.builtins() {
            Some(names) => names
                .filter_map(|it| host.find(Some(""), it).or_else(|| host.find(Some("math"), it)))
                .collect(),
            None => host.indexes(Some("")).collect(),
        };
        let globals =
            builtins.into_iter().chain(host.indexes(None)).map(|it| (host.describe(it).name, it));
        Self {
            host,
            linkage,
            globals: globals.collect(),
            has_decimal_input: ast.has_decimal_input(),
        }
    }
}

impl Environment for Surroundings<'_> {
    fn global(&self, name: &str) -> Option<usize> {
        self.globals.get(name).copied()
    }

    fn global_names(&self) -> Vec<&str> {
        self.globals.keys().copied().collect()
    }

    fn global_type(&self, index: usize) -> &str {
        self.host.describe(index).signature
    }

    fn is_pure(&self, index: usize) -> bool {
        self.host.describe(index).is_pure
    }

    fn parameters(&self) -> Vec<(&str, &str)> {
        let number = if self.has_decimal_input { "Decimal" } else { "Float" };
        let all = self.host.parameters.iter();
        all.map(|(name, stated)| (&**name, if stated == "Number" { number } else { &**stated }))
            .collect()
    }

    fn import(&self, path: &str, importer: &Ast) -> Imported<'_> {
        if self.is_builtin_module(path) {
            let exports = self.host.indexes(Some(path)).map(|it| self.host.describe(it));
            return Imported::Library(exports.map(|it| (it.name, it.signature)).collect());
        }
        let linkage = self.linkage.filter(|_| !MODULES.contains(&path));
        linkage.map_or(Imported::Missing, |it| it.read(path, &importer.source().name))
    }

    fn is_builtin_module(&self, path: &str) -> bool {
        MODULES.contains(&path) && self.host.indexes(Some(path)).next().is_some()
    }

    fn export(&self, module: &str, name: &str) -> Option<usize> {
        match (module, name) {
            ("json", "parse") if self.has_decimal_input => {
                self.host.find(Some(EXTENSION_OWNER), "json.parse")
            }
            _ => self.host.find(Some(module), name),
        }
    }

    fn member_type(&self, owner: &str, name: &str) -> Option<&str> {
        self.export(owner, name).map(|it| self.global_type(it))
    }

    fn global_doc(&self, index: usize) -> &str {
        self.host.describe(index).doc
    }

    fn extension_types(&self) -> Vec<&'static str> {
        self.host.extension_types().collect()
    }

    fn operators(&self) -> Vec<(&str, [&str; 3])> {
        self.host.operators().collect()
    }

    fn literal_fault(&self, type_name: &str, text: &str) -> Option<String> {
        Host::literal_fault(type_name, text)
    }

    fn has_facts(&self) -> bool {
        self.host.has_facts
    }

    fn explainer(&self) -> Option<usize> {
        self.host.find(None, EXPLAINER)
    }

    fn debugger(&self) -> Option<usize> {
        self.host.find(None, langyard_runtime::debug::DEBUGGER)
    }

    fn member_docs(&self, owner: &str) -> Vec<(&str, &str)> {
        self.host
            .indexes(Some(owner))
            .map(|it| self.host.describe(it))
            .map(|it| (it.name, it.doc))
            .collect()
    }
}
