//! Gives the values of a host the types that it has declared for them, which serde cannot say.

use langyard_core::Conversion;

use crate::extensions::kind_named;
use crate::failure::{Cause, Outcome};
use crate::machine::Unit;
use crate::text::Form;
use crate::value::{Data, Value};

impl Unit {
    /// The value must be new, since its parts are replaced.
    pub fn as_declared(&self, value: Value, conversion: &Conversion) -> Outcome {
        let replace = |key: &Value, part: Value, conversion| {
            self.set_element(&value, key, self.as_declared(part, conversion)?).map(drop)
        };
        match (conversion, value.data()) {
            _ if matches!(value, Value::Null | Value::Void) || value.extension().is_some() => {}
            (&Conversion::To(name), _) => return self.to_extension(value, name),
            (Conversion::Each(each), Some(Data::Array(_))) => {
                (0..value.count())
                    .try_for_each(|index| replace(&index.into(), value.at(index), each))?;
            }
            (Conversion::Each(each), Some(Data::Record(record))) => {
                let entries = record.borrow().entries().to_vec();
                entries.into_iter().try_for_each(|[key, part]| replace(&key, part, each))?;
            }
            (Conversion::Fields(fields), Some(Data::Record(_))) => {
                for (name, conversion) in fields {
                    let key = self.shared_key(name)?;
                    value.look_up(&key).map_or(Ok(()), |part| replace(&key, part, conversion))?;
                }
            }
            (Conversion::Fields(fields), Some(Data::Tuple(items))) => {
                let conversion = |index: usize| fields.iter().find(|it| it.0.parse() == Ok(index));
                let items =
                    items.iter().cloned().enumerate().map(|(index, item)| {
                        match conversion(index) {
                            Some((_, conversion)) => self.as_declared(item, conversion),
                            None => Ok(item),
                        }
                    });
                return self.new_value(Data::Tuple(items.collect::<Outcome<_>>()?));
            }
            _ => {}
        }
        Ok(value)
    }

    fn to_extension(&self, value: Value, name: &str) -> Outcome {
        let made = match (kind_named(name), self.module.host.own_type(name)) {
            (_, Some(own)) => own.value(self.decode(value)?),
            (Some(kind), _) if !value.is_compound() => {
                (kind.parse)(&crate::call::at_once(self.text(&value, Form::Plain))?)
            }
            _ => Err(format!("it is no {name}")),
        };
        let refusal = |why| format!("a value of the host cannot be converted: {why}");
        self.extension(Ok(made.or_else(|why| self.stop(Cause::Usage, refusal(why)))?))
    }
}
