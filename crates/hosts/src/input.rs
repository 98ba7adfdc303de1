//! A JSON object whose members are decoded only when they are asked for, since most of a large
//! payload (a tool's output, the text that an edit replaces) is never needed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

/// A payload that does not say what the host is about to do.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the payload is empty")]
    Empty,
    #[error("the payload is not the JSON that a host sends: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the payload lacks `{0}`")]
    Missing(&'static str),
    #[error("the payload's `{0}` is not {1}")]
    Invalid(&'static str, &'static str),
}

#[derive(Deserialize)]
pub struct Object<'p>(#[serde(borrow)] BTreeMap<String, &'p RawValue>);

impl<'p> Object<'p> {
    pub fn parse(json: &'p str) -> Result<Self, Malformed> {
        Ok(serde_json::from_str(json)?)
    }

    /// A member as JSON text. `null` counts as absent.
    pub fn raw(&self, key: &str) -> Option<&'p str> {
        self.0.get(key).map(|value| value.get()).filter(|json| *json != "null")
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn get<T: Deserialize<'p>>(
        &self,
        key: &'static str,
        kind: &'static str,
    ) -> Result<Option<T>, Malformed> {
        self.raw(key).map(serde_json::from_str).transpose().map_err(|_| Malformed::Invalid(key, kind))
    }

    pub fn optional(&self, key: &'static str) -> Result<Option<String>, Malformed> {
        self.get(key, "text")
    }

    pub fn text(&self, key: &'static str) -> Result<String, Malformed> {
        self.optional(key)?.ok_or(Malformed::Missing(key))
    }

    /// One text, or a list of them.
    pub fn texts(&self, key: &'static str) -> Result<Vec<String>, Malformed> {
        let list = || self.get(key, "text or a list of texts")?.ok_or(Malformed::Missing(key));
        self.text(key).map(|text| vec![text]).or_else(|_| list())
    }

    pub fn object(&self, key: &'static str) -> Result<Object<'p>, Malformed> {
        self.get(key, "an object")?.ok_or(Malformed::Missing(key))
    }

    /// A directory that the tool takes to be the current one when it is left out or empty.
    pub fn directory(&self, key: &'static str) -> Result<String, Malformed> {
        Ok(self.optional(key)?.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into()))
    }
}
