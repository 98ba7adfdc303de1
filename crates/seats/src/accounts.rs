//! The accounts that a watch found under the wrong login. The gate's account guard reads them.

use serde::{Deserialize, Serialize};
use std::io;
use store::Store;

use crate::document::Document;
use crate::instance::Instance;

/// Maps the name of each watch that found a mismatch to the account that it expected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MismatchedAccounts(pub std::collections::BTreeMap<String, String>);

impl Document for MismatchedAccounts {
    const FILE: &str = "accounts.json";
}

/// Returns the accounts whose credential file was last found to hold another identity, by any instance.
pub fn mismatched_accounts(store: &Store) -> io::Result<Vec<String>> {
    let mut accounts = Vec::new();
    for instance in Instance::all(store)? {
        accounts.extend(instance.load::<MismatchedAccounts>()?.0.into_values());
    }
    Ok(accounts)
}
