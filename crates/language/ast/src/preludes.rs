//! A language's library, which each of its programs carries along.
//!
//! A prelude is an `Include` among the settings of the program, with a path that only the program's
//! own list of modules answers. So the passes and the engines treat it as an import.

use std::collections::HashSet;
use std::sync::Arc;

use langyard_syntax::{Diagnostic, Span};

use crate::{Argument, Ast, Builder, Kind, NodeId, Setting, Sort, View};

/// A module that needs no file.
#[derive(Clone, Debug)]
pub struct Prelude {
    /// A short name, which is the same on every machine.
    pub name: String,
    pub ast: Ast,
}

impl Prelude {
    /// What the path of a prelude has before its name.
    pub const SCHEME: &str = "prelude:";
}

impl Ast {
    /// The `Include` nodes among the settings. They run in order, before all else.
    pub fn prelude_imports(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.settings().iter().copied().filter(|&node| self.kind(node) == Kind::Include)
    }

    /// The preludes that the program includes, and those that they include in turn.
    pub fn preludes(&self) -> &Arc<[Prelude]> {
        &self.preludes
    }

    /// Includes the preludes of these `names`, which are among `all`.
    pub fn include_preludes(&mut self, names: &[String], all: Arc<[Prelude]>) {
        for name in names {
            self.add_setting(Kind::Include, &[&[Prelude::SCHEME, name].concat()]);
        }
        self.preludes = all;
    }

    /// Exports every declaration at the top, unless the file has an `Export`. Many languages have none.
    pub fn with_implicit_exports(self) -> Self {
        if self.all([Kind::Export]).next().is_some() {
            return self;
        }
        self.rebuilt(|ast, builder, copies, [body, _]| {
            body.clear();
            let statements = ast.top_statements();
            let is_declaration = |node| Sort::Declaration.admits(ast.kind(node));
            let declarations = statements.iter().filter(|&&node| is_declaration(node));
            let mut declared: HashSet<&str> =
                declarations.filter_map(|&it| Some(ast.name(ast.name_of(it)?))).collect();
            for statement in statements {
                let span = ast.span(statement);
                let copy = |node: NodeId| Argument::Node(copies[node.index()]);
                let declaration = match ast.view(statement) {
                    View::Assign { target, value }
                        if ast.has(Setting::AssigningDeclares)
                            && ast.kind(target) == Kind::Name
                            && declared.insert(ast.name(target)) =>
                    {
                        Argument::Node(builder.add(
                            Kind::Variable,
                            span,
                            &[copy(target), copy(value)],
                        )?)
                    }
                    _ if is_declaration(statement) && ast.kind(statement) != Kind::Private => {
                        copy(statement)
                    }
                    _ => {
                        body.push(copies[statement.index()]);
                        continue;
                    }
                };
                body.push(builder.add(Kind::Export, span, &[declaration])?);
            }
            Ok(())
        })
    }

    /// Widens a `Builtins` setting to every name in the file. A language's author may use the
    /// functions that its users may not.
    pub fn with_all_builtins(self) -> Self {
        if self.builtins().is_none() {
            return self;
        }
        self.rebuilt(|ast, builder, _, [_, settings]| {
            let span = Span::default();
            let name = |text| builder.add(Kind::Name, span, &[Argument::Text(text)]);
            let names = ast.texts().map(name).collect::<Result<Vec<_>, _>>()?;
            settings.retain(|&setting| builder.kind(setting) != Kind::Builtins);
            settings.push(builder.add(Kind::Builtins, span, &[Argument::List(&names)])?);
            Ok(())
        })
    }

    /// The body, with each `Sequence` replaced by its statements.
    fn top_statements(&self) -> Vec<NodeId> {
        let mut due: Vec<NodeId> = self.body().iter().rev().copied().collect();
        let mut statements = Vec::new();
        while let Some(statement) = due.pop() {
            match self.view(statement) {
                View::Sequence { body } => due.extend(body.iter().rev()),
                _ => statements.push(statement),
            }
        }
        statements
    }

    /// A copy in which `edit` has changed the body and the settings. It is given the copy of each node.
    fn rebuilt(
        self,
        edit: impl FnOnce(&Self, &mut Builder, &[NodeId], &mut [Vec<NodeId>; 2]) -> Result<(), String>,
    ) -> Self {
        let rebuild = || {
            let (mut builder, mut copies) = (Builder::new(self.source.clone()), Vec::new());
            for node in self.subtree(self.root()) {
                copies.push(builder.copy(&self, node, |child| copies[child.index()])?);
            }
            let mut lists = [self.body(), self.settings()]
                .map(|nodes| nodes.iter().map(|node| copies[node.index()]).collect());
            edit(&self, &mut builder, &copies, &mut lists)?;
            let slots = [Argument::List(&lists[0]), Argument::List(&lists[1])];
            let root = builder.add(Kind::Program, self.span(self.root()), &slots)?;
            builder.finish_in_place_of(root, &self)
        };
        rebuild().unwrap_or_else(|why: String| {
            Builder::failure(self.source.clone(), Diagnostic::error(Span::default(), why))
        })
    }
}
