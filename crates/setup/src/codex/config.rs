//! Codex's TOML files, edited so that all else in them stays as its owner wrote it.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value, value};

use super::hook::Hook;
use crate::disk::BOM;

/// Marks a feature that we set, so that `uninstall` can tell it from the owner's own choice.
const ADDED: &str = " # added by shutgate";
const FLIPPED: &str = " # flipped by shutgate";

pub struct Config {
    document: DocumentMut,
    /// As the file was read, and as the library would write it unchanged.
    original: String,
    unchanged: String,
}

impl Config {
    pub const TERMINALS: &str = "unified_exec_tty";

    pub fn parse(text: &str) -> Result<Self> {
        let document: DocumentMut = text.parse().context("Codex cannot read it as TOML")?;
        Ok(Self { unchanged: document.to_string(), document, original: text.into() })
    }

    pub fn text(&self) -> String {
        let text = self.document.to_string();
        if text == self.unchanged {
            return self.original.clone();
        }
        // The library writes neither a byte order mark nor CRLF.
        let bom = if self.original.starts_with(BOM) { BOM } else { "" };
        let newline = if self.original.contains("\r\n") { "\r\n" } else { "\n" };
        format!("{bom}{}", text.replace("\r\n", "\n").replace('\n', newline))
    }

    pub fn get(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    pub fn flag(&self, path: &[&str]) -> Option<bool> {
        self.get(path)?.as_bool()
    }

    pub fn trusts(&self, hook: &Hook) -> bool {
        self.get(&["hooks", "state", &hook.key, "trusted_hash"]).and_then(Item::as_str) == Some(&hook.hash)
            && self.flag(&["hooks", "state", &hook.key, "enabled"]) != Some(false)
    }

    pub fn trust(&mut self, hook: &Hook) -> Result<()> {
        if !self.trusts(hook) {
            let state = self.table(&["hooks", "state", &hook.key])?;
            state.remove("enabled");
            state.insert("trusted_hash", value(&hook.hash));
        }
        Ok(())
    }

    pub fn distrust(&mut self, key: &str) -> Option<Item> {
        self.existing(&["hooks", "state"])?.remove(key)
    }

    pub fn move_trust(&mut self, from: &str, to: &str) {
        if from != to
            && let Some(state) = self.distrust(from)
            && let Some(states) = self.existing(&["hooks", "state"])
        {
            states.insert(to, state);
        }
    }

    pub fn set_feature(&mut self, name: &str, wanted: bool) -> Result<()> {
        let old = self.flag(&["features", name]);
        if old == Some(wanted) {
            return Ok(());
        }
        let can_comment = !self.get(&["features"]).is_some_and(Item::is_inline_table);
        let features = self.table(&["features"])?;
        let remark = features.get(name).and_then(remark).unwrap_or_default();
        let mark = if old.is_some() { FLIPPED } else { ADDED };
        let suffix = if can_comment { format!("{mark}{remark}") } else { remark };
        *features.entry(name).or_insert(value(wanted)) = value(Value::from(wanted).decorated(" ", suffix));
        Ok(())
    }

    /// Undoes each [`Config::set_feature`].
    pub fn reset_features(&mut self) {
        let Some(features) = self.existing(&["features"]) else { return };
        let remarks: Vec<_> =
            features.iter().filter_map(|(name, item)| Some((name.to_owned(), remark(item)?))).collect();
        let had_any = !features.is_empty();
        for (name, remark) in remarks {
            if remark.starts_with(ADDED) {
                features.remove(&name);
            } else if let (Some(own), Some(item)) = (remark.strip_prefix(FLIPPED), features.get_mut(&name)) {
                *item = value(Value::from(item.as_bool() == Some(false)).decorated(" ", own));
            }
        }
        if had_any && features.is_empty() {
            self.document.remove("features");
        }
    }

    fn existing(&mut self, path: &[&str]) -> Option<&mut dyn TableLike> {
        let top: &mut dyn TableLike = self.document.as_table_mut();
        path.iter().try_fold(top, |table, key| table.get_mut(key)?.as_table_like_mut())
    }

    /// Returns the table at `path`, which is made if there is none.
    fn table(&mut self, path: &[&str]) -> Result<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in path {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            table = inner.with_context(|| format!("its `{key}` is not a table"))?;
        }
        Ok(table)
    }
}

/// Returns what follows a value on its line.
fn remark(item: &Item) -> Option<String> {
    Some(item.as_value()?.decor().suffix()?.as_str()?.into())
}
