//! What a grammar says about the layout of its texts, by its shape or by hints.

use langyard_syntax::flat::KindId;

/// It stands for the sign of a hole while a pattern is parsed.
pub const HOLE_SIGN: char = '\u{7f}';

#[derive(Clone, Debug, Default)]
pub struct Sites {
    /// By the kind of a concrete node. The first is the root's.
    pub all: Vec<Site>,
    pub style: Style,
    /// The brackets that make an operand of anything, if there are such.
    pub group: Option<[String; 2]>,
    /// The tokens that formatting may add or remove.
    pub optional: Vec<String>,
    /// The pairs of signs that follow one another inside some token or comment.
    pub joined: Vec<[u8; 2]>,
    pub skips_spaces: bool,
    pub skips_line_breaks: bool,
    /// Whether there is a `NEWLINE`.
    pub has_lines: bool,
    pub has_indentation: bool,
    /// Whether nothing is known of statements and lists.
    pub is_plain: bool,
}

#[derive(Clone, Debug)]
pub struct Style {
    pub width: u32,
    /// In columns.
    pub indent: u32,
    pub uses_tabs: bool,
    /// How many stay between lines at the margin. Elsewhere it is one.
    pub blank_lines: u8,
    /// The spaces before a comment that ends a line of code.
    pub comment_gap: u8,
}

impl Default for Style {
    fn default() -> Self {
        Self { width: 100, indent: 4, uses_tabs: false, blank_lines: 1, comment_gap: 1 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub role: Role,
    /// What it is in the syntax tree, if anything.
    pub kind: Option<KindId>,
    pub before: Gap,
    pub after: Gap,
    pub is_keyword: bool,
    pub is_caseless: bool,
    /// Whether brackets around it change nothing but how it binds.
    pub is_operand: bool,
    /// Whether it is those brackets.
    pub is_group: bool,
    /// The kind that it has in brackets, if that is another.
    pub becomes: Option<KindId>,
    /// Tokens with the same number stand below one another.
    pub column: Option<u8>,
    pub list: List,
}

/// How the inside of brackets or of a node is broken into lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct List {
    /// Whether the opener follows a value without a blank, as in a call.
    pub applies: bool,
    /// Whether line breaks are skipped inside, even where they count outside.
    pub frees: bool,
    /// Whether statements inside may have lines of their own, even where line breaks count.
    pub takes_lines: bool,
    /// Whether it stays broken if its first break is in the text.
    pub stays: bool,
    /// Whether all that is inside is tried on one line of its own.
    pub packs: bool,
    /// Whether there is no break next to the brackets.
    pub hangs: bool,
    /// Whether it breaks if it holds several lists of a kind, each of several items.
    pub has_rows: bool,
    /// Whether the lines after the first start where that does.
    pub is_flush: bool,
    /// The same, but only where it starts a line.
    pub has_clauses: bool,
    /// Whether each line takes as many items as fit. If kinds are listed, all items must be of those.
    pub fills: Option<Vec<KindId>>,
    /// What follows the last item when each has a line, by its index among the optional tokens.
    pub trailing: Option<u8>,
    pub trails_single: bool,
    /// Whether the node has statements that `NEWLINE` ends.
    pub is_block: bool,
}

/// Of the two wishes for one gap, the later in this list wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    #[default]
    Space,
    /// A space if the text has any blank there.
    Kept,
    /// None, unless the token ends its node.
    Tight,
    Spaced,
    Glued,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    Token,
    Opener,
    Closer,
    /// A line may break after it.
    Separator,
    /// It stays on the line of the statement that it ends.
    Terminator,
    /// A line may break before it.
    Operator,
    /// The same, but only in a chain of calls.
    Dot,
    /// In a pattern.
    Hole,

    Comment,
    Newline,
    Indent,
    Dedent,
    /// The two ends of `LINES<…>`.
    Suspend,
    Resume,

    #[default]
    Node,
    /// Those of one level break together.
    Infix(u16),
    Postfix,

    // The rest are spans that the syntax tree has no node for.
    /// It has lines of its own.
    Statement,
    /// A line may break before it.
    Element,
    /// What breaks inside it does so on its own.
    Group,
    /// It gets brackets if it must break.
    Bracketable {
        is_list: bool,
    },
    /// It has blank lines around it.
    Apart,
    /// Its blanks are text.
    Verbatim,
}

impl Role {
    #[inline]
    pub fn is_token(self) -> bool {
        use Role::*;
        matches!(self, Token | Opener | Closer | Separator | Terminator | Operator | Dot | Hole)
    }

    /// Whether it is a leaf without text.
    #[inline]
    pub fn is_marker(self) -> bool {
        matches!(self, Self::Newline | Self::Indent | Self::Dedent | Self::Suspend | Self::Resume)
    }
}

impl Site {
    pub fn new(role: Role) -> Self {
        Self { role, ..Self::default() }
    }
}

/// The sites that every grammar has, after that of the root.
pub const COMMENT: KindId = 1;
pub const NEWLINE: KindId = 2;
