//! Reads the policy files into layers. Whatever is wrong with one is a fault, never the defaults.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use policy::config::{Layer, Layers};
use policy::rules;
use store::Store;

use crate::policies::{self, Approved, Compiled};

/// The organisation's floor.
pub const FLOOR: &str = "/etc/shutgate/policy.toml";
/// A shorter file parses in about the time that it takes to fetch its compiled form.
const WORTH_COMPILING: usize = 512;

const ASK_THE_ADMINISTRATOR: &str = "Whoever administers this machine must mend that file.";
const MEND_OR_ROLL_BACK: &str =
    "The owner can mend that file, or go back to the approved one with `shutgate policy rollback`.";
const APPROVE_AGAIN: &str = "The owner can approve a policy again with `shutgate policy apply`.";
const MEND_THE_PROJECTS: &str = "The owner can mend or remove that file; `shutgate policy check` tests it.";
const TRUST_AGAIN: &str = "The owner can run `shutgate policy trust` in the project again.";

/// Why no call can be judged.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}\n{way_out}")]
pub struct PolicyFault {
    /// Names the file, and the line where there is one.
    pub problem: String,
    pub way_out: String,
}

fn fault<Cause: Display>(file: &Path, way_out: &str) -> impl FnOnce(Cause) -> PolicyFault {
    move |cause| PolicyFault { problem: format!("{}: {cause}", file.display()), way_out: way_out.into() }
}

pub fn load(store: &Store, project: Option<&str>) -> Result<Layers, PolicyFault> {
    Common::read(store, None)?.with_project(store, project)
}

pub fn approved(store: &Store) -> Result<Approved, PolicyFault> {
    Approved::read(store).map_err(|error| fault(&Approved::file(store), APPROVE_AGAIN)(error))
}

/// What holds in every project: the floor, the owner's policy, and which projects' files are trusted.
pub(super) struct Common {
    record: Approved,
    layers: Layers,
}

impl Common {
    /// With a `candidate`, as if that were approved as the owner's.
    pub fn read(store: &Store, candidate: Option<&Layer>) -> Result<Self, PolicyFault> {
        let record = approved(store)?;
        let (edited, approved) = match candidate {
            Some(candidate) => (candidate.clone(), candidate.clone()),
            None => {
                let owners = policies::owner_file(store);
                with_copy(store, &owners, MEND_OR_ROLL_BACK, record.owner.as_deref(), APPROVE_AGAIN)?
            }
        };
        let (floor, _) = with_copy(store, FLOOR.as_ref(), ASK_THE_ADMINISTRATOR, None, "")?;
        Ok(Self { record, layers: Layers { floor, approved, edited, ..Layers::default() } })
    }

    pub fn with_project(&self, store: &Store, project: Option<&str>) -> Result<Layers, PolicyFault> {
        let Some(project) = project else { return Ok(self.layers.clone()) };
        let hash = self.record.projects.get(project).map(String::as_str);
        let (project, trusted) =
            with_copy(store, &policies::project_file(project), MEND_THE_PROJECTS, hash, TRUST_AGAIN)?;
        Ok(Layers { project, trusted, ..self.layers.clone() })
    }
}

/// A file as it is now, and as it was when the text with `hash` was approved.
fn with_copy(
    store: &Store,
    file: &Path,
    way_out: &str,
    hash: Option<&str>,
    way_out_for_copy: &str,
) -> Result<(Layer, Layer), PolicyFault> {
    let text = policies::read(file).map_err(fault(file, way_out))?.unwrap_or_default();
    let Some(hash) = hash else {
        return Ok((parse(store, &text, None).map_err(fault(file, way_out))?, Layer::default()));
    };
    let copy_file = policies::copy_file(store, hash);
    let copy = policies::read_copy(store, hash).map_err(fault(&copy_file, way_out_for_copy))?;
    let approved = parse(store, &copy, Some(hash)).map_err(fault(&copy_file, way_out_for_copy))?;
    let now = if text == copy {
        approved.clone()
    } else {
        parse(store, &text, None).map_err(fault(file, way_out))?
    };
    Ok((now, approved))
}

fn parse(store: &Store, text: &[u8], hash: Option<&str>) -> Result<Layer, policy::config::Problem> {
    match text.len() {
        0 => return Ok(Layer::default()),
        1..WORTH_COMPILING => return Layer::parse(text, analysis::analyze),
        _ => {}
    }
    let hash = hash.map_or_else(|| policies::hash(text), String::from);
    let compiled = Compiled { store, key: format!("{hash}-{}", env!("CARGO_PKG_VERSION")) };
    if let Some(layer) = compiled.read().and_then(Layer::from_compiled) {
        return Ok(layer);
    }
    let layer = Layer::parse(text, analysis::analyze)?;
    // Without it the next call is only slower.
    let _ = compiled.write(&layer.compiled());
    Ok(layer)
}

/// Returns the codes of the built-in rules and of every layer's custom rules.
pub fn rule_codes(layers: &Layers) -> BTreeSet<String> {
    let custom = layers.all().into_iter().flat_map(Layer::custom_rules).map(|rule| rule.code());
    rules::all().map(|rule| rule.code.into()).chain(custom).collect()
}
