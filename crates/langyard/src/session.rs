//! Running a program piece by piece.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use langyard_analysis::Environment;
use langyard_ast::{Kind, View};
use langyard_core::Text;
use langyard_lowering::{Lowered, Purpose};

use crate::imports::Linkage;
use crate::surroundings::Surroundings;
use crate::{Ast, Error, Host};

/// Runs one input after another, as at a prompt, from [`Host::session`](crate::Host::session). What
/// an input declares at its top stays, also if it then fails.
///
/// ```
/// let wist = langyard::Grammar::bundled("wist").unwrap();
/// let mut session = langyard::Host::new().session();
/// assert_eq!(session.run_to_text(&wist.ast("first", "let side = 3")?)?, None);
/// assert_eq!(session.run_to_text(&wist.ast("second", "side * side")?)?.unwrap(), "9");
/// # Ok::<(), langyard::Error>(())
/// ```
pub struct Session {
    /// Its parameters are the variables of earlier inputs that the present one mentions.
    host: Host,
    linkage: Arc<Linkage>,
    instance: Option<langyard_runtime::Instance>,
    constants: HashSet<Text>,
    /// The variables that make a float of an integer.
    floats: HashSet<Text>,
}

impl Session {
    pub(crate) fn new(host: &Host) -> Self {
        let (linkage, (instance, constants, floats)) =
            (Arc::new(Linkage::new(host)), Default::default());
        Self { host: host.clone(), linkage, instance, constants, floats }
    }

    /// Runs an input, and returns the text of its value, unless that is void. A string is quoted.
    ///
    /// # Errors
    ///
    /// If the input cannot be compiled, fails or passes a limit.
    pub fn run_to_text(&mut self, input: &Ast) -> Result<Option<String>, Error> {
        self.linkage.embedded.add_those_of(&input.inner);
        self.linkage.run_check_scripts(input)?;
        let declared = self.instance.iter().flat_map(|it| it.session_names()).collect();
        let (ast, lowered, module) = self.compile(input, declared)?;
        let linker = Some(self.linkage.clone() as _);
        let instance =
            self.instance.get_or_insert_with(|| langyard_runtime::Instance::new(&module, linker));
        instance.set_limits(self.host.limits);
        let text = instance.run_input(&module).map_err(Error::of_run)?;
        self.note_declarations(&ast, lowered);
        Ok(text)
    }

    /// `declared` has the name and the type of each variable that it finds.
    pub(crate) fn compile(
        &mut self,
        input: &Ast,
        declared: Vec<(String, String)>,
    ) -> Result<(langyard_ast::Ast, Lowered, Arc<langyard_runtime::Module>), Error> {
        self.linkage.embedded.add_those_of(&input.inner);
        let ast = self.prepared(input, declared);
        let lowered =
            self.host.lower(&ast, Some(&self.linkage), Purpose::Input(&self.constants))?;
        let module = Arc::new(langyard_runtime::compile(&lowered.module, &self.host.inner, false));
        Ok((ast, lowered, module))
    }

    fn prepared(&mut self, input: &Ast, declared: Vec<(String, String)>) -> langyard_ast::Ast {
        // `Include` binds only the names that are mentioned, and a later input may want any.
        let (written, mut ast) = (&input.inner, input.inner.clone());
        let surroundings = Surroundings::new(&self.host.inner, Some(&self.linkage), written);
        for node in written.all([Kind::Include]) {
            let View::Include { path } = written.view(node) else { continue };
            surroundings
                .import(written.text(path), written)
                .names()
                .into_iter()
                .for_each(|it| ast.mention(it));
        }
        let declared = declared.into_iter().filter(|(name, _)| ast.symbol(name).is_some());
        let typed = |(name, written): (String, String)| {
            let written = if self.floats.contains(&*name) { "Float".to_owned() } else { written };
            (name, written)
        };
        self.host.inner.parameters = declared.map(typed).collect();
        ast
    }

    fn note_declarations(&mut self, ast: &langyard_ast::Ast, lowered: Lowered) {
        lowered.module.top_variables.iter().for_each(|(name, _)| _ = self.floats.remove(name));
        self.floats.extend(lowered.float_variables);
        for declaration in ast.body().iter().map(|&it| ast.unmodified(it).0) {
            match (ast.name_of(declaration).map(|it| ast.name(it)), ast.kind(declaration)) {
                (None, _) | (_, Kind::Member) => {}
                (Some(name), Kind::Constant) => _ = self.constants.insert(name.into()),
                (Some(name), _) => _ = self.constants.remove(name),
            }
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").finish_non_exhaustive()
    }
}
