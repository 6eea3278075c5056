//! ANTLR 4 grammars: joins their files, and works out the tokens.

mod characters;
mod syntax;

use indexmap::IndexSet;
use langyard_ast::with_stack;
use langyard_plan::ModeChange;
use langyard_syntax::{Diagnostic, Source, Span, quote};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Expr, ExprKind, Grammar, Lexer, Literal, Modifier, Name, Rule, RuleKind, Token};
use crate::{Fallible, Load};
use syntax::{Declared, File, Part};

pub const END: &str = "EOF";
const DEFAULT_MODE: &str = "DEFAULT_MODE";

struct Joiner<'a, 'load> {
    grammar: &'a mut Grammar,
    load: &'a mut Load<'load>,
    rules: Vec<Declared>,
    /// The names in `tokens { … }`.
    declared: FxHashSet<String>,
    actions: Vec<Span>,
}

pub fn read(root: &Source, grammar: &mut Grammar, load: &mut Load<'_>) -> Fallible<()> {
    let (rules, declared, actions) = Default::default();
    let mut joiner = Joiner { grammar, load, rules, declared, actions };
    let File { part, is_caseless, vocabulary, name, .. } = joiner.file(root, 0, None)?;
    if let Some(vocabulary) = vocabulary.filter(|_| part != Part::Lexer) {
        let own = joiner.rules.len();
        joiner.linked(&vocabulary, root, None)?;
        let tokens = Vec::from_iter(joiner.rules.drain(own..).filter(|it| it.rule.is_lexical()));
        joiner.rules.extend(tokens);
    }
    let Joiner { mut rules, mut declared, actions, .. } = joiner;
    if let [first, others @ ..] = &actions[..] {
        let message = match others.len() {
            0 => "this action is not run".to_owned(),
            count => format!("this action and {count} more are not run"),
        };
        let help = "if one changes a token or a mode, texts may be read differently than by ANTLR";
        grammar.caveats.push(Diagnostic::warning(*first, message).with_help(help));
    }
    let mut lexer = Lexer { end: Some(END.to_owned()), ..Lexer::default() };
    add_tokens(&mut lexer, &mut rules)?;
    add_literals(&mut lexer, &rules, (part == Part::Both).then_some(is_caseless))?;
    declared.extend(lexer.tokens.iter().filter(|it| !it.is_skipped).map(|it| it.name.clone()));
    grammar.warnings.extend(mark_tokens(&mut rules, declared));
    grammar.rules = rules.into_iter().map(|it| it.rule).collect();
    if part == Part::Lexer {
        let warning =
            Diagnostic::warning(name.span, "a lexer grammar accepts its tokens in any order");
        grammar
            .caveats
            .push(warning.with_help("to check the syntax, name the parser grammar that uses it"));
        let all = Expr::any(name.span).repeated(name.span, (0, None));
        let name = Name { text: "tokens".to_owned(), ..name };
        grammar.rules.push(super::rule(name, Modifier::None, vec![all]));
    }
    (grammar.start, grammar.lexer) = (start(&grammar.rules), Some(lexer));
    Ok(())
}

impl Joiner<'_, '_> {
    /// An imported file has the option for case of the one that imports it.
    fn file(
        &mut self,
        source: &Source,
        offset: usize,
        is_caseless: Option<bool>,
    ) -> Fallible<File> {
        let mut file = syntax::read(&source.text, offset, self.grammar, is_caseless)?;
        let known = FxHashSet::from_iter(self.rules.iter().map(|it| it.rule.name.text.clone()));
        self.rules.extend(file.rules.drain(..).filter(|it| !known.contains(&it.rule.name.text)));
        self.declared.extend(file.tokens.drain(..));
        self.actions.append(&mut file.actions);
        file.imports.iter().try_for_each(|it| self.linked(it, source, Some(file.is_caseless)))?;
        Ok(file)
    }

    fn linked(&mut self, name: &Name, user: &Source, is_caseless: Option<bool>) -> Fallible<()> {
        let found = (self.load)(&format!("{}.g4", name.text), user)
            .map_err(|why| Diagnostic::error(name.span, why))?;
        match self.grammar.modules.include(found, name.span)? {
            Some((source, offset)) => {
                with_stack(|| self.file(&source, offset, is_caseless).map(drop))
            }
            None => Ok(()),
        }
    }
}

