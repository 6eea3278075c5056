//! Holds the host's values to the types that it has stated. Its own language does not.

use langyard::bindings::{self, Dynamic, Form};

/// How a value is let in.
#[derive(Clone)]
pub enum Entry {
    AsItIs,
    /// In a language of decimals, it has no stated type.
    Exactly,
    Stated(Form),
}

/// The way to the part that does not fit, innermost first, and the rest of the sentence.
struct Misfit(Vec<String>, String);

impl Entry {
    pub fn new(stated: Option<&String>, is_exact: bool) -> Self {
        match stated.and_then(|it| bindings::form(it)) {
            Some(form) => Self::Stated(form),
            None if is_exact => Self::Exactly,
            None => Self::AsItIs,
        }
    }

    /// `what` is what a message calls the value.
    #[inline]
    pub fn admit(&self, what: &str, value: &mut Dynamic) -> Result<(), String> {
        match self {
            Self::AsItIs => {}
            Self::Exactly => value.make_exact(),
            Self::Stated(form) => check(form, value).map_err(|Misfit(path, why)| {
                format!("`{what}{}` {why}", String::from_iter(path.into_iter().rev()))
            })?,
        }
        Ok(())
    }
}

fn check(form: &Form, value: &Dynamic) -> Result<(), Misfit> {
    let inside = |step: &dyn Fn() -> String, form, part| {
        check(form, part).map_err(|Misfit(path, why)| Misfit([path, vec![step()]].concat(), why))
    };
    let item = |(index, (form, part))| inside(&|| format!("[{index}]"), form, part);
    let fits = match (form, value) {
        (Form::Named("Any"), _)
        | (Form::Named("Null" | "Void"), Dynamic::Null)
        | (Form::Named("Bool"), Dynamic::Bool(_))
        | (Form::Named("Int" | "Float" | "Decimal"), Dynamic::Int(_))
        | (Form::Named("Float"), Dynamic::Float(_))
        | (Form::Named("String"), Dynamic::String(_)) => true,
        (Form::Named("Decimal"), Dynamic::Float(it)) => it.is_finite(),
        (Form::Named(name), Dynamic::Typed(own, _)) if name != own => false,
        (Form::Named(name), Dynamic::String(text) | Dynamic::Typed(_, text)) => {
            let fault = bindings::literal_fault(name, text);
            fault.map_or(Ok(()), |why| Err(Misfit(Vec::new(), format!("is wrong: {why}"))))?;
            Dynamic::typed(name, String::new()).is_some()
        }
        (Form::Literal(written), _) => *written == shown(value),
        (Form::Union(all), _) => all.iter().any(|it| check(it, value).is_ok()),
        (Form::Array(each), Dynamic::List(items)) => {
            return items.iter().map(|it| (&**each, it)).enumerate().try_for_each(item);
        }
        (Form::Tuple(all), Dynamic::List(items)) if all.len() == items.len() => {
            return all.iter().zip(items).enumerate().try_for_each(item);
        }
        (Form::Record(each), Dynamic::Record(entries)) => {
            return entries
                .iter()
                .try_for_each(|(key, it)| inside(&|| format!(".{key}"), each, it));
        }
        (Form::Shape(all), Dynamic::Record(entries)) => {
            return all.iter().try_for_each(|(key, form)| {
                let part =
                    entries.iter().find(|it| it.0 == *key).map_or(&Dynamic::Null, |it| &it.1);
                inside(&|| format!(".{key}"), form, part)
            });
        }
        _ => false,
    };
    let why = || format!("must be {}, not {}", wanted(form), shown(value));
    if fits { Ok(()) } else { Err(Misfit(Vec::new(), why())) }
}

fn wanted(form: &Form) -> String {
    match form {
        Form::Named("Null" | "Void") => "null".into(),
        Form::Named("Int") => "an Int".into(),
        Form::Named(name) => format!("a {name}"),
        Form::Literal(written) => written.clone(),
        Form::Array(_) => "an array".into(),
        Form::Tuple(all) => format!("an array of {}", all.len()),
        Form::Record(_) | Form::Shape(_) => "a record".into(),
        Form::Union(all) => Vec::from_iter(all.iter().map(wanted)).join(" or "),
    }
}

fn shown(value: &Dynamic) -> String {
    match value {
        Dynamic::Null => "null".into(),
        Dynamic::Bool(it) => it.to_string(),
        Dynamic::Int(it) => it.to_string(),
        Dynamic::Float(it) => format!("{it:?}"),
        Dynamic::String(it) => format!("{it:?}"),
        Dynamic::List(_) => "an array".into(),
        Dynamic::Record(_) => "a record".into(),
        Dynamic::Typed(name, _) => format!("a {name}"),
    }
}
