//! A host's JSON file, edited so that all else in it stays as its owner wrote it.

use anyhow::{Context, Result, bail};
use hosts::Host;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::disk::BOM;

pub struct Document {
    root: CstRootNode,
    pub top: CstObject,
    host: Host,
    has_bom: bool,
}

/// What the host can read and no more, since a host drops the hooks of a file that it cannot read.
fn syntax(host: Host) -> ParseOptions {
    ParseOptions {
        allow_comments: !matches!(host, Host::Claude | Host::Codex),
        allow_trailing_commas: host == Host::Opencode,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// Codex ignores a file that starts with a byte order mark, and Gemini refuses to start.
pub fn takes_bom(host: Host) -> bool {
    host == Host::Claude
}

/// What `text` holds; null if it is empty.
pub fn value(host: Host, text: &str) -> Result<Value> {
    jsonc_parser::parse_to_serde_value(text.trim_start_matches(BOM), &syntax(host))
        .with_context(|| unreadable(host))
}

fn unreadable(host: Host) -> String {
    format!("{} cannot read it as JSON", host.title())
}

impl Document {
    pub fn parse(host: Host, text: &str) -> Result<Self> {
        let root = CstRootNode::parse(text.trim_start_matches(BOM), &syntax(host))
            .with_context(|| unreadable(host))?;
        let top = root.object_value_or_create().context("it does not hold a JSON object")?;
        Ok(Self { root, top, host, has_bom: text.starts_with(BOM) })
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.has_bom && takes_bom(self.host) { BOM } else { "" }, self.root)
    }

    pub fn read(&self, node: &CstNode) -> Value {
        value(self.host, &node.to_string()).unwrap_or_default()
    }
}

/// Returns the object under `key`, which is made if there is none.
pub fn object(parent: &CstObject, key: &str) -> Result<CstObject> {
    let object =
        if is_unset(parent, key)? { Some(parent.object_value_or_set(key)) } else { parent.object_value(key) };
    object.with_context(|| format!("its `{key}` is not an object"))
}

/// Returns the list under `key`, which is made if there is none.
pub fn list(parent: &CstObject, key: &str) -> Result<CstArray> {
    let list =
        if is_unset(parent, key)? { Some(parent.array_value_or_set(key)) } else { parent.array_value(key) };
    list.with_context(|| format!("its `{key}` is not a list"))
}

fn is_unset(parent: &CstObject, key: &str) -> Result<bool> {
    // The host would read the last of them, and we would edit the first.
    if parent.properties().iter().filter(|member| member.decoded_name().as_deref() == Some(key)).count() > 1 {
        bail!("it has `{key}` twice");
    }
    Ok(parent
        .get(key)
        .and_then(|member| member.value())
        .is_none_or(|value| value.as_null_keyword().is_some()))
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
