//! Lowers tokens, keywords and what is skipped between them.

use langyard_plan::{
    Class, KeywordFilter, Layout, Limit, Op, OpId, Plan, Proc, ProcId, Stack, Tag, TokenId,
    TokenInfo, TokenRole, Wide,
};
use langyard_rewrite::sites::COMMENT;
use langyard_syntax::flat::{KindId, LITERAL_KIND, NO_FIELD};

use super::{Lowering, Scope, Wanted};
use crate::ir::{Expr, ExprKind, Literal, RuleKind};
use crate::names::reached;
use crate::resolve::Mode;
use crate::{KEYWORD_KIND, Output, classes, kind_of_rule};

/// How many rules deep to look for the shape of the `word` rule.
const MAX_SHAPE_DEPTH: usize = 4;

/// How to tell that a keyword is a whole word.
#[derive(Clone, Copy)]
pub enum WordEnd {
    /// Words are one character and then any number from a class, so no such one may follow.
    Before(OpId),
    /// The `word` rule must match just as far.
    SameAs(OpId),
}

impl<'a> Lowering<'a> {
    pub(super) fn literal(&mut self, literal: &Literal, mode: Mode) -> OpId {
        if literal.text.is_empty() {
            return Plan::EMPTY;
        }
        let reserved = self.keywords.get(literal).filter(|_| mode == Mode::Plain);
        let (mut op, role, kind) = match reserved {
            Some(&reserved) => {
                let role = TokenRole::Keyword { reserved, caseless: literal.caseless };
                (self.keyword(literal), role, KEYWORD_KIND)
            }
            None => (self.sign(literal, mode), TokenRole::Punctuation, LITERAL_KIND),
        };
        if literal.text.starts_with([' ', '\t', '\r', '\n']) {
            op = self.settled(op, mode);
        }
        let token = self.token(op, &literal.text, role, kind, mode);
        let ops = [token, self.bracket(&literal.text, mode), self.after_token(mode)];
        self.plan.seq(ops)
    }

    pub(super) fn class(&mut self, class: &Class, source: &str, mode: Mode) -> OpId {
        let op = self.plan.one_of(class);
        self.pattern(
            op,
            if source == "." { "any character" } else { source },
            TokenRole::Pattern,
            mode,
        )
    }

    pub(super) fn recall(&mut self, label: &'a str, scope: Scope) -> OpId {
        let mut op = self.plan.add(Op::Recall(self.capture_slots[&(scope.rule, label)]));
        // Where a word begins, the text may not be just a part of that.
        if let Some(word) = self.word().filter(|_| scope.mode == Mode::Plain) {
            let boundary = match self.word_end() {
                WordEnd::Before(boundary) => boundary,
                WordEnd::SameAs(_) => self.plan.not(word),
            };
            let no_word = self.plan.not(word);
            let ways = [self.plan.seq([no_word, op]), self.plan.add(Op::IfMoved(op, boundary))];
            op = self.plan.choice(ways);
        }
        self.pattern(op, &format!("the same {label} again"), TokenRole::Recall, scope.mode)
    }

    pub(super) fn stack_step(&mut self, step: &Stack, mode: Mode) -> OpId {
        let op = self.plan.add(Op::Stack(step.clone()));
        match step {
            Stack::PushText(_) | Stack::Drop | Stack::Clear => op,
            _ => self.pattern(op, "the same text again", TokenRole::Recall, mode),
        }
    }

    pub(super) fn end(&mut self, mode: Mode) -> OpId {
        let end = self.plan.add(Op::End);
        self.note_token(end, "the end of the input", TokenRole::End, mode)
    }

    /// The body of the procedure that matches a lexical instance as one token.
    pub(super) fn token_rule(&mut self, instance: usize) -> OpId {
        let (index, rule) =
            (self.checked.instances.all[instance].rule, self.checked.rule_of(instance));
        let proc = self.proc(Wanted::Rule(instance, NO_FIELD));
        let mut op = self.plan.call(proc, Limit::Inherited);
        let role = if rule.kind == RuleKind::Word { TokenRole::Word } else { TokenRole::Pattern };
        if role == TokenRole::Word {
            op = self.unreserved(op);
        }
        let name = rule.name.text.trim_start_matches('_').replace('_', " ");
        op = self.settled(op, Mode::Plain);
        let description =
            self.checked.instances.all[instance].description.as_ref().or(rule.description.as_ref());
        op = self.note_token(op, description.unwrap_or(&name), role, Mode::Plain);
        let site = self.checked.instances.all[instance].site;
        match (rule.makes_node() || site.is_some()) && self.output == Output::Tree
            || self.output == Output::Tokens
        {
            true => self.leaf(op, site.unwrap_or(kind_of_rule(index))),
            false => op,
        }
    }

    pub(super) fn reserved(&mut self) -> OpId {
        let keywords: Vec<OpId> =
            self.reserved_keywords().map(|keyword| self.keyword(keyword)).collect();
        self.plan.choice(keywords)
    }

