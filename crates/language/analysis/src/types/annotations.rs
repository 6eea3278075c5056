//! The types that annotations and declarations state.

use std::rc::Rc;

use langyard_ast::{Ast, Kind, NodeId, Setting, View, with_stack};
use rustc_hash::FxHashMap;

use super::Checker;
use super::table::{ANY, BOOL, Declared, FLOAT, INT, NULL, STRING, Signature, Type, TypeId};

/// For each declaration with a `Signature` among the same statements, its annotation.
pub fn signatures(ast: &Ast) -> FxHashMap<NodeId, NodeId> {
    let mut found = FxHashMap::default();
    for node in ast.all([Kind::Program, Kind::Block, Kind::Sequence, Kind::Namespace, Kind::Let]) {
        let (View::Program { body, .. }
        | View::Block { body }
        | View::Sequence { body }
        | View::Let { declarations: body, .. }
        | View::Namespace { body, .. }) = ast.view(node)
        else {
            continue;
        };
        let stated = body.iter().filter_map(|&statement| match ast.view(statement) {
            View::Signature { name, annotation } => Some((ast.name_symbol(name)?, annotation)),
            _ => None,
        });
        let stated: FxHashMap<_, _> = stated.collect();
        for declaration in
            body.iter().filter(|_| !stated.is_empty()).map(|&it| ast.unmodified(it).0)
        {
            let annotation =
                ast.name_of(declaration).and_then(|name| stated.get(&ast.name_symbol(name)?));
            found.extend(annotation.map(|&annotation| (declaration, annotation)));
        }
    }
    found
}

pub fn type_parameters(ast: &Ast, declaration: NodeId) -> &[NodeId] {
    match ast.view(declaration) {
        View::Function { type_parameters, .. }
        | View::Class { type_parameters, .. }
        | View::Data { type_parameters, .. }
        | View::Interface { type_parameters, .. }
        | View::Alias { type_parameters, .. } => type_parameters,
        _ => &[],
    }
}