/// Adds a token for each rule of the lexer that is no fragment, by its commands.
fn add_tokens(lexer: &mut Lexer, rules: &mut [Declared]) -> Fallible<()> {
    let named = rules.iter().filter_map(|it| it.mode.clone());
    let modes: IndexSet<String> = [DEFAULT_MODE.to_owned()].into_iter().chain(named).collect();
    let mode = |name: &Name| {
        let number = modes.get_index_of(&name.text).or(name
            .text
            .parse()
            .ok()
            .filter(|&it| it < modes.len()));
        number.map(|it| it as u32).ok_or_else(|| {
            Box::new(Diagnostic::error(name.span, format!("there is no mode `{}`", name.text)))
        })
    };
    for Declared { rule, mode: own_mode, commands, .. } in
        rules.iter_mut().filter(|it| it.is_token())
    {
        let mut token = Token::new(&rule.name.text, Expr::name(rule.name.span, &rule.name.text));
        token.mode = own_mode.as_ref().and_then(|it| modes.get_index_of(it)).unwrap_or(0) as u32;
        for (command, argument) in commands {
            // ANTLR also takes them with a capital.
            match (command.text.to_lowercase().as_str(), argument) {
                ("skip", None) => token.is_skipped = true,
                ("more", None) => token.is_beginning = true,
                ("popmode", None) => token.changes.push(ModeChange::Pop),
                ("mode", Some(name)) => token.changes.push(ModeChange::Set(mode(name)?)),
                ("pushmode", Some(name)) => token.changes.push(ModeChange::Push(mode(name)?)),
                ("type", Some(name)) => token.name.clone_from(&name.text),
                ("channel", Some(name)) => {
                    token.is_skipped |= !matches!(&*name.text, "0" | "DEFAULT_TOKEN_CHANNEL")
                }
                _ => {
                    let error = Diagnostic::error(command.span, "this is no command of the lexer");
                    let help = "there are `skip`, `more`, `type(T)`, `channel(C)`, `mode(M)`, `pushMode(M)` and `popMode`";
                    return Err(error.with_help(help).into());
                }
            }
        }
        if token.is_skipped {
            token.name.clone_from(&rule.name.text);
            rule.kind = RuleKind::Skip;
        }
        if let [alternative] = &rule.alternatives[..]
            && let [Expr { kind: ExprKind::Literal(literal), .. }] = alternative.items()
        {
            let written = Literal { caseless: false, ..literal.clone() };
            lexer.literals.entry(written).or_insert_with(|| rule.name.text.clone());
        }
        lexer.tokens.push(token);
    }
    Ok(())
}

/// In a combined grammar, which says whether case counts, a literal without a token gets one before all others.
fn add_literals(lexer: &mut Lexer, rules: &[Declared], is_caseless: Option<bool>) -> Fallible<()> {
    let mut added = Vec::new();
    for alternative in
        rules.iter().filter(|it| !it.rule.is_lexical()).flat_map(|it| &it.rule.alternatives)
    {
        alternative.visit(&mut |expr| {
            if let ExprKind::Literal(literal) = &expr.kind
                && !lexer.literals.contains_key(literal)
            {
                let (name, caseless) = (format!("'{}'", literal.text), is_caseless == Some(true));
                lexer.literals.insert(literal.clone(), name.clone());
                added.push(Token::new(
                    name,
                    Expr::new(
                        expr.span,
                        ExprKind::Literal(Literal { caseless, ..literal.clone() }),
                    ),
                ));
            }
        });
    }
    if let Some(Token { pattern: Expr { span, kind: ExprKind::Literal(literal), .. }, .. }) =
        added.first().filter(|_| is_caseless.is_none())
    {
        let error = Diagnostic::error(
            *span,
            format!("the lexer has no token that is just {}", quote(&literal.text)),
        );
        return Err(error
            .with_help("a parser grammar names its lexer with `options { tokenVocab = NAME; }`")
            .into());
    }
    lexer.tokens.splice(..0, added);
    Ok(())
}

/// Tells the tokens that have no rule from the names of rules, and warns of those that never come.
fn mark_tokens(rules: &mut [Declared], mut declared: FxHashSet<String>) -> Vec<Diagnostic> {
    // Each with whether it is kept from the parser.
    let defined: FxHashMap<String, bool> = rules
        .iter()
        .map(|it| (it.rule.name.text.clone(), it.is_fragment || it.rule.kind == RuleKind::Skip))
        .collect();
    let mut warnings = Vec::new();
    for rule in rules.iter_mut().map(|it| &mut it.rule) {
        let is_lexical = rule.is_lexical();
        let mut mark = |expr: &mut Expr| match &expr.kind {
            ExprKind::Name { name, .. } if is_lexical && name == END => {
                *expr = Expr::any(expr.span).negated()
            }
            ExprKind::Name { name, .. } if !is_lexical && syntax::is_token_name(name) => {
                if name != END && defined.get(name) != Some(&false) && declared.insert(name.clone())
                {
                    warnings.push(Diagnostic::warning(
                        expr.span,
                        format!("the lexer never gives the parser the token `{name}`"),
                    ));
                }
                if !defined.contains_key(name) {
                    expr.kind = ExprKind::Token(name.clone());
                }
            }
            _ => {}
        };
        rule.alternatives.iter_mut().for_each(|it| it.visit_mut(&mut mark));
    }
    warnings
}

/// By preference one that no other uses, and that has the end of the input.
fn start(rules: &[Rule]) -> Option<usize> {
    let (mut used, mut has_end) = (FxHashSet::default(), vec![false; rules.len()]);
    for (index, rule) in rules.iter().enumerate() {
        for alternative in &rule.alternatives {
            alternative.visit(&mut |expr| match &expr.kind {
                ExprKind::Name { name, .. } if *name != rule.name.text => _ = used.insert(name),
                ExprKind::Token(name) => has_end[index] |= name == END,
                _ => {}
            });
        }
    }
    let of_parser = (0..rules.len()).filter(|&it| !rules[it].is_lexical());
    let first = of_parser.clone().next();
    of_parser
        .min_by_key(|&it| (used.contains(&rules[it].name.text) && Some(it) != first, !has_end[it]))
}