    pub(super) fn keyword_filter(&self) -> KeywordFilter {
        let spell = |keyword: &Literal| match keyword.caseless {
            true => classes::fold_case(&keyword.text),
            false => keyword.text.clone(),
        };
        let texts: Vec<String> = self.reserved_keywords().map(spell).collect();
        let folds_case = self.reserved_keywords().any(|keyword| keyword.caseless);
        KeywordFilter::new(texts.iter().map(String::as_str), folds_case)
    }

    pub(super) fn skip_proc(&mut self) -> Option<ProcId> {
        let checked = self.checked;
        let graph = checked.instances.graph();
        let mut ways = Vec::new();
        for instance in checked.skip_instances() {
            let proc = self.proc(Wanted::Rule(instance, NO_FIELD));
            let mut op = self.plan.call(proc, Limit::Inherited);
            let (mut commits, mut is_blank) = (false, true);
            let parts = reached(&graph, [instance], |_| false);
            for (part, _) in checked.instances.all.iter().zip(parts).filter(|&(_, is_part)| is_part)
            {
                part.visit(|expr| match &expr.kind {
                    ExprKind::Commit(_) => commits = true,
                    ExprKind::Literal(literal) => is_blank &= literal.text.trim().is_empty(),
                    ExprKind::Class { class, .. } => {
                        is_blank &=
                            class.wide == Wide::None && class.ascii.bytes().all(|it| it <= b' ')
                    }
                    _ => {}
                });
            }
            // Skipping may run into text that a tight rule then takes, so it must never fail.
            if commits {
                let ops = [self.plan.add(Op::Look { body: op, negated: false }), op];
                op = self.plan.seq(ops);
            }
            self.token_site = (self.output == Output::Concrete && !is_blank).then_some(COMMENT);
            ways.push(self.listed(op, kind_of_rule(checked.instances.all[instance].rule)));
        }
        ways.push(self.break_in_brackets());
        let any = self.plan.choice(ways);
        let may_stall = checked.skip_instances().any(|it| checked.traits.instance(it).nullable);
        let body = self.repeat(any, (0, None), None, may_stall);
        (any != Plan::FAIL).then(|| self.plan.add_proc(Proc { body, ..Proc::default() }))
    }

    pub(super) fn then_end_token(&mut self, token: OpId, may_be_empty: bool, mode: Mode) -> OpId {
        let after = self.after_token(mode);
        self.plan.has_empty_nodes |= may_be_empty && mode != Mode::Lexical;
        match may_be_empty && mode == Mode::Plain {
            true => self.plan.add(Op::IfMoved(token, after)),
            false => self.plan.seq([token, after]),
        }
    }

    pub(super) fn after_token(&mut self, mode: Mode) -> OpId {
        match mode {
            Mode::Plain if self.plan.skip.is_some() => self.plan.add(Op::Skip),
            Mode::Plain | Mode::Tight => self.plan.add(Op::EndToken),
            Mode::Lexical => Plan::EMPTY,
        }
    }

    /// Tells the careful run what to call `body` where it is expected.
    pub(super) fn note_token(
        &mut self,
        body: OpId,
        text: &str,
        role: TokenRole,
        mode: Mode,
    ) -> OpId {
        if mode == Mode::Lexical {
            return body;
        }
        // In other notations, different tokens may be called the same.
        let identity =
            if self.is_yard() || role != TokenRole::Pattern { Plan::EMPTY } else { body };
        let tokens = &mut self.vocabulary.tokens;
        let token = *self
            .token_ids
            .entry((TokenInfo { text: text.to_owned(), role }, identity))
            .or_insert_with_key(|(info, _)| {
                tokens.push(info.clone());
                TokenId(tokens.len() as u32 - 1)
            });
        self.plan.add(Op::Token { token, body })
    }

    fn pattern(&mut self, op: OpId, text: &str, role: TokenRole, mode: Mode) -> OpId {
        let op = self.settled(op, mode);
        let token = self.token(op, text, role, LITERAL_KIND, mode);
        self.then_end_token(token, role == TokenRole::Recall, mode)
    }

    fn token(&mut self, op: OpId, text: &str, role: TokenRole, kind: KindId, mode: Mode) -> OpId {
        let op = self.note_token(op, text, role, mode);
        if mode == Mode::Lexical { op } else { self.listed(op, kind) }
    }

    /// `op`, as a leaf if the plan is to list every token.
    fn listed(&mut self, op: OpId, kind: KindId) -> OpId {
        if self.output == Output::Tokens { self.leaf(op, kind) } else { self.at_site(op) }
    }

    pub(super) fn at_site(&mut self, op: OpId) -> OpId {
        self.token_site.take().map_or(op, |site| self.leaf(op, site))
    }

    fn leaf(&mut self, body: OpId, kind: KindId) -> OpId {
        self.plan.add(Op::Leaf { tag: Tag { kind, field: NO_FIELD }, body })
    }

    /// Keeps a token from taking the line break on which an `INDENT` or a `DEDENT` waits.
    fn settled(&mut self, op: OpId, mode: Mode) -> OpId {
        if self.layout.is_none() || mode == Mode::Lexical {
            return op;
        }
        let settled = self.plan.layout(Layout::Settled);
        self.plan.seq([settled, op])
    }

