//! Probes of logins: whose account a credential file holds, and whether the model answers.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use seats::Instance;
use serde_json::Value;
use store::text::local_time;

use super::reading::{Reading, WRONG_ACCOUNT};
use crate::command;
use crate::model_error::ModelError;

const MAX_FILE_SIZE: u64 = 64 << 20;
const ASK_CLAUDE: &str = "claude -p 'Answer with the word ok.'";

/// Checks that `field` of a credential file names `account`. Nothing else of the file is ever quoted.
pub fn identity(path: &Path, field: &str, account: &str) -> Result<Reading> {
    let shown = path.display();
    let bytes = store::files::read(path, MAX_FILE_SIZE).with_context(|| format!("{shown} cannot be read"))?;
    let bytes = bytes.with_context(|| format!("{shown} is missing"))?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let content: Option<Value> = serde_json::from_str(text).ok().or_else(|| toml::from_str(text).ok());
    let content = content.with_context(|| format!("{shown} is neither JSON nor TOML"))?;
    let pointer = if field.starts_with('/') { field.into() } else { format!("/{}", field.replace('.', "/")) };
    let held = match content.pointer(&pointer) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => anyhow::bail!("{shown} has no text at `{field}`"),
    };
    if held.trim().eq_ignore_ascii_case(account) {
        return Ok(Reading::ok(format!("{shown} holds {account}")));
    }
    // A mistaken `field` may lead to a key, so the value is shown only if it is an email address.
    let held = if held.contains('@') && !held.contains(':') { &held } else { "another account" };
    Ok(Reading::failed(WRONG_ACCOUNT, format!("{shown} holds {held}, not {account}")).urgent())
}

pub fn login(instance: &Instance, run: Option<&str>, limit: Duration, now: Timestamp) -> Result<Reading> {
    let ended = command::run(&mut command::shell(instance, run.unwrap_or(ASK_CLAUDE)), limit)?;
    if ended.status.success() {
        return Ok(Reading::ok("the model answers"));
    }
    Ok(match ModelError::of(&ended.output, now) {
        ModelError::Capped(Some(reset)) => Reading::failed(
            "capped",
            format!("the login works, and its usage cap lifts at {}", local_time(reset)),
        ),
        ModelError::Capped(None) => Reading::failed("capped", ended.last_line()),
        ModelError::Login => Reading::failed("logged out", ended.last_line()).urgent(),
        ModelError::Overflow | ModelError::Other => Reading::failed("failed", ended.last_line()),
    })
}
