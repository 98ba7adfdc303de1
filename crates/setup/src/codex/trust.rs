//! Finds the keys and hashes by which Codex trusts hooks.

use anyhow::Result;
use hosts::Host;
use serde_json::{Value, json};

use super::config::Config;
use super::hook::Hook;
use super::server;
use crate::site::Site;
use crate::{disk, entries, json};

/// Returns the hooks in `text`, in order.
fn hooks(site: &Site, text: &str) -> Result<Vec<Hook>> {
    let file = json::value(Host::Codex, text)?;
    let mut hooks = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        let event = snake_case(event);
        for (group, entry) in groups.as_array().into_iter().flatten().enumerate() {
            hooks.extend(entries::handlers(entry).iter().enumerate().map(|(index, handler)| Hook {
                key: format!("{}:{event}:{group}:{index}", site.path.display()),
                hash: hash(&event, handler),
                is_ours: entries::is_ours(handler),
            }));
        }
    }
    Ok(hooks)
}

/// Lists our hooks in `text`. Codex may change how it hashes them, so it is asked if `may_ask` and it is
/// installed. Otherwise they are hashed in the way that it is known to use.
pub fn our_hooks(site: &Site, text: &str, may_ask: bool) -> Result<Vec<Hook>> {
    let listed = may_ask.then(|| server::our_hooks(site)).flatten().filter(|hooks| !hooks.is_empty());
    listed.map_or_else(|| Ok(hooks(site, text)?.into_iter().filter(|hook| hook.is_ours).collect()), Ok)
}

/// Takes our hooks' trust out of `config`. Trust goes by position, so others' hooks that move up in
/// the file take theirs along.
pub fn forget(config: &mut Config, site: &Site, before: &str, after: &str) -> Result<()> {
    let (ours, others): (Vec<_>, Vec<_>) = hooks(site, before)?.into_iter().partition(|hook| hook.is_ours);
    for hook in ours {
        config.distrust(&hook.key);
    }
    for (old, new) in others.iter().zip(hooks(site, after)?.iter().filter(|hook| !hook.is_ours)) {
        config.move_trust(&old.key, &new.key);
    }
    Ok(())
}

fn hash(event: &str, handler: &Value) -> String {
    let mut fields = handler.as_object().cloned().unwrap_or_default();
    fields.insert("async".into(), false.into());
    format!("sha256:{}", disk::json_hash(json!({"event_name": event, "hooks": [fields]})))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}
