//! All the files of a model, and the packages that they share.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::naming::Naming;
use crate::unit::{Declaration, Key, Unit};

pub type FileId = u32;
pub(crate) const ROOT: u32 = 0;

/// What a name can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Declaration(FileId, u32),
    Package(u32),
    File(FileId),
}

/// What has come of the path of a file. An error says why it could not be read, or with none, it does not exist.
pub type Located = Result<FileId, Option<String>>;

#[derive(Clone)]
pub struct Index {
    pub naming: Arc<Naming>,
    pub(crate) files: Vec<File>,
    pub(crate) packages: Vec<Package>,
    pub(crate) broken: BTreeSet<FileId>,
    pub(crate) preludes: Vec<FileId>,
}

#[derive(Clone)]
pub(crate) struct File {
    pub unit: Arc<Unit>,
    /// By scope, the package that it is.
    pub packages: Vec<Option<u32>>,
    /// By path.
    pub located: Vec<Located>,
}

/// Its lists are in order.
#[derive(Clone, Default)]
pub(crate) struct Package {
    pub parent: Option<u32>,
    pub name: String,
    /// Those that are in it, or in one inside it.
    pub files: Vec<(FileId, u32)>,
    pub members: HashMap<Key, Slot>,
}

#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub package: Option<u32>,
    pub declared: SmallVec<[(FileId, u32); 1]>,
}

impl Index {
    pub fn new(naming: Arc<Naming>) -> Self {
        let (files, broken, preludes) = Default::default();
        Self { naming, files, packages: vec![Package::default()], broken, preludes }
    }

    pub fn file_count(&self) -> FileId {
        self.files.len() as FileId
    }

    pub fn unit(&self, file: FileId) -> &Unit {
        &self.files[file as usize].unit
    }

    pub fn declaration(&self, file: FileId, id: u32) -> &Declaration {
        &self.unit(file).declarations[id as usize]
    }

    pub fn is_prelude(&self, file: FileId) -> bool {
        self.preludes.contains(&file)
    }

    /// Every file sees it, and may declare its names anew.
    pub fn mark_as_prelude(&mut self, file: FileId) {
        self.preludes.push(file);
    }

    /// Replaces a file, or adds the next one. Its paths are then [still to be located](Self::set_located).
    pub fn set(&mut self, file: FileId, unit: Unit) {
        let located = vec![Err(None); unit.paths.len()];
        let new = File { packages: vec![None; unit.scopes.len()], unit: unit.into(), located };
        if file < self.file_count() {
            self.register(file, false);
            self.files[file as usize] = new;
        } else {
            self.files.push(new);
        }
        self.register(file, true);
    }

    pub fn set_located(&mut self, file: FileId, located: Vec<Located>) {
        self.files[file as usize].located = located;
    }

    pub fn located(&self, file: FileId) -> &[Located] {
        &self.files[file as usize].located
    }

    /// Enters what a file gives to packages, or takes it out.
    fn register(&mut self, file: FileId, is_added: bool) {
        let unit = self.files[file as usize].unit.clone();
        _ = if is_added && unit.is_broken {
            self.broken.insert(file)
        } else {
            self.broken.remove(&file)
        };
        for (index, scope) in unit.scopes.iter().enumerate() {
            let Some(path) = &scope.package else { continue };
            let around =
                scope.parent.and_then(|it| self.files[file as usize].packages[it as usize]);
            let mut package = around.unwrap_or(ROOT);
            for (id, segment) in path.clone().zip(unit.segments(path)) {
                let next = self.packages.len() as u32;
                let slot =
                    self.packages[package as usize].members.entry(segment.key.clone()).or_default();
                let inner = *slot.package.get_or_insert(next);
                if inner == next {
                    self.packages.push(Package { parent: Some(package), ..Package::default() });
                }
                let Package { files, name, .. } = &mut self.packages[inner as usize];
                if files.is_empty() {
                    unit.text(segment.span).clone_into(name);
                }
                match files.binary_search(&(file, id)) {
                    Ok(place) => _ = files.remove(place),
                    Err(place) => files.insert(place, (file, id)),
                }
                package = inner;
            }
            self.files[file as usize].packages[index] = Some(package);
            for &id in &scope.members {
                let key = unit.declarations[id as usize].name.key.clone();
                let declared =
                    &mut self.packages[package as usize].members.entry(key).or_default().declared;
                match declared.binary_search(&(file, id)) {
                    Ok(place) => _ = declared.remove(place),
                    Err(place) => declared.insert(place, (file, id)),
                }
            }
        }
    }

