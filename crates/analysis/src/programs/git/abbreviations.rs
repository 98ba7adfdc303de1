//! Git takes any unambiguous start of a long option for the whole of it.

use std::borrow::Cow;

use model::words::listed;

/// The long options that the analysis looks at, by subcommand. Git refuses a start that fits two options,
/// so the first that fits is taken, and the more harmful stands first.
const LONG_OPTIONS: [(&str, &str); 22] = [
    ("reset", "hard recurse-submodules quiet"),
    ("checkout", "force orphan ours theirs merge conflict pathspec-from-file patch recurse-submodules quiet"),
    ("switch", "force force-create discard-changes create orphan merge conflict recurse-submodules quiet"),
    (
        "restore",
        "worktree source staged ours theirs merge conflict pathspec-from-file patch recurse-submodules",
    ),
    ("clean", "force exclude dry-run interactive"),
    ("stash", "message pathspec-from-file keep-index staged patch include-untracked all"),
    ("branch", "force delete move remotes show-current"),
    ("rm mv", "force pathspec-from-file cached dry-run"),
    ("worktree", "force reason quiet"),
    (
        "push",
        "force force-with-lease delete mirror prune all branches tags repo receive-pack recurse-submodules exec \
         push-option dry-run quiet",
    ),
    ("add stage", "force all chmod update dry-run"),
    ("commit", "message file fixup author all date trailer dry-run quiet"),
    ("apply", "reverse check cached"),
    ("rebase", "exec onto"),
    ("gc", "prune"),
    ("prune", "expire dry-run"),
    ("reflog", "expire expire-unreachable dry-run"),
    ("read-tree", "reset recurse-submodules dry-run"),
    ("checkout-index", "force"),
    ("clone init", "branch depth origin config reference template initial-branch quiet"),
    ("ls-files", "others modified cached deleted"),
    ("remote", "mirror"),
];

/// Returns the arguments of `git VERB` with each abbreviated option written in full.
pub(super) fn spelled_out<'w>(verb: &str, arguments: &'w [String]) -> Cow<'w, [String]> {
    let mut spelled = Cow::Borrowed(arguments);
    let known = match verb {
        // What follows `foreach` is another program's.
        "submodule" if !arguments.iter().any(|word| word == "foreach") => "force",
        _ => LONG_OPTIONS.iter().find(|(verbs, _)| listed(verbs, verb)).map_or("", |(_, known)| known),
    };
    for (at, word) in arguments.iter().enumerate().take_while(|(_, word)| *word != "--") {
        if let Some(full) = in_full(word, known) {
            spelled.to_mut()[at] = full;
        }
    }
    spelled
}

/// Returns the option in `known` that `word` abbreviates, with the same `no-` and value.
fn in_full(word: &str, known: &str) -> Option<String> {
    let (option, value) = word.split_at(word.find('=').unwrap_or(word.len()));
    let (lead, start) =
        ["--no-", "--"].into_iter().find_map(|lead| Some((lead, option.strip_prefix(lead)?)))?;
    if start.is_empty() || listed(known, start) {
        return None;
    }
    known.split_whitespace().find(|name| name.starts_with(start)).map(|name| format!("{lead}{name}{value}"))
}
