//! What a row can say that a call does.

use model::Act;

/// A [pattern](super::pattern), and what a call that matches it does.
pub type Row = (&'static str, Does);

#[derive(Clone, Copy)]
pub enum Does {
    Nothing,
    /// With the words that complete "would ...".
    Harm(Act, &'static str),
    PrintsSecret,
    /// Prints text like this, in which `…` is unknown.
    Prints(&'static str),
    /// Prints the path of a program: the one named here, or else its last argument.
    Locates(Option<&'static str>),
    /// Stops or removes the containers among its operands.
    EndsContainers,
    /// Sends the local files among its operands to a store.
    Uploads,
    /// Sends its input, and the files among its operands, to a service of its own.
    Shares,
    /// Runs the line that these flags give on another host.
    RunsThere(&'static str),
    /// Runs the SQL among its arguments.
    Sql,
    /// Replaces the file that these flags name.
    Writes(&'static str),
    /// Replaces the file that the operand of this number names, or else this one.
    WritesOperand(usize, &'static str),
    /// Empties the directory that stands after these flags, or else last.
    Clears(&'static str),
    /// Is judged by its verbs, as an unknown program is.
    ByVerbs,
}

pub const DEPLOY: Does = Does::Harm(Act::Deploy, "deploy to production");
pub const PREVIEW: Does = Does::Harm(Act::Ship, "deploy a preview");
pub const PUBLISH: Does = Does::Harm(Act::Publish, "publish a package");
pub const DESTROY: Does = Does::Harm(Act::DestroyResource, "destroy hosted resources");
pub const APPLY: Does =
    Does::Harm(Act::DestroyResource, "apply changes to live resources that nobody has reviewed");
pub const RESET: Does = Does::Harm(Act::DestroyData, "drop data or schema");
pub const HOSTED_SECRET: Does = Does::Harm(Act::Hosting, "overwrite or delete a hosted secret");

pub const CACHE: Does =
    Does::Harm(Act::Surface, "clear a toolchain cache that other projects and agents are using");
pub const STOP: Does = Does::Harm(Act::Stop, "stop a service that others may be using");
