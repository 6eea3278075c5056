//! What tests show of variables and their members, and the uses of what may be null.

use langyard_ast::{BinaryOp, Kind, NodeId, Symbol, UnaryOp, View};
use smallvec::SmallVec;

use super::Checker;
use super::table::{ANY, INT, NULL, Type, TypeId};
use crate::resolve::VariableId;

/// No more than this many facts are kept at once.
const MAX_NARROWED: usize = 64;
const MAX_PATH: usize = 8;

/// A variable that never changes, and the steps into it from the last one back.
pub type Path = (VariableId, SmallVec<[Step; 2]>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Key(Symbol),
    Index(i64),
    /// Stands for a test of its length, whatever the outcome.
    Length,
}

impl Checker<'_> {
    fn path(&self, mut node: NodeId) -> Option<Path> {
        let mut names = SmallVec::new();
        while names.len() < MAX_PATH {
            match self.ast.view(node) {
                View::Optional { access } => node = access,
                View::Member { object, name } => {
                    names.push(Step::Key(self.ast.name_symbol(name)?));
                    node = object;
                }
                View::Index { object, index } => {
                    names.push(match self.ast.view(index) {
                        View::Int { value } => Step::Index(value),
                        View::String { value } => Step::Key(value),
                        _ => return None,
                    });
                    node = object;
                }
                View::Name { .. } | View::This => {
                    let id = self.resolution.variable_of(node)?;
                    let variable = &self.resolution.variables[id];
                    return (!variable.is_assigned && !variable.is_redeclared)
                        .then_some((id, names));
                }
                _ => return None,
            }
        }
        None
    }

    pub(super) fn narrowed_type(&self, node: NodeId) -> Option<TypeId> {
        let path = (!self.narrowed.is_empty()).then(|| self.path(node))??;
        self.narrowed.iter().rfind(|it| it.0 == path).map(|it| it.1)
    }

    /// Whether its type says all: it reads nothing that the program changes, of which a test or an
    /// assignment may have shown more than the checker keeps track of.
    pub(super) fn is_steady(&self, mut node: NodeId) -> bool {
        loop {
            node = match self.ast.view(node) {
                View::Optional { access } => access,
                View::Member { name, .. } if self.assigned_keys.contains(self.ast.name(name)) => {
                    return false;
                }
                View::Member { object, .. } => object,
                View::Name { .. } => {
                    return self.resolution.variable_of(node).is_none()
                        || self.path(node).is_some();
                }
                View::Index { object, .. }
                    if !self.assigns_elements && self.path(node).is_some() =>
                {
                    object
                }
                View::Index { .. } => return false,
                _ => return true,
            };
        }
    }

    /// The type without `Null`, after reporting a value that may be null where none will do.
    pub(super) fn require_present(&mut self, node: NodeId, found: TypeId) -> TypeId {
        if found == NULL || !self.types.members(found).contains(&NULL) {
            return found;
        }
        if self.checks.null_safety && self.is_steady(node) {
            let message = format!("{} may be null", self.quote(node).unwrap_or("this".into()));
            self.report(node, self.suspicion(node, message).with_help("test it for null first"));
        }
        self.types.without_null(found)
    }

    /// Runs `check` with what follows from `test` having this outcome.
    pub(super) fn given<T>(
        &mut self,
        test: NodeId,
        outcome: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mark = self.narrowed.len();
        self.narrow(test, outcome);
        let result = check(self);
        self.narrowed.truncate(mark);
        result
    }

    pub(super) fn narrow(&mut self, test: NodeId, outcome: bool) {
        let (ast, mut due) = (self.ast, vec![(test, outcome)]);
        for _ in 0..4 * MAX_NARROWED {
            let Some((test, outcome)) = due.pop() else { return };
            match ast.view(test) {
                View::Unary { op: UnaryOp::Not, operand } => due.push((operand, !outcome)),
                View::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right }
                    if outcome == (op == BinaryOp::And) =>
                {
                    due.extend([(right, outcome), (left, outcome)]);
                }
                View::Binary { op, left, right }
                    if let Some(list) = self.measured(left).or(self.measured(right))
                        && !matches!(op, BinaryOp::And | BinaryOp::Or)
                        && ast.kind(right) != Kind::Null =>
                {
                    self.narrowed.extend(self.length_path(list).map(|path| (path, ANY)));
                }
                View::Binary { op: op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right }
                    if let (
                        View::Call { callee, arguments: &[value] },
                        View::String { value: name },
                    ) = (ast.view(left), ast.view(right))
                        && ast.name(callee) == "type" =>
                {
                    let tested = self.types.builtin(ast.text(name), &[]);
                    tested
                        .into_iter()
                        .for_each(|it| self.keep(value, it, outcome == (op == BinaryOp::Equal)));
                }
                // A name for a test.
                View::Name { .. }
                    if let Some((id, _)) = self.path(test)
                        && let View::Variable { value: Some(value), .. }
                        | View::Constant { value: Some(value), .. } =
                            ast.view(self.resolution.variables[id].declaration)
                        && matches!(ast.view(value), View::Binary { op, .. } if op.is_test()) =>
                {
                    if outcome {
                        self.keep(test, NULL, false);
                    }
                    due.push((value, outcome));
                }
                View::Binary { op: op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right } => {
                    let are_equal = outcome == (op == BinaryOp::Equal);
                    for (subject, other) in [(left, right), (right, left)] {
                        match self.literal(other) {
                            Some(NULL) => self.keep(subject, NULL, are_equal),
                            Some(_) if are_equal => self.keep(subject, NULL, false),
                            _ => {}
                        }
                    }
                }
                View::Is { value, class } => {
                    let tested = match self.definition(class) {
                        Some(owner) => {
                            let arguments = vec![ANY; self.generics(owner).len()];
                            Some(self.types.add(Type::Instance(owner, arguments.into())))
                        }
                        None => self.types.builtin(ast.name(class), &[]),
                    };
                    tested.into_iter().for_each(|tested| self.keep(value, tested, outcome));
                }
                _ if outcome => self.keep(test, NULL, false),
                _ => {}
            }
        }
    }

    /// Notes that a path is or is not of the type `tested`.
    fn keep(&mut self, node: NodeId, tested: TypeId, is_it: bool) {
        let Some(path) = self.path(node).filter(|_| self.narrowed.len() < MAX_NARROWED) else {
            return;
        };
        // If `a?.b` is something, so is `a`.
        if let View::Optional { access } = self.ast.view(node)
            && let View::Member { object, .. } = self.ast.view(access)
            && is_it != (tested == NULL)
        {
            self.keep(object, NULL, false);
        }
        // It has been checked where it stands.
        let (reported, notes) = (self.found.len(), self.notes.take());
        let found = self.check(node);
        self.found.truncate(reported);
        self.notes = notes;
        let is_member = |this: &mut Self, member| {
            this.fits(member, tested) && (this.types.base(member) == INT) == (tested == INT)
        };
        let mut kept = self.types.members(found);
        kept.retain(|&mut member| is_member(self, member) == is_it);
        let narrowed = if kept.is_empty() && is_it { tested } else { self.types.union(kept) };
        // A member that is null now may be given a value next.
        let is_lasting = path.1.is_empty() || !is_it || self.is_steady(node);
        if found != ANY && narrowed != found && is_lasting {
            self.narrowed.push((path, narrowed));
        }
    }

    /// The list in `list.length`, `list.count()` or `len(list)`.
    fn measured(&self, node: NodeId) -> Option<NodeId> {
        let ast = self.ast;
        match ast.view(node) {
            View::Member { object, name } if ast.name(name) == "length" => Some(object),
            View::Call { callee, arguments: &[list] } if ast.name(callee) == "len" => Some(list),
            View::Call { callee, .. } if let View::Member { object, name } = ast.view(callee) => {
                (ast.name(name) == "count").then_some(object)
            }
            _ => None,
        }
    }

    fn length_path(&self, list: NodeId) -> Option<Path> {
        let (variable, mut steps) =
            self.path(list).filter(|_| self.narrowed.len() < MAX_NARROWED)?;
        steps.insert(0, Step::Length);
        Some((variable, steps))
    }

    /// Whether the list is written with elements, or the author has seen to its length.
    pub(super) fn is_filled(&self, list: NodeId) -> bool {
        matches!(self.ast.view(list), View::Array { items: [_, ..] })
            || self
                .length_path(list)
                .is_some_and(|path| self.narrowed.iter().any(|it| it.0 == path))
    }

    /// The type of the elements that pass a lambda, as far as its test shows.
    pub(super) fn passing(&mut self, lambda: NodeId, element: TypeId) -> TypeId {
        let View::Lambda { parameters: &[only], body, .. } = self.ast.view(lambda) else {
            return element;
        };
        let (variable, mark) = (
            self.ast.name_of(only).and_then(|it| self.resolution.variable_of(it)),
            self.narrowed.len(),
        );
        self.narrow(body, true);
        let shown = self.narrowed.split_off(mark).into_iter().filter(|it| Some(it.0.0) == variable);
        shown.fold(element, |element, ((_, steps), part)| self.with_part(element, &steps, part))
    }

    fn with_part(&mut self, whole: TypeId, steps: &[Step], part: TypeId) -> TypeId {
        match (steps.split_last(), self.types.get(whole)) {
            (None, _) => part,
            (Some((&Step::Key(key), inner)), Type::Shape(entries, closed)) => {
                let key = self.ast.text(key);
                let entry = |(own, it): &(std::rc::Rc<str>, TypeId)| {
                    (
                        own.clone(),
                        if **own == *key { self.with_part(*it, inner, part) } else { *it },
                    )
                };
                let entries: Vec<_> = entries.iter().map(entry).collect();
                self.types.shape(entries, closed)
            }
            _ => whole,
        }
    }

    /// Notes what is known once a statement has been passed, as after `if (x == null) { return; }`.
    pub(super) fn narrow_after(&mut self, mut statement: NodeId) {
        while let View::If { test, then, otherwise } = self.ast.view(statement) {
            match (self.leaves(then), otherwise) {
                (true, Some(otherwise)) => {
                    self.narrow(test, false);
                    statement = otherwise;
                }
                (true, None) => return self.narrow(test, false),
                (false, Some(otherwise)) if self.leaves(otherwise) => {
                    return self.narrow(test, true);
                }
                (false, _) => return,
            }
        }
    }

    /// Whether the code after it is never reached from it.
    fn leaves(&self, statement: NodeId) -> bool {
        let ast = self.ast;
        langyard_ast::with_stack(|| match ast.view(statement) {
            View::Call { callee, .. } => matches!(ast.name(callee), "throw" | "exit"),
            View::Discard { value: last }
            | View::Block { body: &[.., last] }
            | View::Sequence { body: &[.., last] } => self.leaves(last),
            View::If { then, otherwise: Some(otherwise), .. } => {
                self.leaves(then) && self.leaves(otherwise)
            }
            _ => matches!(
                ast.kind(statement),
                Kind::Return | Kind::Throw | Kind::Break | Kind::Continue
            ),
        })
    }
}
