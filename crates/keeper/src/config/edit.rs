//! Adds and removes one table, keeping the owner's comments. An edit that would break the file is not made.

use anyhow::{Context, Result, anyhow, ensure};
use seats::Instance;
use store::files;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::schema::Config;
use super::source;

/// Adds `[section.name]`, and gives the config that results.
pub fn add(instance: &Instance, section: &str, name: &str, table: Table) -> Result<Config> {
    seats::check_name(name)?;
    change(instance, |document| {
        let tables = tables(document, section)?;
        ensure!(!tables.contains_key(name), "there is a {section} called {name} already");
        tables.insert(name, Item::Table(table));
        Ok(())
    })
}

/// Removes `[section.name]`, and says whether it was there. The comments above it may be about anything, so
/// they move to the end of the file.
pub fn remove(instance: &Instance, section: &str, name: &str) -> Result<bool> {
    let mut was_there = false;
    change(instance, |document| {
        let removed = tables(document, section)?.remove(name);
        was_there = removed.is_some();
        let above = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str());
        if let Some(comments) = above.filter(|text| text.contains('#')) {
            document.set_trailing(format!("{comments}{}", document.trailing().as_str().unwrap_or_default()));
        }
        Ok(())
    })?;
    Ok(was_there)
}

fn tables<'a>(document: &'a mut DocumentMut, section: &str) -> Result<&'a mut dyn TableLike> {
    let mut unnamed = Table::new();
    unnamed.set_implicit(true);
    document
        .entry(section)
        .or_insert(Item::Table(unnamed))
        .as_table_like_mut()
        .context("the section is no table")
}

fn change(instance: &Instance, edit: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<Config> {
    let _lock = instance.lock("config")?;
    // A file that is a link into the owner's dotfiles stays one.
    let path = instance.config_path().canonicalize().unwrap_or_else(|_| instance.config_path());
    let text = source::read(&path)?;
    source::parse(&path, &text)?;
    let mut document: DocumentMut = text.parse()?;
    edit(&mut document)?;
    let text = document.to_string();
    ensure!(text.len() as u64 <= source::MAX_FILE_SIZE, "{} would be larger than 1 MiB", path.display());
    let config = Config::parse(&text).map_err(|problem| anyhow!("{}", problem.message))?;
    files::replace(&path, text.as_bytes())?;
    Ok(config)
}
