//! Adds and removes one table, keeping the owner's comments. An edit that would break the file is not made.

use anyhow::{Context, Result, anyhow, ensure};
use store::files;
use store::keeper::Instance;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Config, source};

/// Adds `[section.name]`, and gives the config that results.
pub fn add(instance: &Instance, section: &str, name: &str, table: Table) -> Result<Config> {
    store::keeper::check_name(name)?;
    change(instance, section, |tables| {
        ensure!(!tables.contains_key(name), "there is a {section} called {name} already");
        tables.insert(name, Item::Table(table));
        Ok(())
    })
}

pub fn remove(instance: &Instance, section: &str, name: &str) -> Result<Config> {
    change(instance, section, |tables| {
        tables.remove(name).map(drop).with_context(|| format!("no {section} is called {name}"))
    })
}

fn change(
    instance: &Instance,
    section: &str,
    edit: impl FnOnce(&mut dyn TableLike) -> Result<()>,
) -> Result<Config> {
    let _lock = instance.lock("config")?;
    // A file that is a link into the owner's dotfiles stays one.
    let path = instance.config_path().canonicalize().unwrap_or_else(|_| instance.config_path());
    let text = source::read(&path)?;
    source::parse(&path, &text)?;
    let mut document: DocumentMut = text.parse()?;
    let mut unnamed = Table::new();
    unnamed.set_implicit(true);
    let tables = document.entry(section).or_insert(Item::Table(unnamed));
    edit(tables.as_table_like_mut().context("the section is no table")?)?;
    let text = document.to_string();
    ensure!(text.len() as u64 <= source::LIMIT, "{} would be larger than 1 MiB", path.display());
    let config = Config::parse(&text).map_err(|problem| anyhow!("{}", problem.message))?;
    files::replace(&path, text.as_bytes())?;
    Ok(config)
}
