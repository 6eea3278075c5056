//! The one form to which every notation is read.

use std::hash::{Hash, Hasher};

use langyard_plan::{Class, ModeChange, Stack};
use langyard_syntax::flat::KindId;
use langyard_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::modules::Modules;
use crate::notations::NotationInfo;

/// How deeply expressions may nest. The passes recurse on them.
pub const MAX_EXPR_DEPTH: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Grammar {
    /// The patterns of the names of files in the language.
    pub files: Vec<String>,
    pub rules: Vec<Rule>,
    pub soft_keywords: Vec<Name>,
    /// Those that every program has, whatever its `Program` says.
    pub settings: Vec<Name>,
    /// The tokens that may not run into a name or a digit.
    pub whole_tokens: Vec<Name>,
    /// The bracket pairs, if line breaks matter.
    pub layout: Option<Vec<[Name; 2]>>,
    /// Whether indentation does too.
    pub has_indentation: bool,
    /// Each line lists levels, tightest first.
    pub precedence: Vec<Vec<Level>>,
    /// Those of a module come after those of the modules that it uses.
    pub scripts: Vec<Script>,
    pub attributes: Vec<Attribute>,
    /// The words and strings of its `names` lines.
    pub name_options: Vec<Word>,
    /// The attributes about layout. Those of a `format` line name no rule.
    pub hints: Vec<Attribute>,
    /// Those of its `format` lines, each with its value.
    pub format_options: Vec<[Name; 2]>,
    /// What a hole in a pattern starts with, if that is not `$`.
    pub hole_sign: Option<Name>,
    /// The files in which all spans lie.
    pub modules: Modules,
    pub notation: &'static NotationInfo,
    /// The rule to start from, in a notation that has its own way to say.
    pub start: Option<usize>,
    /// Where the grammar does not do here what it does in the tool that it was written for.
    pub caveats: Vec<Diagnostic>,
    /// Without their marks. They are kept only for converting.
    pub comments: Vec<Name>,
    /// What its reader has found that is probably not meant.
    pub warnings: Vec<Diagnostic>,
    /// In a notation that splits a text into tokens first.
    pub lexer: Option<Lexer>,
    /// The alternatives that group to the right, where their order gives the precedence.
    pub right_associative: Vec<Span>,
    /// Whether it asks for the first reading of an ambiguous text.
    pub takes_first: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Lexer {
    /// The earlier is preferred.
    pub tokens: Vec<Token>,
    /// The name of the token that each literal of the rules stands for.
    pub literals: FxHashMap<Literal, String>,
    /// As in the [`Lexicon`](langyard_plan::Lexicon), with names for kinds.
    pub is_contextual: bool,
    pub end: Option<String>,
    pub indentation: Option<[String; 3]>,
}

/// One way to make a token.
#[derive(Clone, Debug)]
pub struct Token {
    /// If that does not begin as a name does, its leaves are of the kind `literal`.
    pub name: String,
    pub pattern: Expr,
    pub mode: u32,
    pub priority: i32,
    pub is_skipped: bool,
    /// Whether its text is only the beginning of the next token.
    pub is_beginning: bool,
    pub changes: Vec<ModeChange>,
}

/// An `@name` at the end of a rule, with what follows it.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub rule: Name,
    pub name: Name,
    pub words: Vec<Word>,
}

/// A word, a `|` or a string.
#[derive(Clone, Debug)]
pub struct Word {
    pub name: Name,
    pub is_string: bool,
}

/// A `prelude` or a `check` line.
#[derive(Clone, Debug)]
pub struct Script {
    pub kind: ScriptKind,
    pub path: Name,
    /// The grammar that `in` names.
    pub language: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    Prelude,
    TreeCheck,
    AstCheck,
}

/// A word or a string of the grammar, with its place.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    pub kind: RuleKind,
    pub parameters: Vec<Name>,
    /// What error messages call it.
    pub description: Option<String>,
    pub doc: String,
    pub alternatives: Vec<Expr>,
    /// Whether an alternative that is just a rule's name gives that rule's node.
    pub is_choice: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Plain,
    Tight,
    Token,
    Word,
    Skip,
    /// A rule of another notation. It skips and makes nodes only where its instances say so.
    Foreign(Modifier),
}

/// As pest has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Silent,
    Atomic,
    CompoundAtomic,
    NonAtomic,
}

