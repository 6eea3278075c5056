//! The file of an exercise.

use std::path::Path;

use langyard::inspect::{Inspector, Rule};
use serde::Deserialize;
use serde::de::{self, MapAccess, SeqAccess, Visitor, value};

use super::tests::Test;
use crate::console::{Console, Messages, Status};
use crate::grammars::Grammars;
use crate::{input, program};

pub struct Exercise {
    pub rules: Vec<Rule>,
    pub tests: Vec<Test>,
    pub inspector: Inspector,
}

/// A bare list of rules, or a map.
#[derive(Default, Deserialize)]
#[serde(default, remote = "Self")]
struct Written {
    #[serde(alias = "expectations")]
    rules: Vec<Rule>,
    tests: Vec<Test>,
    #[serde(flatten)]
    others: std::collections::BTreeMap<String, de::IgnoredAny>,
}

impl Exercise {
    pub fn read(console: Console, path: &Path) -> Result<Self, Messages> {
        let (name, text) = (input::name(path), input::read(console, path, Status::Unable)?);
        let read = match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
            true => serde_json::from_str(&text).map_err(|error| error.to_string()),
            false => {
                // Without this, the name `y` would be a truth value.
                let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
                serde_saphyr::from_str_with_options(&text, options)
                    .map_err(|error| error.to_string())
            }
        };
        let Written { rules, tests, .. } = read.and_then(Written::checked).map_err(|why| {
            console.unable(format!(
                "{name} is not a list of rules such as `- inspection: UsesLoop`: {why}"
            ))
        })?;
        if let Some((number, why)) =
            (1..).zip(&tests).find_map(|(number, it)| Some((number, it.fault()?)))
        {
            return Err(console.unable(format!("test {number} of {name}: {why}")));
        }
        let (mut inspector, mut grammars) = (Inspector::new(), Grammars::plain(console, None)?);
        for script in rules.iter().filter_map(|rule| rule.question().script) {
            let file = path.with_file_name(script);
            let ast = program::read(console, &grammars.for_file(&file)?, &file);
            let ast = ast.map_err(|messages| messages.with_status(Status::Unable))?;
            inspector = inspector
                .script(script, ast)
                .map_err(|error| console.error(&error, script, Status::Unable))?;
        }
        Ok(Self { rules, tests, inspector })
    }
}

impl Written {
    /// Other keys are the teacher's own, but a slip must not leave out half of an exercise.
    fn checked(self) -> Result<Self, String> {
        let slip = |key| Some((key, langyard::internals::closest(key, ["rules", "tests"])?));
        match self.others.keys().map(String::as_str).find_map(slip) {
            Some((key, meant)) => Err(format!("there is no key `{key}`; did you mean `{meant}`?")),
            None if self.rules.is_empty() && self.tests.is_empty() => Err("it is empty".to_owned()),
            None => Ok(self),
        }
    }
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Written {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a list, or a map with the key `rules` or `expectations`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(value::SeqAccessDeserializer::new(list))
            .map(|rules| Self { rules, ..self })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        Self::deserialize(value::MapAccessDeserializer::new(map))
    }
}
