//! The libraries as the evaluator sees them.

use super::table::{self, File, Semantics};
use crate::code::evaluator::{Evaluator, Library};
use crate::code::value::{Arguments, Object, Value};

pub struct KnownLibraries;

impl Library for KnownLibraries {
    fn global(&self, evaluator: &mut Evaluator, name: &str) -> Value {
        evaluator.global(name)
    }

    fn resolve(&self, evaluator: &mut Evaluator, name: &str) -> Value {
        evaluator.import(name)
    }

    fn member(&self, evaluator: &mut Evaluator, object: &Value, key: &str) -> Value {
        evaluator.get_member(object, key)
    }

    fn set_member(&self, evaluator: &mut Evaluator, object: &Value, key: &str, value: &Value) {
        evaluator.follow_setting(object, key, value);
    }

    fn call(&self, evaluator: &mut Evaluator, callee: &Object, arguments: &Arguments) -> Value {
        evaluator.call_library(callee, arguments)
    }

    fn method(
        &self,
        evaluator: &mut Evaluator,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Value {
        evaluator.call_method(receiver, name, arguments)
    }

    fn mutate(
        &self,
        evaluator: &mut Evaluator,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let added = match (receiver, name) {
            (Value::List(_), "append" | "push" | "add") => arguments.0.clone(),
            (Value::List(_), "extend") => arguments.at(0).elements(),
            _ => return evaluator.secret_settings(receiver, name, arguments),
        };
        Some(Value::List([receiver.elements(), added].concat()))
    }

    fn iterate(&self, evaluator: &mut Evaluator, source: &Value) {
        evaluator.read_from(source);
    }

    fn is_harmful(&self, name: &str) -> bool {
        matches!(
            table::lookup(name),
            Some(
                Semantics::Process(_)
                    | Semantics::File(
                        File::Delete | File::DeleteTree | File::DeleteEach | File::Truncate | File::Move
                    )
            )
        )
    }
}
