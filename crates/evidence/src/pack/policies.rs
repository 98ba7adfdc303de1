//! The policies that applied during a period.

use store::Store;

use crate::period::Period;

pub struct PolicyFile {
    /// Its name in the pack.
    pub name: String,
    pub about: String,
    pub text: String,
}

pub fn in_force(store: &Store, _period: Period) -> anyhow::Result<Vec<PolicyFile>> {
    let mut policies = Vec::new();
    for (name, path) in
        [("organisation", "/etc/shutgate/policy.toml".into()), ("owner", store.path("policy.toml"))]
    {
        if let Some(bytes) = store::files::read(&path, 1 << 20)? {
            policies.push(PolicyFile {
                name: format!("policies/{name}.toml"),
                about: format!("{} when the pack was made", path.display()),
                text: store::redact::secrets(&String::from_utf8_lossy(&bytes)).into(),
            });
        }
    }
    Ok(policies)
}
