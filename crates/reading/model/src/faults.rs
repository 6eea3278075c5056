//! What is wrong with the names of one file.

use langyard_syntax::{Diagnostic, Label, Span, closest, list};

use crate::MAX_LEVELS;
use crate::index::{FileId, ROOT, Target};
use crate::lookup::{Miss, Query, Wanted, Why, among};
use crate::naming::Sharing;
use crate::resolver::{Holder, Resolver};
use crate::unit::{Declaration, Role};

/// So many names are compared for suggestions, until a file changes.
const MAX_COMPARED: usize = 1_000_000;

impl<'a> Resolver<'a> {
    /// In a file with syntax errors, the recovered tree may have any name in the wrong scope. So it gets none.
    pub fn faults(&mut self, file: FileId) -> Vec<Diagnostic> {
        let unit = self.index.unit(file);
        let mut found = unit.faults.clone();
        if unit.is_broken {
            return found;
        }
        // What is further left in a chain such as `a.b.c` is needed first.
        let mut order = Vec::from_iter(0..unit.references.len() as u32);
        order.sort_by_key(|&it| unit.references[it as usize].node);
        for reference in order {
            found.extend(
                self.resolve(file, reference)
                    .err()
                    .and_then(|miss| self.explain(file, reference, miss)),
            );
        }
        found.extend(
            (0..unit.declarations.len() as u32)
                .filter_map(|id| self.duplicate(file, id).or_else(|| self.namesake(file, id))),
        );
        found.extend(
            (0..unit.scopes.len() as u32).filter_map(|scope| self.inheritance_fault(file, scope)),
        );
        found.extend(self.import_cycles(file));
        found.sort_by_key(|it| it.span.start);
        found
    }

    fn explain(&mut self, file: FileId, reference: u32, miss: Miss) -> Option<Diagnostic> {
        let (index, unit, query) = (self.index, self.index.unit(file), self.query(file, reference));
        let written = unit.text(query.own.span);
        let at = |segment: u32| {
            let span = unit.segments[segment as usize].span;
            (span, unit.text(span), segment + 1 == query.own.segments.end)
        };
        let whole = |message: String| Some(Diagnostic::error(query.own.span, message));
        match miss {
            Miss::Doubt => None,
            Miss::Unknown { segment, .. }
            | Miss::Unfit(segment, ..)
            | Miss::Ambiguous(segment, _)
                if self.is_in_doubt(&query, segment) =>
            {
                None
            }
            Miss::Unknown { segment, owner } => Some(self.unknown(&query, segment, owner)),
            Miss::Unfit(segment, target, why) => {
                let (span, name, is_last) = at(segment);
                let kind = with_article(index.kind(target));
                let message = match why {
                    Why::Kind if let Some(error) = self.not_imported(&query, span) => {
                        return Some(error);
                    }
                    Why::Kind if is_last && let Wanted::Kinds(kinds) = query.wanted => {
                        let kinds = Vec::from_iter(
                            kinds
                                .iter()
                                .map(|&it| with_article(&index.naming.kinds[usize::from(it)])),
                        );
                        format!("`{name}` is {kind}, and not {}", list(&kinds, "or"))
                    }
                    Why::Kind => format!("`{name}` is {kind}, which has no members"),
                    Why::Private => match index.owner(target) {
                        Some(owner @ Target::Declaration(..)) => {
                            format!("`{name}` is private to `{}`", index.name(owner))
                        }
                        _ => format!("`{name}` is private to its file"),
                    },
                    Why::Later => format!("`{name}` is used before it is declared"),
                };
                Some(self.pointing(file, Diagnostic::error(span, message), target, "declared here"))
            }
            Miss::Ambiguous(segment, both) => {
                let ((span, name, _), [one, other]) =
                    (at(segment), both.map(|it| index.qualified_name(it)));
                let choice = if one == other {
                    "two files declare it".into()
                } else {
                    format!("it may be `{one}` or `{other}`")
                };
                let error = Diagnostic::error(span, format!("`{name}` is ambiguous: {choice}"));
                Some(self.pointing(
                    file,
                    self.pointing(file, error, both[0], "one is here"),
                    both[1],
                    "the other is here",
                ))
            }
            Miss::NoFile(path) => whole(match &index.located(file)[path] {
                Err(Some(why)) => why.clone(),
                _ => format!("there is no file `{}`", at(query.own.segments.start).1),
            }),
            Miss::NoOwner => whole(format!("`{written}` cannot be a member of what is no name")),
            Miss::Circular => whole(format!("`{written}` leads back to itself")),
            Miss::TooDeep => whole(format!(
                "`{written}` leads through too many other names: the limit is {MAX_LEVELS}"
            )),
        }
    }

