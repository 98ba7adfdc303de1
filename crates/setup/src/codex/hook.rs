//! A hook's identity in Codex's list of trusted hooks.

/// A hook as Codex identifies it.
#[derive(Clone, Debug)]
pub struct Hook {
    /// `file:event:group:index`
    pub key: String,
    pub hash: String,
    pub is_ours: bool,
}