#[derive(Clone, Debug)]
pub struct Level {
    pub associativity: Option<Associativity>,
    pub rules: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associativity {
    Left,
    Right,
    None,
}

/// Two expressions are equal wherever they stand.
#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
    /// What follows `=>`. It has no bearing on the syntax tree.
    pub action: Option<Box<Action>>,
    /// In the grammars for actions and for formatting, and in other notations, the kind of the node that a match leaves.
    pub site: Option<KindId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Literal(Literal),
    /// `source` is the class as it was written.
    Class {
        class: Class,
        source: String,
    },
    /// A rule, a parameter or a layout token.
    Name {
        name: String,
        arguments: Vec<Expr>,
    },
    Seq(Vec<Expr>),
    Choice(Vec<Expr>),
    Repeat {
        body: Box<Expr>,
        min: u32,
        max: Option<u32>,
        separator: Option<Box<Expr>>,
    },
    Look {
        body: Box<Expr>,
        negated: bool,
    },
    /// What follows `^` in its sequence.
    Commit(Box<Expr>),
    Label {
        label: String,
        body: Box<Expr>,
    },
    Recall(String),
    /// The start of the input.
    Start,

    // Only other notations have the next eight.
    /// A repetition that prefers fewer rounds.
    Lazy(Box<Expr>),
    /// A regular expression, as Python writes them.
    Regex(String),
    /// The body, unless it is one of the texts of `words`.
    Except {
        body: Box<Expr>,
        words: Box<Expr>,
    },
    /// Blanks and comments.
    Skip,
    Push(Box<Expr>),
    Stack(Stack),
    /// A token of this kind, from a lexer.
    Token(String),
    /// Says what the body leaves in the tree. Instances have sites instead.
    Shaped {
        shape: Shape,
        body: Box<Expr>,
    },
    // Only resolving makes the rest, which take the place of `Name`.
    Use(Use),
    Layout(LayoutToken),
    LineStart,
    /// The two ends of `LINES<…>`.
    Unbracket {
        begins: bool,
    },
    /// Fails if the limit excludes operators of this level.
    Binds {
        level: u16,
        prefix: bool,
    },
    /// Fails if the body, an operator that may not follow, matches.
    Unchained(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A node of this kind.
    Node(String),
    /// A token of this kind, whose value lacks what is omitted inside.
    Leaf(String),
    Omit,
    /// Nothing of its own. If the body makes no nodes, it is matched as one token, of this name.
    Lexeme(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    pub text: String,
    pub caseless: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub span: Span,
    pub kind: ActionKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ActionKind {
    /// A field, `text`, or a constructor without arguments.
    Name(String),
    /// The matched text, where no action is written and there is no child to pass on.
    Matched,
    Text(String),
    Number(String),
    Apply(String, Vec<Action>),
    List(Vec<Action>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub instance: usize,
    pub role: Role,
}

/// What a use of a rule has to do with operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Whole,
    /// `expr<rule>`, until the rule's level is known.
    TighterThan(usize),
    /// Takes only operators from this level up.
    Limited(u16),
    /// The last operand of an operator, which takes operators from this level up.
    Operand(u16),
    /// An operator, where its choice rule lists it.
    Listed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayoutToken {
    Newline,
    Indent,
    Dedent,
}

impl LayoutToken {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "NEWLINE" => Some(Self::Newline),
            "INDENT" => Some(Self::Indent),
            "DEDENT" => Some(Self::Dedent),
            _ => None,
        }
    }
}

impl Grammar {
    /// Whether the notation gives a name its meaning, if no rule does.
    pub fn provides(&self, name: &str) -> bool {
        match name {
            "START" | "LINE_START" => true,
            "NEWLINE" | "LINES" => self.layout.is_some(),
            "INDENT" | "DEDENT" => self.has_indentation,
            _ => false,
        }
    }
}

impl Token {
    pub fn new(name: impl Into<String>, pattern: Expr) -> Self {
        let (mode, priority, is_skipped, is_beginning, changes) = Default::default();
        Self { name: name.into(), pattern, mode, priority, is_skipped, is_beginning, changes }
    }
}

impl Rule {
    pub fn is_lexical(&self) -> bool {
        matches!(self.kind, RuleKind::Token | RuleKind::Word | RuleKind::Skip)
    }

    pub fn makes_node(&self) -> bool {
        !matches!(self.kind, RuleKind::Skip | RuleKind::Foreign(_))
            && !self.name.text.starts_with('_')
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.action == other.action
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.kind.hash(hasher);
    }
}

/// The expressions directly inside one, borrowed as `$iter` and `$deref` do.
macro_rules! children {
    ($kind:expr, $iter:ident, $deref:ident) => {{
        let (list, body, separator) = match $kind {
            ExprKind::Seq(list)
            | ExprKind::Choice(list)
            | ExprKind::Name { arguments: list, .. } => (Some(list), None, None),
            ExprKind::Repeat { body, separator, .. } => {
                (None, Some(body), separator.$iter().next())
            }
            ExprKind::Except { body, words } => (None, Some(body), Some(words)),
            ExprKind::Look { body, .. }
            | ExprKind::Lazy(body)
            | ExprKind::Commit(body)
            | ExprKind::Label { body, .. }
            | ExprKind::Push(body)
            | ExprKind::Shaped { body, .. }
            | ExprKind::Unchained(body) => (None, Some(body), None),
            ExprKind::Literal(_)
            | ExprKind::Class { .. }
            | ExprKind::Recall(_)
            | ExprKind::Start
            | ExprKind::Skip
            | ExprKind::Stack(_)
            | ExprKind::Token(_)
            | ExprKind::Regex(_)
            | ExprKind::Use(_)
            | ExprKind::Layout(_)
            | ExprKind::LineStart
            | ExprKind::Unbracket { .. }
            | ExprKind::Binds { .. } => (None, None, None),
        };
        list.into_iter().flatten().chain(body.into_iter().chain(separator).map(Box::$deref))
    }};
}

impl Expr {
    pub fn new(span: Span, kind: ExprKind) -> Self {
        Self { span, kind, action: None, site: None }
    }

    pub fn literal(span: Span, text: impl Into<String>) -> Self {
        Self::new(span, ExprKind::Literal(Literal { text: text.into(), caseless: false }))
    }

    pub fn name(span: Span, name: impl Into<String>) -> Self {
        Self::new(span, ExprKind::Name { name: name.into(), arguments: Vec::new() })
    }

    pub fn any(span: Span) -> Self {
        Self::new(span, ExprKind::Class { class: Class::any(), source: ".".to_owned() })
    }

    /// It matches nothing at all, not even the empty text.
    pub fn never(span: Span) -> Self {
        Self::new(span, ExprKind::Choice(Vec::new()))
    }

    /// A sequence or a choice, unless the list has just one part.
    pub fn list(span: Span, list: Vec<Self>, kind: fn(Vec<Self>) -> ExprKind) -> Self {
        <[Self; 1]>::try_from(list).map_or_else(|list| Self::new(span, kind(list)), |[only]| only)
    }

    pub fn negated(self) -> Self {
        Self::new(self.span, ExprKind::Look { body: Box::new(self), negated: true })
    }

    pub fn repeated(self, span: Span, (min, max): (u32, Option<u32>)) -> Self {
        Self::new(span, ExprKind::Repeat { body: Box::new(self), min, max, separator: None })
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self::new(self.span, ExprKind::Shaped { shape, body: Box::new(self) })
    }

    /// The branches of a choice, or else the expression itself.
    pub fn into_branches(self) -> Vec<Self> {
        match self.kind {
            ExprKind::Choice(branches) if self.site.is_none() && !branches.is_empty() => branches,
            _ => vec![self],
        }
    }

    /// This expression, with `action` to run after any that it has.
    pub fn with_action(self, action: Box<Action>) -> Self {
        let bare = match self.action {
            Some(_) => Self::new(self.span, ExprKind::Choice(vec![self])),
            None => self,
        };
        Self { action: Some(action), ..bare }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        children!(&self.kind, iter, as_ref)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        children!(&mut self.kind, iter_mut, as_mut)
    }

    /// Calls `visit` on this expression and on all inside it, parents first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children().for_each(|child| child.visit(visit));
    }

    /// Calls `visit` on this expression and on all inside it, children first.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        self.children_mut().for_each(|child| child.visit_mut(visit));
        visit(self);
    }

    pub fn depth(&self) -> usize {
        1 + self.children().map(Self::depth).max().unwrap_or(0)
    }

    pub fn size(&self) -> usize {
        1 + self.children().map(Self::size).sum::<usize>()
    }

    /// The parts of a sequence, or else the expression itself.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Seq(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The parts of this expression, after making it a sequence.
    pub fn items_mut(&mut self) -> &mut Vec<Self> {
        if !matches!(self.kind, ExprKind::Seq(_)) {
            self.kind = ExprKind::Seq(vec![Self::new(self.span, self.kind.clone())]);
        }
        let ExprKind::Seq(items) = &mut self.kind else { unreachable!("it was just made one") };
        items
    }

    /// The use of a rule, if that is all there is to this expression.
    pub fn as_use(&self) -> Option<Use> {
        match self.kind {
            ExprKind::Use(used) => Some(used),
            _ => None,
        }
    }

    pub fn unlabelled(&self) -> &Self {
        match &self.kind {
            ExprKind::Label { body, .. } => body.unlabelled(),
            _ => self,
        }
    }
}
