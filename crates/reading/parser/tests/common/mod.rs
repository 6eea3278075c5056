//! Runs one grammar in every way that there is, and holds the ways to one another.

use langyard_grammar::{Checked, Compiled, Entry, Lowered, Optimizations};
use langyard_parser::{Engine, Engines};
use langyard_syntax::Diagnostic;
use langyard_syntax::flat::FlatTree;
use langyard_vm::{Limits, Parsed, parse_unoptimized};

pub struct AllEngines {
    pub checked: Checked,
    lowered: Lowered,
    /// The first has every optimization. The flag says whether to run it natively too.
    parsers: Vec<(Optimizations, Engines, bool)>,
}

impl AllEngines {
    /// All optimizations, none, and each one off. Compiling to machine code is slow, so `is_native`
    /// picks by number which of these are.
    pub fn new(
        source: &str,
        entry: impl FnOnce(&Checked) -> Entry,
        is_native: impl Fn(u32) -> bool,
    ) -> Result<Self, Vec<Diagnostic>> {
        let checked = Checked::from_yard(source)?;
        let lowered = checked.lower(entry(&checked))?;
        let all_but_one = (0..Optimizations::COUNT).map(|pass| !(1 << pass));
        let mut parsers = Vec::new();
        for (index, bits) in (0..).zip([u8::MAX, 0].into_iter().chain(all_but_one)) {
            let passes = Optimizations::from_bits(bits);
            let Compiled { careful, fast, vocabulary } = lowered.clone().compile(passes);
            let parser = Engines::new(careful, fast, vocabulary);
            let is_native = cfg!(feature = "native") && is_native(index);
            if is_native {
                parser.prepare(Engine::Native).expect("the module is valid");
            }
            parsers.push((passes, parser, is_native));
        }
        Ok(Self { checked, lowered, parsers })
    }

    /// The result on which all ways agree. With `must_finish`, machine code may not give up on a
    /// text that matches.
    pub fn parse(&self, text: &str, depth: u32, must_finish: bool) -> Result<Parsed, String> {
        let limits = Limits::new(text, depth);
        let first = self.parsers[0].1.vm();
        let expected = first.parse(text, limits);
        let is_valid = expected.errors.is_empty();
        let compare = |way: &str, actual: Parsed| {
            let agrees = is_valid && actual.errors.is_empty() && actual.nodes == expected.nodes;
            match agrees {
                true => Ok(()),
                false => Err(format!(
                    "{way} gives {}\nbut the VM gives {}",
                    self.show(text, &actual),
                    self.show(text, &expected)
                )),
            }
        };
        if is_valid {
            compare(
                "the careful run",
                first.parse_carefully(text, Limits { budget: -1, ..limits }, None),
            )?;
            compare(
                "a half careful run",
                first.parse_carefully(text, limits, Some(text.len() / 2)),
            )?;
        }
        match parse_unoptimized((&self.lowered.plan, &self.lowered.vocabulary), text, limits) {
            Some(parsed) => compare("the unoptimized run", parsed)?,
            None if is_valid => return Err("the unoptimized run fails".to_owned()),
            None => {}
        }
        for (passes, parser, is_native) in &self.parsers {
            match parser.vm().parse_fast(text, limits) {
                Ok(nodes) => compare(&format!("the VM with {passes:?}"), first.success(nodes))?,
                Err(Some(_)) if is_valid => return Err(format!("the VM with {passes:?} fails")),
                Err(_) => {}
            }
            match is_native.then(|| parser.parse_natively(text, Engine::Native, limits)) {
                Some(Some(nodes)) => {
                    compare(&format!("machine code with {passes:?}"), first.success(nodes))?
                }
                Some(None) if is_valid && must_finish => {
                    return Err(format!("machine code with {passes:?} fails"));
                }
                _ => {}
            }
        }
        check_shape(&self.tree(text, &expected))?;
        Ok(expected)
    }

    pub fn tree<'a>(&'a self, text: &'a str, parsed: &Parsed) -> FlatTree<'a> {
        FlatTree::new(text, parsed.nodes.clone(), &self.checked.node_names)
    }

    fn show(&self, text: &str, parsed: &Parsed) -> String {
        format!("{} {:?} {:?}", self.tree(text, parsed).root(), parsed.nodes, parsed.errors)
    }
}

/// Children lie inside their parents, in order, and tokens have none.
fn check_shape(tree: &FlatTree<'_>) -> Result<(), String> {
    for node in tree.nodes() {
        let mut reached = node.span().start;
        for child in node.children() {
            if node.is_token() || child.span().start < reached || child.parent() != Some(node) {
                return Err(format!("{child:?} is out of place in {node:?}"));
            }
            reached = child.span().end;
        }
        if reached > node.span().end || tree.text().get(node.span().range()).is_none() {
            return Err(format!("{node:?} has a wrong span"));
        }
    }
    Ok(())
}