    /// Whether a syntax error or a missing file may hide what the name means.
    fn is_in_doubt(&self, query: &Query<'_>, segment: u32) -> bool {
        let (index, key) =
            (self.index, &self.index.unit(query.file).segments[segment as usize].key);
        match &query.seen {
            None => index.broken.iter().any(|&it| index.unit(it).mentions(&index.naming, key)),
            Some(seen) => seen.iter().any(|&file| {
                let unit = index.unit(file);
                let hides = |(&path, located): (&u32, &crate::Located)| {
                    let role = unit.references[path as usize].role;
                    located.is_err() && matches!(role, Role::Path { is_seen: true, is_public, .. } if is_public || file == query.file)
                };
                unit.is_broken || unit.paths.iter().zip(index.located(file)).any(hides)
            }),
        }
    }

    fn unknown(&mut self, query: &Query<'a>, segment: u32, owner: Option<Target>) -> Diagnostic {
        let (index, unit) = (self.index, self.index.unit(query.file));
        let (span, is_last) =
            (unit.segments[segment as usize].span, segment + 1 == query.own.segments.end);
        if let Some(error) = self.not_imported(query, span) {
            return error;
        }
        let kinds = query
            .wanted
            .kinds()
            .iter()
            .filter(|_| is_last)
            .map(|&it| index.naming.kinds[usize::from(it)].replace('_', " "));
        let (name, kinds) = (unit.text(span), list(&Vec::from_iter(kinds), "or"));
        let what = format!("{kinds} `{name}`");
        let error = Diagnostic::error(
            span,
            match owner.filter(|&it| it != Target::Package(ROOT)) {
                Some(owner) => {
                    format!("`{}` has no {}", index.qualified_name(owner), what.trim_start())
                }
                None => format!("there is no {}", what.trim_start()),
            },
        );
        if self.links.spent > MAX_COMPARED {
            return error;
        }
        let query = Query {
            wanted: if is_last { query.wanted } else { Wanted::Qualifier(&[]) },
            ..query.clone()
        };
        if owner.is_none()
            && let Some(elsewhere) = self.elsewhere(&query, segment)
        {
            return error.did_you_mean(Some(&index.qualified_name(elsewhere)));
        }
        let keys = self.keys(&query, owner);
        self.links.spent += 4 * keys.len();
        let hits =
            keys.into_iter().filter_map(|key| self.look_up(&query, owner, key, segment).ok());
        let names = Vec::from_iter(hits.map(|it| index.name(it.named)));
        error.did_you_mean(closest(name, names))
    }

    /// A declaration of that very name and of the right kind, in a package that is not open here.
    fn elsewhere(&mut self, query: &Query<'a>, segment: u32) -> Option<Target> {
        let (index, key) =
            (self.index, &self.index.unit(query.file).segments[segment as usize].key);
        self.links.spent += index.packages.len();
        let packages = (0..).zip(&index.packages).filter(|it| it.1.members.contains_key(key));
        let found = packages
            .filter_map(|it| self.look_up(query, Some(Target::Package(it.0)), key, segment).ok());
        found.map(|it| it.named).next()
    }

