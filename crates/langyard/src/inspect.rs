//! Rules about the structure of programs, such as a teacher sets for an exercise.
//!
//! ```
//! use langyard::Grammar;
//! use langyard::inspect::{Inspector, Rule};
//!
//! let text = "int total(int n) { while (n > 9) { n := n / 2; }; return n; };
//!             void report() { print(total(40)); };";
//! let ast = Grammar::bundled("mini").unwrap().ast("a.mini", text)?;
//! let rules = [
//!     Rule::new("UsesLoop").binding("report"),
//!     Rule::new("Not:Intransitive:UsesLoop").binding("report"),
//! ];
//! let verdicts = Inspector::new().inspect(&ast, &rules);
//! assert!(verdicts.iter().all(|verdict| verdict.passed));
//! assert!(text[verdicts[0].span.unwrap().range()].starts_with("while"));
//! # Ok::<(), langyard::Error>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use langyard_analysis::inspect::{self, Parameter, Program};
use langyard_grammar::ir::ScriptKind;
use serde::{Deserialize, Deserializer, Serialize};

use crate::ast::Node;
use crate::scripts::{Check, run_checks};
use crate::surroundings::Surroundings;
use crate::{Ast, Error, Span};

/// Old names that ask about the binding itself, each with what it is now. The binding becomes the
/// last argument.
const ABOUT_THE_BINDING: [(&str, &str, usize); 5] = [
    ("HasBinding", "Declares", 0),
    ("HasVariable", "DeclaresVariable", 0),
    ("HasTypeSignature", "DeclaresTypeSignature", 0),
    ("HasTypeDeclaration", "DeclaresTypeAlias", 0),
    ("HasArity", "DeclaresComputationWithArity", 1),
];

/// What a program is expected to have, or not to have. Through serde, it is a map with the key
/// `inspection`, `pattern` or `script`, and optionally `binding`, `args`, `expected` and `message`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    inspection: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    script: Option<String>,
    /// What the script walks, if not the syntax tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    walks: Option<Walks>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    binding: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "texts")]
    args: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "stated")]
    expected: Option<bool>,
    /// A misspelt key would silently change what a rule asks.
    #[serde(flatten, skip_serializing)]
    unknown: BTreeMap<String, Ignored>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Walks {
    Tree,
    Ast,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Ignored;

/// A key that was left empty must not pass for `true`.
fn stated<'de, D: serde::Deserializer<'de>>(expected: D) -> Result<Option<bool>, D::Error> {
    let empty = || serde::de::Error::custom("`expected` must be true or false");
    Option::deserialize(expected)?.map(Some).ok_or_else(empty)
}

/// How a program fares with one [`Rule`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the inspection found what it looks for.
    pub actual: bool,
    /// Whether that is what the rule expects.
    pub passed: bool,
    /// What decided it: the node that was found, or else the code that was searched. There is none
    /// if the program does not define the binding.
    pub span: Option<Span>,
    /// What is wrong with the rule. It then has not passed.
    pub error: Option<String>,
    /// If it has not passed, what the rule or its script has to say to the student.
    pub message: Option<String>,
}

/// Checks programs against rules.
#[derive(Clone, Default)]
pub struct Inspector {
    own: BTreeMap<String, Arc<Test>>,
    scripts: BTreeMap<String, Arc<Check>>,
}

type Test = dyn Fn(Node<'_>, &[String]) -> bool + Send + Sync;

/// A rule, with its prefixes and its old names taken apart.
#[doc(hidden)]
pub struct Question<'a> {
    pub name: &'a str,
    pub binding: Option<&'a str>,
    pub arguments: Vec<String>,
    pub is_transitive: bool,
    pub expected: bool,
    pub pattern: Option<&'a str>,
    pub script: Option<&'a str>,
}

/// Every inspection with its arguments and its meaning, as tables in Markdown.
pub fn reference() -> String {
    inspect::reference()
}

impl Rule {
    /// A rule that expects `inspection`, written `[Not:][Intransitive:]Name[:argument…]`, to hold
    /// somewhere in the program.
    pub fn new(inspection: impl Into<String>) -> Self {
        Self {
            inspection: inspection.into(),
            pattern: None,
            script: None,
            walks: None,
            message: None,
            binding: None,
            args: Vec::new(),
            expected: None,
            unknown: BTreeMap::new(),
        }
    }

    /// A rule that expects code like this [pattern](crate::Grammar::pattern), in the program's own syntax.
    pub fn pattern(code: impl Into<String>) -> Self {
        Self { pattern: Some(code.into()), ..Self::new("") }
    }

    /// Searches only the definitions of this name, and all that they reach.
    #[must_use]
    pub fn binding(self, name: impl Into<String>) -> Self {
        Self { binding: Some(name.into()), ..self }
    }

