//! What the commands that print records share.

use std::io::Write;
use std::time::Duration;

/// How often a command that follows the record looks for more.
pub const FOLLOW_PAUSE: Duration = Duration::from_millis(250);

/// Prints one line of JSON that is safe for a terminal.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", audit::chain::escape_hidden(serde_json::to_string(value)?))?)
}
