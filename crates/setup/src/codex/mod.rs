//! Codex skips a hook that its `config.toml` does not trust, without a word. It also never shows a hook
//! what the model types into a terminal, so `setup` switches those terminals off.

mod config;
mod server;

use anyhow::Result;
use hosts::Host;
use serde_json::{Value, json};

pub use self::config::Config;
use crate::site::Site;
use crate::{disk, entries, json};

/// A hook as Codex identifies it.
#[derive(Clone, Debug)]
pub struct Hook {
    /// `file:event:group:index`
    pub key: String,
    pub hash: String,
    pub is_ours: bool,
}

/// The hooks in `text`, in order.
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

/// Our hooks in `text`. How they are hashed is Codex's own business, so it is asked where `may_ask`
/// and it is installed, and otherwise they are hashed as it is known to.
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
