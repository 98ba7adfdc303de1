//! What programs remember from one command of a call to the next.

pub use super::conditions::SuccessFlag;

#[derive(Default)]
pub struct ProgramState {
    pub git: GitState,
    /// The names of the containers that the call has started.
    pub containers: Vec<(String, SuccessFlag)>,
}

/// What the call's earlier git commands did, each with the repository and the flag of its success.
#[derive(Default)]
pub struct GitState {
    pub saved: Vec<Saved>,
    /// `git add` has run, so files that are untracked now may be tracked by then.
    pub has_added: bool,
    /// Everything was added to the index.
    pub staged: Vec<(String, SuccessFlag)>,
    /// A stash was made and is still on top; with the flag, of untracked files too.
    pub stashed: Vec<(String, bool)>,
    /// The top stash was applied.
    pub applied: Vec<(String, SuccessFlag)>,
    /// An older stash was popped or dropped, so the others have new numbers.
    pub renumbered: Vec<String>,
    /// Another branch was checked out.
    pub switched: Vec<(String, String, SuccessFlag)>,
    /// The keys and values that `git config` may have set.
    pub configured: Vec<(String, String)>,
    /// The keys and values that `-c` and the environment give the running git, and each git that it starts.
    pub overrides: Vec<(String, String)>,
    /// The command is one that `git submodule foreach` runs.
    pub in_submodules: bool,
}

/// The edits were stashed or committed.
pub struct Saved {
    pub repo: String,
    pub success_flag: SuccessFlag,
    pub with_untracked: bool,
    pub in_commit: bool,
}