impl Checker<'_> {
    /// The type that an annotation states. With none, it is `Any`.
    pub(super) fn stated(&mut self, annotation: impl Into<Option<NodeId>>) -> TypeId {
        annotation.into().map_or(ANY, |node| self.remembered(node, Self::evaluate))
    }

    /// The annotation of a variable, a field or a parameter.
    pub(super) fn annotation_of(&self, declaration: NodeId) -> Option<NodeId> {
        match self.ast.view(declaration) {
            View::Variable { annotation, .. }
            | View::Constant { annotation, .. }
            | View::Parameter { annotation, .. } => {
                annotation.or_else(|| self.signature_of(declaration))
            }
            View::Signature { annotation, .. } => Some(annotation),
            _ => None,
        }
    }

    pub(super) fn remembered(
        &mut self,
        node: NodeId,
        find: fn(&mut Self, NodeId) -> TypeId,
    ) -> TypeId {
        let key = self.here(node);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        self.known.insert(key, ANY);
        let found = with_stack(|| find(self, node));
        self.known.insert(key, found);
        found
    }

    pub(super) fn all_stated(&mut self, annotations: &[NodeId]) -> Vec<TypeId> {
        annotations.iter().map(|&annotation| self.stated(annotation)).collect()
    }

    fn evaluate(&mut self, node: NodeId) -> TypeId {
        let new = match self.ast.view(node) {
            _ if self.doubt.touches(self.ast.span(node)) => return ANY,
            View::NamedType { name, arguments } => return self.named(name, arguments),
            View::ArrayType { element } => Type::Array(self.stated(element)),
            View::TupleType { items } => Type::Tuple(self.all_stated(items).into()),
            View::UnionType { members } => {
                let members = self.all_stated(members);
                return self.types.union(members);
            }
            View::FunctionType { parameters, result } => {
                let (mut parameters, mut result) =
                    (self.all_stated(parameters), self.stated(result));
                // `a -> b -> c` is then a function of two.
                if let (Type::Function(rest), true) =
                    (self.types.get(result), self.ast.has(Setting::Curried))
                {
                    parameters.extend(&rest.parameters);
                    result = rest.result;
                }
                return self.plain_function(Vec::new(), parameters, result);
            }
            View::LiteralType { value } => return self.literal(value).unwrap_or(ANY),
            View::IndexedType { object, key } => {
                let object = self.stated(object);
                return self.element(object, key).unwrap_or(ANY);
            }
            _ => return ANY,
        };
        self.types.add(new)
    }

    fn named(&mut self, name: NodeId, arguments: &[NodeId]) -> TypeId {
        let (ast, arguments) = (self.ast, self.all_stated(arguments));
        let Some(declaration) = self.resolution.type_of(name) else {
            let builtin = self.types.builtin(ast.type_name(name), &arguments).unwrap_or(ANY);
            return if builtin == INT && self.floats_only { FLOAT } else { builtin };
        };
        let is_damaged = self.doubt.touches(ast.span(declaration));
        let Some(declaration) = self.origin(declaration, name).filter(|_| !is_damaged) else {
            return ANY;
        };
        let declaration = self.data_of(declaration).unwrap_or(declaration);
        let wanted = type_parameters(self.ast_of(declaration), declaration.node).len();
        match self.ast_of(declaration).view(declaration.node) {
            View::Variable { .. }
            | View::Constant { .. }
            | View::Function { .. }
            | View::Namespace { .. } => {
                self.error(name, format!("`{}` is not a type", ast.name(name)))
            }
            _ if arguments.len() > wanted => {
                let plural = if wanted == 1 { "" } else { "s" };
                self.error(
                    name,
                    format!(
                        "`{}` takes {wanted} type argument{plural}, not {}",
                        ast.name(name),
                        arguments.len()
                    ),
                )
            }
            View::TypeParameter { .. } => self.types.add(Type::Parameter(Some(declaration))),
            View::Alias { annotation, .. } => {
                let meaning = self.at(declaration, |this, _| this.stated(annotation));
                let bindings = self.bindings(declaration, &arguments);
                self.types.substitute(meaning, &bindings)
            }
            _ => {
                let arguments = self
                    .bindings(declaration, &arguments)
                    .into_iter()
                    .map(|(_, argument)| argument)
                    .collect();
                self.types.add(Type::Instance(declaration, arguments))
            }
        }
    }

    /// The type parameters of a declaration.
    pub(super) fn generics(&mut self, declaration: Declared) -> Vec<TypeId> {
        let parameters = type_parameters(self.ast_of(declaration), declaration.node).iter();
        let declared = |&node| Declared { node, kind: Kind::TypeParameter, ..declaration };
        parameters.map(|it| self.types.add(Type::Parameter(Some(declared(it))))).collect()
    }

    /// Each type parameter of a declaration, with its argument or else its default.
    pub(super) fn bindings(
        &mut self,
        declaration: Declared,
        arguments: &[TypeId],
    ) -> Vec<(TypeId, TypeId)> {
        let mut bindings = Vec::new();
        for (index, parameter) in self.generics(declaration).into_iter().enumerate() {
            let argument = arguments
                .get(index)
                .copied()
                .unwrap_or_else(|| self.default_of(parameter, &bindings));
            bindings.push((parameter, argument));
        }
        bindings
    }

    pub(super) fn default_of(&mut self, parameter: TypeId, earlier: &[(TypeId, TypeId)]) -> TypeId {
        let Type::Parameter(Some(declaration)) = self.types.get(parameter) else { return ANY };
        let default =
            self.at(declaration, |this, node| this.stated(this.ast.children(node).nth(1)));
        self.types.substitute(default, earlier)
    }

    pub(super) fn literal(&mut self, node: NodeId) -> Option<TypeId> {
        let (base, text) = match self.ast.view(node) {
            View::Null => return Some(NULL),
            View::True | View::False => (BOOL, (self.ast.kind(node) == Kind::True).to_string()),
            View::Int { value } => (if self.floats_only { FLOAT } else { INT }, value.to_string()),
            View::Float { value } => (FLOAT, format!("{value:?}")),
            View::String { value } | View::Char { value } => {
                (STRING, format!("{:?}", self.ast.text(value)))
            }
            _ => return None,
        };
        Some(self.types.add(Type::Literal(base, text.into())))
    }

    /// The type of a `Function` or a `Lambda`.
    pub(super) fn function_type(&mut self, function: NodeId) -> TypeId {
        self.remembered(function, |this, function| {
            let (View::Function { parameters, result, body, .. }
            | View::Lambda { parameters, result, body }) = this.ast.view(function)
            else {
                return ANY;
            };
            let head = langyard_syntax::Span::new(
                this.ast.span(function).start,
                this.ast.span(body).start,
            );
            match this.signature_of(function) {
                _ if this.doubt.touches(head) => ANY,
                Some(annotation) => this.stated(annotation),
                None => {
                    let (generics, result) =
                        (this.generics(this.here(function)), this.stated(result));
                    let result = if this.ast.plain_body(body).1 {
                        this.types.promise(result)
                    } else {
                        result
                    };
                    this.signature(generics, parameters, result)
                }
            }
        })
    }

    /// The type of a function that takes just these.
    pub(super) fn plain_function(
        &mut self,
        generics: Vec<TypeId>,
        parameters: Vec<TypeId>,
        result: TypeId,
    ) -> TypeId {
        self.function_needing(parameters.len(), generics, parameters, result)
    }

    fn function_needing(
        &mut self,
        required: usize,
        generics: Vec<TypeId>,
        parameters: Vec<TypeId>,
        result: TypeId,
    ) -> TypeId {
        self.types.add(Type::Function(Rc::new(Signature {
            generics,
            parameters,
            required,
            is_variadic: false,
            result,
        })))
    }

    /// What a function gives for so many arguments. Under `Curried`, that may be a function of the rest.
    pub(super) fn result_after(&mut self, signature: &Signature, count: usize) -> TypeId {
        match signature.parameters.get(count..signature.required) {
            Some(rest @ [_, ..]) if self.ast.has(Setting::Curried) => {
                self.plain_function(signature.generics.clone(), rest.to_vec(), signature.result)
            }
            _ => signature.result,
        }
    }

    pub(super) fn signature(
        &mut self,
        generics: Vec<TypeId>,
        parameters: &[NodeId],
        result: TypeId,
    ) -> TypeId {
        let is_required = |&parameter: &NodeId| {
            matches!(self.ast.view(parameter), View::Parameter { default: None, .. })
        };
        let required = parameters.iter().rposition(is_required).map_or(0, |last| last + 1);
        let parameters = parameters
            .iter()
            .map(|&parameter| self.stated(self.annotation_of(parameter)))
            .collect();
        self.function_needing(required, generics, parameters, result)
    }
}