    /// Adds an argument.
    #[must_use]
    pub fn argument(mut self, argument: impl Into<String>) -> Self {
        self.args.push(argument.into());
        self
    }

    /// Whether the inspection is to hold.
    #[must_use]
    pub fn expected(self, expected: bool) -> Self {
        Self { expected: Some(expected), ..self }
    }

    #[doc(hidden)]
    pub fn question(&self) -> Question<'_> {
        let (mut parts, mut expected, mut is_transitive) = (
            self.inspection.split(':').map(str::trim).peekable(),
            // What a script reports is a fault.
            self.expected.unwrap_or(self.script.is_none()),
            true,
        );
        while let Some(prefix) =
            parts.next_if(|part| matches!(*part, "Not" | "Except" | "Intransitive"))
        {
            if prefix == "Intransitive" { is_transitive = false } else { expected = !expected }
        }
        let mut name = parts.next().unwrap_or_default();
        let mut arguments: Vec<String> =
            parts.map(str::to_owned).chain(self.args.iter().cloned()).collect();
        let binding = self.binding.as_deref().map(|binding| {
            binding
                .strip_prefix("Intransitive:")
                .inspect(|_| is_transitive = false)
                .unwrap_or(binding)
        });
        let mut binding = binding.filter(|binding| !matches!(*binding, "" | "*"));
        if let Some(&(_, now, count)) = ABOUT_THE_BINDING.iter().find(|&&(old, ..)| old == name) {
            name = now;
            arguments.extend(
                binding
                    .take_if(|it| arguments.len() == count && !it.contains('.'))
                    .map(str::to_owned),
            );
        }
        let (pattern, script) = (self.pattern.as_deref(), self.script.as_deref());
        Question { name, binding, arguments, is_transitive, expected, pattern, script }
    }
}

/// On one line, as in `not Calls(print) in total`.
impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Question { name, binding, arguments, is_transitive, expected, pattern, script } =
            self.question();
        let sign = if expected == script.is_none() { "" } else { "not " };
        match pattern {
            Some(code) => {
                write!(formatter, "{sign}`{}`", Vec::from_iter(code.split_whitespace()).join(" "))?
            }
            None => write!(formatter, "{sign}{}", script.unwrap_or(name))?,
        }
        if !arguments.is_empty() {
            write!(formatter, "({})", arguments.join(", "))?;
        }
        binding.map_or(Ok(()), |binding| {
            write!(formatter, " in {binding}{}", if is_transitive { "" } else { " itself" })
        })
    }
}