    pub(crate) fn package_of(&self, file: FileId, scope: u32) -> Option<u32> {
        self.files[file as usize].packages[scope as usize]
    }

    /// A package and those around it.
    pub(crate) fn outward(&self, package: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(package), |&it| self.packages[it as usize].parent)
    }

    /// The files that name a package as theirs or as one around theirs, each with that segment.
    pub fn mentions_of_package(&self, package: u32) -> &[(FileId, u32)] {
        &self.packages[package as usize].files
    }

    /// The package that each segment of a file's own packages names.
    pub fn packages_in(&self, file: FileId) -> impl Iterator<Item = (u32, u32)> {
        let scopes = self.unit(file).scopes.iter().zip(&self.files[file as usize].packages);
        scopes
            .filter_map(|(scope, package)| scope.package.clone().zip(*package))
            .flat_map(|(path, package)| path.rev().zip(self.outward(package)))
    }

    pub fn name(&self, target: Target) -> &str {
        match target {
            Target::Declaration(file, id) => {
                self.unit(file).text(self.declaration(file, id).name.span)
            }
            Target::Package(package) => &self.packages[package as usize].name,
            Target::File(file) => &self.unit(file).source.name,
        }
    }

    /// What a target is a member of. A scope without a name is passed over.
    pub fn owner(&self, target: Target) -> Option<Target> {
        let owner = match target {
            Target::Declaration(file, id) => {
                let scopes = &self.unit(file).scopes;
                let around = std::iter::successors(Some(self.declaration(file, id).scope), |&it| {
                    scopes[it as usize].parent
                });
                around.into_iter().find_map(|it| {
                    let package = self.package_of(file, it).map(Target::Package);
                    package.or(scopes[it as usize].owner.map(|id| Target::Declaration(file, id)))
                })
            }
            Target::Package(package) => self.packages[package as usize].parent.map(Target::Package),
            Target::File(_) => None,
        };
        owner.filter(|&it| it != Target::Package(ROOT))
    }

    pub fn qualified_name(&self, target: Target) -> String {
        let mut parts = Vec::from_iter(
            std::iter::successors(Some(target), |&it| self.owner(it)).map(|it| self.name(it)),
        );
        parts.reverse();
        parts.join(&self.naming.separator)
    }

    /// The name of its kind.
    pub fn kind(&self, target: Target) -> &str {
        match target {
            Target::Declaration(file, id) => self
                .declaration(file, id)
                .kind
                .map_or("import", |it| &self.naming.kinds[usize::from(it)]),
            Target::Package(_) => "package",
            Target::File(_) => "file",
        }
    }

    /// The declaration that has this whole name. A prelude's comes last.
    pub fn find(&self, qualified: &str) -> Option<Target> {
        self.find_all(qualified)
            .into_iter()
            .min_by_key(|it| matches!(*it, Target::Declaration(file, _) if self.is_prelude(file)))
    }

    /// Whether another file has a declaration of the same whole name.
    pub fn has_namesake(&self, file: FileId, qualified: &str) -> bool {
        self.find_all(qualified).iter().any(|it| matches!(*it, Target::Declaration(other, _) if other != file && !self.is_prelude(other)))
    }

    fn find_all(&self, qualified: &str) -> Vec<Target> {
        let mut found = vec![Target::Package(ROOT)];
        for key in qualified.split(&*self.naming.separator).map(|it| self.naming.key(it)) {
            let members = |&owner: &Target| -> Vec<Target> {
                match owner {
                    Target::Package(package) => {
                        let slot = self.packages[package as usize]
                            .members
                            .get(&key)
                            .cloned()
                            .unwrap_or_default();
                        let declared = slot
                            .declared
                            .into_iter()
                            .map(|(file, id)| Target::Declaration(file, id));
                        declared.chain(slot.package.map(Target::Package)).collect()
                    }
                    Target::Declaration(file, id) => {
                        let inner = self.declaration(file, id).inner;
                        let all =
                            inner.and_then(|it| self.unit(file).table.get(&(it, key.clone())));
                        all.into_iter().flatten().map(|&id| Target::Declaration(file, id)).collect()
                    }
                    Target::File(_) => Vec::new(),
                }
            };
            found = found.iter().flat_map(members).collect();
        }
        found.retain(|it| matches!(*it, Target::Declaration(file, id) if self.declaration(file, id).kind.is_some()));
        found
    }
}
