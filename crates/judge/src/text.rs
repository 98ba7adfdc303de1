//! A policy's text together with its parsed form, for the commands that show and change policies.

use std::path::Path;

use anyhow::Context;
use policy::config::Layer;
use store::Store;

use crate::{policies, sources};

/// A policy's text, and what it says.
#[derive(Clone, Default)]
pub struct PolicyText {
    pub bytes: Vec<u8>,
    pub layer: Layer,
}

impl PolicyText {
    fn parse(bytes: Vec<u8>, file: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            layer: Layer::parse(&bytes, analysis::analyze).with_context(|| file.display().to_string())?,
            bytes,
        })
    }

    /// Reads `file`. One that does not exist is the empty policy.
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        Self::parse(
            policies::read(file).with_context(|| file.display().to_string())?.unwrap_or_default(),
            file,
        )
    }

    /// Returns the file that the user named, which must exist, or else the owner's.
    pub fn named(store: &Store, file: Option<&Path>) -> anyhow::Result<Self> {
        let Some(file) = file else { return Self::read(&policies::owner_file(store)) };
        anyhow::ensure!(file.exists(), "there is no file {}", file.display());
        Self::read(file)
    }

    /// Returns the approved copy with `hash`. Without one, it is the empty policy.
    pub fn copy(store: &Store, hash: Option<&str>) -> anyhow::Result<Self> {
        let Some(hash) = hash else { return Ok(Self::default()) };
        let file = policies::copy_file(store, hash);
        Self::parse(policies::read_copy(store, hash).with_context(|| file.display().to_string())?, &file)
    }

    /// Returns the owner's policy as it was last approved.
    pub fn approved(store: &Store) -> anyhow::Result<Self> {
        Self::copy(store, sources::approved(store)?.owner.as_deref())
    }

    /// An approved version, by its number in the history. Version 0 is the defaults.
    pub fn version(store: &Store, number: usize) -> anyhow::Result<Self> {
        let Some(place) = number.checked_sub(1) else { return Ok(Self::default()) };
        let history = policies::history(store)?;
        let change = history
            .get(place)
            .with_context(|| format!("there is no version {number}. See `shutgate policy history`"))?;
        Self::copy(store, Some(&change.hash))
    }
}
