//! From text to the common AST: the parse for actions, with the Rust code of modules around it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use langyard_ast::actions::{self, Parse, Tokens};
use langyard_grammar::{Actions, Checked, Entry};
use langyard_parser::{Parser, TieredParser};
use langyard_syntax::flat::RawNode;
use langyard_vm::Parsed;

use crate::loader::TokenRewrite;
use crate::{Ast, Diagnostic, Error, Grammar, Module, Source};

/// The Rust code that the modules of a grammar bring.
pub struct Hooks {
    /// In the order in which they run.
    modules: Vec<Module>,
    /// By rule.
    token_rewrites: HashMap<usize, Vec<Arc<TokenRewrite>>>,
}

pub struct Reader {
    actions: Arc<Actions>,
    parser: Parser,
    /// By site. Each is compiled when its first token comes.
    insides: Box<[OnceLock<Option<Box<TieredParser>>>]>,
}

struct TokenReader<'a> {
    reader: &'a Reader,
    hooks: &'a Hooks,
    depth_limit: u32,
}

impl Hooks {
    pub fn new(checked: &Checked, modules: Vec<Module>) -> Result<Self, Error> {
        let mut token_rewrites: HashMap<_, Vec<_>> = HashMap::new();
        for (name, rewrite) in modules.iter().flat_map(|module| &module.token_rewrites) {
            let rule = checked.rule_named(name).filter(|&rule| checked.is_token(rule));
            let rule = rule.ok_or_else(|| {
                Error::new(format!("the grammar has no token `{name}` to rewrite"))
            })?;
            token_rewrites.entry(rule).or_default().push(rewrite.clone());
        }
        Ok(Self { modules, token_rewrites })
    }

    pub fn has_code(&self) -> bool {
        self.modules.iter().any(Module::has_code)
    }

    fn run(&self, mut ast: Ast) -> Result<Ast, Error> {
        for rewrite in self.modules.iter().flat_map(|module| &module.rewrites) {
            ast = rewrite(&ast)?;
        }
        let validators = self.modules.iter().flat_map(|module| &module.validators);
        let found = validators
            .filter(|_| ast.inner.damage().is_empty())
            .flat_map(|validate| validate(&ast));
        let (errors, warnings): (Vec<_>, Vec<_>) = found.partition(Diagnostic::is_error);
        ast.inner.add_errors(errors);
        ast.warnings.extend(warnings);
        Ok(ast)
    }
}

impl Reader {
    pub fn new(checked: &Checked, entry: Entry) -> Result<Self, Error> {
        let actions = checked.actions.clone().ok_or_else(|| {
            let form = if checked.grammar.notation.takes_lexer { "#@action" } else { "=>" };
            Error::new(format!(
                "the grammar has no actions (`{form} …`), so it gives no AST and no program"
            ))
        })?;
        let parser = Parser::for_actions(checked, &actions, entry)
            .map_err(|faults| Error::in_source(checked.grammar.modules.root(), faults))?;
        let insides = actions.sites.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { actions, parser, insides })
    }

    pub fn read(
        &self,
        grammar: &Grammar,
        source: Arc<Source>,
        in_dialect: bool,
    ) -> Result<Ast, Error> {
        let Parsed { nodes, errors, repairs } = grammar.run(&self.parser, &source.text);
        let dialect_errors = if in_dialect && errors.is_empty() {
            grammar.dialect_errors(&source.text)
        } else {
            Vec::new()
        };
        let tokens = TokenReader {
            reader: self,
            hooks: grammar.hooks(),
            depth_limit: grammar.limits("").depth,
        };
        let parse = Parse { source, nodes: &nodes, errors, repairs: &repairs };
        let mut ast = actions::build(&self.actions.sites, &self.actions.settings, &tokens, parse);
        ast.add_damage(dialect_errors.iter().map(|error| error.span));
        ast.add_errors(dialect_errors);
        grammar.hooks().run(Ast::new(ast))
    }
}

impl Tokens for TokenReader<'_> {
    fn rewrite(&self, rule: usize, text: &str) -> Option<String> {
        let rewrites = self.hooks.token_rewrites.get(&rule)?;
        Some(rewrites.iter().fold(text.to_owned(), |text, rewrite| rewrite(&text)))
    }

    fn parse_inside(&self, site: usize, text: &str, length: usize) -> Option<Vec<RawNode>> {
        let lower =
            || Some(Box::new(TieredParser::new(self.reader.actions.lower_inside(site).ok()?)));
        let inside = self.reader.insides[site].get_or_init(lower).as_ref()?;
        let parsed = inside.parse_beginning(text, length, self.depth_limit);
        parsed.errors.is_empty().then_some(parsed.nodes)
    }
}
