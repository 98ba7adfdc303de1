//! opencode has no command hooks, so a small plugin starts ours.

use anyhow::Result;
use hosts::Host;
use serde_json::json;

use crate::entries::{self, HookRole};
use crate::json::{self, Document};

pub const FILE: &str = "plugins/shutgate.js";
/// In the managed directory a plugin is loaded only if this file lists it.
pub const MANAGED_CONFIG: &str = "opencode.json";

const SOURCE: &str = include_str!("opencode.js");
const BLANK: &str = r#"{ hook: "", notices: [], seconds: 0 }"#;

pub fn plugin(hook: &str) -> String {
    let notices = entries::events(Host::Opencode).filter(|(_, role)| *role == HookRole::Notice);
    let notices: Vec<_> = notices.map(|(event, _)| event).collect();
    SOURCE.replacen(
        BLANK,
        &json!({"hook": hook, "notices": notices, "seconds": entries::GUARD_SECONDS}).to_string(),
        1,
    )
}

/// Returns the text of [`MANAGED_CONFIG`] with our plugin listed, or not.
pub fn config(text: &str, listed: bool) -> Result<String> {
    let document = Document::parse(Host::Opencode, text)?;
    let plugins = json::list(&document.top, "plugin")?;
    let name = format!("./{FILE}");
    match (plugins.elements().into_iter().find(|plugin| document.read(plugin) == name), listed) {
        (None, true) => drop(plugins.append(name.as_str().into())),
        (Some(ours), false) => ours.remove(),
        _ => return Ok(text.into()),
    }
    Ok(document.text())
}