impl Inspector {
    /// An inspector that knows the [built-in inspections](reference()).
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an inspection, or replaces one. `test` is handed each node that is searched, with the
    /// rule's arguments.
    #[must_use]
    pub fn inspection(
        mut self,
        name: &str,
        test: impl Fn(Node<'_>, &[String]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.own.insert(name.to_owned(), Arc::new(test));
        self
    }

    /// Adds a [check script](crate::Grammar::check_tree), for the rules whose `script` is `name`.
    ///
    /// # Errors
    ///
    /// If the script has errors of syntax or of names.
    pub fn script(mut self, name: &str, script: Ast) -> Result<Self, Error> {
        self.scripts.insert(name.to_owned(), Arc::new(Check::new(script, ScriptKind::TreeCheck)?));
        Ok(self)
    }

    /// Says what is wrong with a rule, before any program is read.
    ///
    /// # Errors
    ///
    /// If it names no inspection, has an unknown key, or its arguments do not fit.
    pub fn check(&self, rule: &Rule) -> Result<(), Error> {
        let Question { name, arguments, pattern, script, .. } = rule.question();
        if let Some(key) =
            rule.unknown.keys().find(|key| !matches!(key.as_str(), "name" | "description"))
        {
            return Err(Error::new(format!("a rule has no key `{key}`")));
        }
        if [!name.is_empty(), pattern.is_some(), script.is_some()].iter().filter(|&&it| it).count()
            != 1
        {
            return Err(Error::new(
                "a rule has one of the keys `inspection`, `pattern` and `script`",
            ));
        }
        if let Some(script) = script.filter(|&it| !self.scripts.contains_key(it)) {
            return Err(Error::new(format!("there is no script `{script}`")));
        }
        if name.is_empty() || self.own.contains_key(name) {
            return Ok(());
        }
        let inspection = inspect::find(name).map_err(Error::new)?;
        let is_matcher = |argument: &&String| {
            argument.starts_with("With") && inspection.parameters != [Parameter::Words]
        };
        match arguments.iter().skip(inspection.parameters.len()).find(is_matcher) {
            Some(matcher) => {
                Err(Error::new(format!("matchers such as `{matcher}` are not supported")))
            }
            None => inspection.check(&arguments).map_err(Error::new),
        }
    }

    /// A verdict for each rule, in their order.
    pub fn inspect(&self, ast: &Ast, rules: &[Rule]) -> Vec<Verdict> {
        let (whole, ast, host) = (ast, &ast.inner, langyard_runtime::Host::default());
        let program = Program::new(ast, &Surroundings::new(&host, None, ast));
        let everything = program.nodes(&[ast.root()], false);
        let judge = |rule: &Rule| {
            self.check(rule)?;
            let Question { name, binding, arguments, is_transitive, expected, .. } =
                rule.question();
            let bound = binding.map(|binding| program.definitions(binding));
            let reached = bound.as_ref().map(|bound| program.nodes(bound, is_transitive));
            let mut nodes = reached.as_ref().unwrap_or(&everything).iter().copied();
            let unexplained = |node| (ast.span(node), None);
            let found = match self.own.get(name) {
                _ if name.is_empty() => {
                    let searched =
                        reached.map(|it| outermost(it.into_iter().map(|it| ast.span(it))));
                    let is_searched =
                        |span: Span| searched.as_ref().is_none_or(|all| lies_in(all, span));
                    self.places(rule, whole)?.into_iter().find(|it| is_searched(it.0))
                }
                Some(test) => {
                    nodes.find(|&node| test(Node::new(ast, node), &arguments)).map(unexplained)
                }
                None => {
                    let inspection = inspect::find(name).map_err(Error::new)?;
                    inspection
                        .search(&program, bound.as_deref(), &arguments, nodes)
                        .map(unexplained)
                }
            };
            let searched = bound.map_or(Some(ast.root()), |bound| bound.last().copied());
            let (actual, (span, reported)) = (found.is_some(), found.unzip());
            let message =
                rule.message.clone().or(reported.flatten()).filter(|_| actual != expected);
            let span = span.or(searched.map(|node| ast.span(node)));
            Ok(Verdict { actual, passed: actual == expected, span, error: None, message })
        };
        let faulty = |error: Error| {
            let why = error.message().to_owned();
            Verdict { actual: false, passed: false, span: None, error: Some(why), message: None }
        };
        rules.iter().map(|rule| judge(rule).unwrap_or_else(faulty)).collect()
    }

    /// Where a rule's pattern fits, or where its script reports something, with what that says.
    fn places(&self, rule: &Rule, ast: &Ast) -> Result<Vec<(Span, Option<String>)>, Error> {
        let grammar = ast
            .grammar
            .as_ref()
            .ok_or_else(|| Error::new("this rule needs the program's text and its grammar"))?;
        let pattern = rule.pattern.as_ref().map(|code| grammar.pattern(code)).transpose()?;
        // Neither looks at a text with syntax errors.
        if !ast.errors().is_empty() {
            return Ok(Vec::new());
        }
        if let Some(pattern) = pattern {
            return Ok(pattern
                .find(&ast.source().text)?
                .into_iter()
                .map(|it| (it.span, None))
                .collect());
        }
        let kind = if rule.walks == Some(Walks::Ast) {
            ScriptKind::AstCheck
        } else {
            ScriptKind::TreeCheck
        };
        let scripts = Vec::from_iter(rule.script.as_ref().map(|name| (&*self.scripts[name], kind)));
        let host = langyard_runtime::Host::default();
        let found = run_checks(&scripts, (grammar, &ast.inner), || {
            Surroundings::new(&host, None, &ast.inner)
        });
        match found
            .iter()
            .find(|it| it.source.as_ref().is_some_and(|it| it.name != ast.source().name))
        {
            Some(failure) => Err(Error::new(&failure.message)),
            None => Ok(found.into_iter().map(|it| (it.span, Some(it.message))).collect()),
        }
    }
}

/// Those that lie in no other, in order.
fn outermost(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut spans: Vec<Span> = spans.collect();
    spans.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
    spans.dedup_by(|next, kept| next.end <= kept.end);
    spans
}

fn lies_in(outermost: &[Span], span: Span) -> bool {
    let before = &outermost[..outermost.partition_point(|it| it.start <= span.start)];
    before.last().is_some_and(|it| span.end <= it.end)
}

impl fmt::Debug for Inspector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Inspector").field("own", &self.own.keys()).finish()
    }
}

impl<'de> Deserialize<'de> for Ignored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde::de::IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

/// People write `args: [2]` for `args: ["2"]`.
fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let text = |value| match value {
        serde_json::Value::String(text) => Ok(text),
        serde_json::Value::Number(number) => Ok(number.to_string()),
        other => Err(serde::de::Error::custom(format!(
            "an argument must be a string or a number, not {other}"
        ))),
    };
    Option::<Vec<serde_json::Value>>::deserialize(deserializer)?
        .into_iter()
        .flatten()
        .map(text)
        .collect()
}