    fn not_imported(&mut self, query: &Query<'a>, span: Span) -> Option<Diagnostic> {
        (self.index.naming.sharing == Sharing::Imported).then_some(())?;
        let target @ Target::Declaration(file, _) =
            self.follow(Query { seen: None, ..query.clone() }, |_, _, _| {}).ok()?
        else {
            return None;
        };
        let (name, other) =
            (self.index.unit(query.file).text(query.own.span), &self.index.unit(file).source.name);
        let message = match self.index.located(query.file).contains(&Ok(file)) {
            true => format!(
                "`{name}` is declared in {other}, which this file imports only under another name, or in part"
            ),
            false => format!("`{name}` is declared in {other}, which this file does not import"),
        };
        let error = Diagnostic::error(span, message);
        Some(self.pointing(query.file, error, target, "declared here"))
    }

    /// It is reported at the later of two in one file, and else in each file that sees the other.
    fn duplicate(&mut self, file: FileId, id: u32) -> Option<Diagnostic> {
        let (index, it, seen) = (self.index, self.index.declaration(file, id), self.seen(file));
        let slot = index
            .package_of(file, it.scope)
            .and_then(|package| index.packages[package as usize].members.get(&it.name.key));
        let alone = Some([file].into());
        let others: Box<dyn Iterator<Item = (FileId, u32)>> = match slot {
            Some(slot) if slot.declared.len() == 1 && slot.package.is_none() => return None,
            Some(slot) => Box::new(among(
                &slot.declared,
                if it.kind.is_some() && !it.is_private { &seen } else { &alone },
            )),
            None => match &index.unit(file).table[&(it.scope, it.name.key.clone())][..] {
                [_] => return None,
                all => Box::new(all.iter().map(|&other| (file, other))),
            },
        };
        let is_earlier = |&(other_file, other): &(FileId, u32)| match other_file == file {
            true => other < id,
            false => !index.is_prelude(other_file) && !index.unit(other_file).is_broken,
        };
        let mut others =
            others.take(MAX_LEVELS).filter(is_earlier).filter(|&(other_file, other)| {
                let other = index.declaration(other_file, other);
                other_file == file || other.kind.is_some() && !other.is_private
            });
        let meaning = |this: &mut Self, file: FileId, id: u32, it: &Declaration| match it.import {
            Some((reference, _)) => this.target(file, reference),
            None => Some(Target::Declaration(file, id)),
        };
        let own = meaning(self, file, id, it)?;
        let namespace = |target| {
            if let Target::Declaration(file, id) = target {
                index.declaration(file, id).namespace
            } else {
                0
            }
        };
        let first = others.find(|&(other_file, other)| {
            let meant = meaning(self, other_file, other, index.declaration(other_file, other));
            meant.is_some_and(|it| it != own && namespace(it) == namespace(own))
        });
        let package = slot.and_then(|it| it.package).filter(|&package| {
            it.kind.is_some() && among(index.mentions_of_package(package), &seen).next().is_some()
        });
        let first = first
            .map(|(file, id)| Target::Declaration(file, id))
            .or(package.map(Target::Package))?;
        let error = Diagnostic::error(
            it.name.span,
            format!("`{}` is declared twice", index.name(Target::Declaration(file, id))),
        );
        Some(self.pointing(file, error, first, "also here"))
    }

    /// Two files of one package may never see each other, but what is made from both has the name twice.
    fn namesake(&mut self, file: FileId, id: u32) -> Option<Diagnostic> {
        let (index, own) = (self.index, self.index.declaration(file, id));
        let is_public = |it: &Declaration| it.kind.is_some() && !it.is_private;
        let package =
            index.package_of(file, own.scope).filter(|&it| it != ROOT && is_public(own))?;
        let all = &index.packages[package as usize].members.get(&own.name.key)?.declared;
        let &(other_file, other) = all.iter().take(MAX_LEVELS).find(|&&(other_file, other)| {
            let other = index.declaration(other_file, other);
            other_file < file
                && !index.is_prelude(other_file)
                && !index.unit(other_file).is_broken
                && is_public(other)
                && other.namespace == own.namespace
        })?;
        let name = index.qualified_name(Target::Declaration(file, id));
        let warning = Diagnostic::warning(own.name.span, format!("`{name}` is declared twice"));
        Some(self.pointing(file, warning, Target::Declaration(other_file, other), "also here"))
    }

