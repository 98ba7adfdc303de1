//! The errors that are found only once the whole config has been read.

/// The keys that lead to a bad value, and what is wrong with it.
pub type Flaw = (Vec<String>, String);

pub fn ensure(holds: bool, keys: &[&str], problem: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err((keys.iter().map(|key| key.to_string()).collect(), problem.into())) }
}