    fn text(&mut self, literal: &Literal) -> OpId {
        if !literal.caseless {
            return self.plan.text(&literal.text);
        }
        let is_ascii_only = self.checked.grammar.notation.folds_only_ascii;
        let variants = |character: char| {
            let mut all = classes::case_variants(character);
            all.retain(|it| !is_ascii_only || it.eq_ignore_ascii_case(&character));
            Class::new(all.into_iter().map(|it| (it, it)))
        };
        let ops: Vec<OpId> =
            literal.text.chars().map(|it| self.plan.one_of(&variants(it))).collect();
        self.plan.seq(ops)
    }

    fn keyword(&mut self, literal: &Literal) -> OpId {
        let text = self.text(literal);
        match self.word_end() {
            WordEnd::Before(boundary) => self.plan.seq([text, boundary]),
            WordEnd::SameAs(word) => self.plan.add(Op::Same(text, word)),
        }
    }

    /// A literal that is no keyword. If it ends in a word, that must be whole too.
    fn sign(&mut self, literal: &Literal, mode: Mode) -> OpId {
        let tail = self
            .checked
            .word_tails
            .get(literal)
            .filter(|_| mode == Mode::Plain && self.word().is_some());
        let Some((head, tail)) = tail.map(|&it| literal.text.split_at(it)) else {
            return self.text(literal);
        };
        let [head, tail] = [head, tail].map(|it| Literal { text: it.into(), ..*literal });
        let ops = [self.text(&head), self.keyword(&tail)];
        self.plan.seq(ops)
    }

    /// Fails before a digit or a name, after a token that `whole` lists.
    pub(super) fn end_of_whole(&mut self, instance: usize) -> OpId {
        let name = self.checked.name_of(instance);
        if self.checked.grammar.whole_tokens.iter().all(|it| it.text != name) {
            return Plan::EMPTY;
        }
        let word = self.word().map(|it| self.unreserved(it));
        let followers = [self.plan.one_of(&Class::new([('0', '9')])), word.unwrap_or(Plan::FAIL)];
        let any = self.plan.choice(followers);
        let none = self.plan.not(any);
        self.note_token(
            none,
            &format!("the end of the {}", name.replace('_', " ").trim()),
            TokenRole::End,
            Mode::Plain,
        )
    }

    /// The `word` rule, which takes keywords too.
    fn word(&mut self) -> Option<OpId> {
        let word = self.checked.word_instance().filter(|_| self.has_words)?;
        let word = self.proc(Wanted::Rule(word, NO_FIELD));
        Some(self.plan.call(word, Limit::Inherited))
    }

    fn unreserved(&mut self, word: OpId) -> OpId {
        if self.reserved_keywords().next().is_none() {
            return word;
        }
        let reserved = self.proc(Wanted::Reserved);
        let reserved = self.plan.call(reserved, Limit::Inherited);
        self.plan.add(Op::Word { body: word, reserved })
    }

    fn word_end(&mut self) -> WordEnd {
        let found = self.word_end.unwrap_or_else(|| self.find_word_end());
        *self.word_end.insert(found)
    }

    fn reserved_keywords(&self) -> impl Iterator<Item = &'a Literal> + use<'a> {
        self.keywords.iter().filter(|&(_, &reserved)| reserved).map(|(keyword, _)| keyword)
    }

    fn find_word_end(&mut self) -> WordEnd {
        let word = self.checked.word_instance().expect("there are keywords");
        let repeated = |expr: &Expr, least| match &expr.kind {
            ExprKind::Repeat { body, min, max: None, separator: None } if *min == least => {
                self.as_class(body, 0)
            }
            _ => None,
        };
        let rest = match &self.checked.instances.all[word].alternatives[..] {
            [only] => match only.items() {
                [all] => repeated(all, 1),
                [first, rest] => self.as_class(first, 0).and_then(|_| repeated(rest, 0)),
                _ => None,
            },
            _ => None,
        };
        let Some(rest) = rest else {
            return WordEnd::SameAs(self.word().expect("there are keywords"));
        };
        let more = self.plan.one_of(&rest);
        WordEnd::Before(self.plan.not(more))
    }

    /// The class that `expr` amounts to, if it always matches one character.
    fn as_class(&self, expr: &Expr, depth: usize) -> Option<Class> {
        let any_of = |branches: &[Expr], depth| {
            branches.iter().try_fold(Class::new([]), |so_far, branch| {
                Some(classes::union(&so_far, &self.as_class(branch, depth)?))
            })
        };
        match &expr.kind {
            ExprKind::Class { class, .. } => Some(class.clone()),
            ExprKind::Literal(Literal { text, caseless: false }) => {
                text.parse().ok().map(classes::single)
            }
            ExprKind::Choice(branches) => any_of(branches, depth),
            ExprKind::Use(used) if depth < MAX_SHAPE_DEPTH => {
                any_of(&self.checked.instances.all[used.instance].alternatives, depth + 1)
            }
            _ => None,
        }
    }
}