    fn inheritance_fault(&mut self, file: FileId, scope: u32) -> Option<Diagnostic> {
        let (index, unit, own) = (self.index, self.index.unit(file), Holder::Scope(file, scope));
        let (bases, owner) =
            (&unit.scopes[scope as usize].bases, unit.scopes[scope as usize].owner);
        let first = bases.first()?.0;
        let name = owner
            .map_or("this".into(), |id| format!("`{}`", index.name(Target::Declaration(file, id))));
        let at = |base: u32, message| {
            Some(Diagnostic::error(unit.references[base as usize].span, message))
        };
        let lineage = self.lineage(own)?;
        if !lineage.holders.contains(&own) {
            return lineage.is_too_long.then(|| {
                at(first, format!("{name} has too many ancestors: the limit is {MAX_LEVELS}"))
            })?;
        }
        bases.iter().find_map(|&(base, is_inherited)| {
            let fault =
                if is_inherited { "inherits from itself" } else { "has itself as its type" };
            let target = self.target(file, base)?;
            match self.holder(target)? {
                holder if holder == own => at(base, format!("{name} {fault}")),
                holder if self.lineage(holder)?.holders.contains(&own) => {
                    at(base, format!("{name} {fault}, through `{}`", index.name(target)))
                }
                _ => None,
            }
        })
    }

    fn import_cycles(&mut self, file: FileId) -> Vec<Diagnostic> {
        let (index, unit) = (self.index, self.index.unit(file));
        let mut is_in_cycle = |other: FileId| {
            let cycles = self.links.cycles.get_or_insert_with(|| {
                let imported =
                    |file| index.located(file).iter().flatten().map(|&it| it as usize).collect();
                let (graph, mut numbers) = (
                    Vec::from_iter((0..index.file_count()).map(imported)),
                    vec![0; index.files.len()],
                );
                for (number, members) in langyard_plan::components(&graph).into_iter().enumerate() {
                    members.into_iter().for_each(|it| numbers[it] = number);
                }
                numbers
            });
            cycles[file as usize] == cycles[other as usize]
        };
        let paths =
            unit.paths.iter().map(|&it| &unit.references[it as usize]).zip(index.located(file));
        let cyclic = paths.filter(|(path, located)| {
            matches!(path.role, Role::Path { is_acyclic: true, .. })
                && located.as_ref().is_ok_and(|&it| is_in_cycle(it))
        });
        cyclic
            .map(|it| {
                Diagnostic::error(
                    it.0.span,
                    "this import leads back to this file, and imports cannot form a cycle",
                )
            })
            .collect()
    }

    fn pointing(
        &self,
        file: FileId,
        mut error: Diagnostic,
        target: Target,
        message: &str,
    ) -> Diagnostic {
        if let Some((other, span)) = self.place(target) {
            let mut label = Label::new(span, message);
            label.source = (other != file).then(|| self.index.unit(other).source.clone());
            error.labels.push(label);
        }
        error
    }

    /// Where a target's name is written. For a package, that is in its first file.
    pub fn place(&self, target: Target) -> Option<(FileId, Span)> {
        Some(match target {
            Target::Declaration(file, id) => (file, self.index.declaration(file, id).name.span),
            Target::Package(package) => {
                let &(file, segment) = self.index.mentions_of_package(package).first()?;
                (file, self.index.unit(file).segments[segment as usize].span)
            }
            Target::File(file) => (file, Span::default()),
        })
    }
}

fn with_article(kind: &str) -> String {
    format!(
        "{} {}",
        if kind.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" },
        kind.replace('_', " ")
    )
}
