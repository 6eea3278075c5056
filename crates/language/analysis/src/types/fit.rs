//! Whether a value of one type may go where another is wanted.

use langyard_ast::{Kind, Setting, View};

use super::Checker;
use super::members::Member;
use super::table::{ANY, DECIMAL, FLOAT, INT, Type, TypeId, VOID};

/// Generic interfaces can lead to ever new pairs of types. Past these limits, a pair fits.
const MAX_DEPTH: usize = 64;
const MAX_PAIRS: usize = 100_000;

impl Checker<'_> {
    pub(super) fn fits(&mut self, found: TypeId, wanted: TypeId) -> bool {
        if found == wanted || found == ANY || wanted == ANY {
            return true;
        }
        if let Some(&known) = self.fitting.get(&(found, wanted)) {
            return known;
        }
        let (depth, pairs) = self.comparing;
        let pairs = if depth == 0 { 0 } else { pairs };
        if depth > MAX_DEPTH || pairs > MAX_PAIRS {
            return true;
        }
        self.fitting.insert((found, wanted), true);
        self.comparing = (depth + 1, pairs + 1);
        let fits = langyard_ast::with_stack(|| self.compare(found, wanted));
        self.comparing.0 = depth;
        self.fitting.insert((found, wanted), fits);
        fits
    }

    fn all_fit(&mut self, found: &[TypeId], wanted: &[TypeId]) -> bool {
        found.len() == wanted.len()
            && found.iter().zip(wanted).all(|(&found, &wanted)| self.fits(found, wanted))
    }

    fn compare(&mut self, found: TypeId, wanted: TypeId) -> bool {
        match (self.types.get(found), self.types.get(wanted)) {
            (Type::Union(members), _) => members.iter().all(|&member| self.fits(member, wanted)),
            (_, Type::Union(members)) => members.iter().any(|&member| self.fits(found, member)),
            (Type::Literal(base, _), Type::Basic(_)) => self.fits(base, wanted),
            (Type::Array(found), Type::Array(wanted))
            | (Type::Promise(found), Type::Promise(wanted))
            | (Type::Record(found), Type::Record(wanted)) => self.fits(found, wanted),
            (Type::Tuple(found), Type::Tuple(wanted)) => self.all_fit(&found, &wanted),
            (Type::Tuple(_), Type::AnyTuple) | (Type::AnyTuple, Type::Tuple(_)) => true,
            (Type::Shape(entries, _), Type::Record(wanted)) => {
                entries.iter().all(|&(_, value)| self.fits(value, wanted))
            }
            // A record may gain and lose keys, so only those that both have must agree.
            (Type::Shape(..) | Type::Record(_), Type::Shape(entries, _)) => {
                entries.iter().all(|(key, wanted)| {
                    self.member(found, key)
                        .is_none_or(|Member { value, .. }| self.fits(value, *wanted))
                })
            }
            (Type::Function(found), Type::Function(wanted)) => {
                let unbound: Vec<_> =
                    found.generics.iter().map(|&generic| (generic, ANY)).collect();
                let (count, result) =
                    (wanted.parameters.len(), self.types.substitute(found.result, &unbound));
                if self.ast.has(Setting::Curried) && found.parameters.len() != count {
                    return true;
                }
                (found.required <= count && (count <= found.parameters.len() || found.is_variadic))
                    && found.parameters.iter().zip(&wanted.parameters).all(|(&taken, &given)| {
                        let taken = self.types.substitute(taken, &unbound);
                        self.fits(given, taken)
                    })
                    && (wanted.result == VOID || self.fits(result, wanted.result))
            }
            (Type::Definition(_), Type::Function(_)) => {
                self.callable(found).is_some_and(|it| self.fits(it, wanted))
            }
            (_, Type::Instance(interface, _)) if interface.kind == Kind::Interface => {
                let ast = self.ast_of(interface);
                let View::Interface { members, .. } = ast.view(interface.node) else { return true };
                members.iter().filter_map(|&member| ast.name_of(member)).all(|name| {
                    match (self.member(found, ast.name(name)), self.member(wanted, ast.name(name)))
                    {
                        (Some(found), Some(wanted)) => self.fits(found.value, wanted.value),
                        (found, _) => found.is_some(),
                    }
                })
            }
            (Type::Instance(class, arguments), Type::Instance(other, wanted)) if class == other => {
                self.all_fit(&arguments, &wanted)
            }
            (Type::Instance(class, _), Type::Instance(ancestor, _)) => {
                self.lineage(class).into_iter().any(|it| it.is_none_or(|it| it == ancestor))
            }
            _ => found == INT && matches!(wanted, FLOAT | DECIMAL),
        }
    }
}
