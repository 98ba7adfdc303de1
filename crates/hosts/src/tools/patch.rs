//! The `apply_patch` format, as one action for each file that it names.

use model::Action;

use crate::input::Malformed;

pub fn actions(patch: &str) -> Result<Vec<Action>, Malformed> {
    let mut actions = Vec::new();
    for line in patch.lines() {
        // Hosts forgive blanks around a header. Taking a context line for one only adds an action.
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        match (header.map(|(verb, path)| (verb, path.trim().to_owned())), actions.last_mut()) {
            (Some(("Add File", path)), _) => actions.push(Action::Write { path, content: String::new() }),
            (Some(("Update File", path)), _) => actions.push(Action::Edit { path, added: String::new() }),
            (Some(("Delete File", path)), _) => actions.push(Action::Delete { path }),
            (Some(("Move to", to)), Some(Action::Edit { path, .. })) => {
                // The lines that follow end up in the file under its new name.
                let from = std::mem::replace(path, to.clone());
                actions.insert(actions.len() - 1, Action::Move { from, to });
            }
            (Some(("Move to", _)), _) => return Err(Malformed::Invalid("patch", "well formed")),
            (_, Some(Action::Write { content: text, .. } | Action::Edit { added: text, .. })) => {
                if let Some(added) = line.strip_prefix('+') {
                    text.push_str(added);
                    text.push('\n');
                }
            }
            _ => {}
        }
    }
    if actions.is_empty() { Err(Malformed::Invalid("patch", "one that names a file")) } else { Ok(actions) }
}
