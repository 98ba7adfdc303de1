//! Stashes and unpushed commits, saved as git packs so that they outlast `git gc`.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::Stdio;
use std::time::Duration;

use model::{Discard, History, bytes, known};
use sys::children;

use crate::manifest::{Commit, Holder};
use crate::objects::Objects;
use crate::workspace::Workspace;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_TEXT: usize = 16 << 20;

/// A commit that is about to lose what holds it.
#[derive(PartialEq, Eq)]
pub(crate) struct Tip {
    repo: String,
    id: String,
    held_by: Holder,
    /// The revisions that lead to what else is lost with it.
    range: Vec<String>,
}

/// Runs git on `input`, and returns what it prints, which may be at most `max_bytes`.
fn filter(
    machine: &dyn Workspace,
    repo: &str,
    arguments: &[&str],
    input: impl Into<Stdio>,
    max_bytes: usize,
) -> io::Result<Vec<u8>> {
    let mut git = machine.git_command(repo, arguments)?;
    let output = children::output_from(&mut git, input.into(), TIME_LIMIT, max_bytes)?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(io::Error::other(format!("git {} failed in {repo}", arguments.join(" ")))),
    }
}

/// Runs git in `repo`, and returns what it prints.
pub fn git(machine: &dyn Workspace, repo: &str, arguments: &[&str]) -> io::Result<String> {
    let printed = filter(machine, repo, arguments, Stdio::null(), MAX_TEXT)?;
    Ok(bytes::encode(&printed).trim_end().into())
}

pub(crate) fn resolve(machine: &dyn Workspace, repo: &str, revision: &str) -> io::Result<String> {
    git(machine, repo, &["rev-parse", "--verify", "--end-of-options", revision])
}

/// Returns each stash's commit and message, newest first.
fn stashes(machine: &dyn Workspace, repo: &str) -> io::Result<Vec<(String, String)>> {
    let arguments =
        ["log", "--no-show-signature", "--format=%H %gs", "--walk-reflogs", "--glob=refs/stas[h]", "--"];
    let split = |line: &str| line.split_once(' ').map(|(id, message)| (id.into(), message.into()));
    Ok(git(machine, repo, &arguments)?.lines().filter_map(split).collect())
}

/// Returns the commits that `what` would leave without a stash or a branch.
pub(crate) fn tips(machine: &dyn Workspace, repo: &str, what: &Discard) -> io::Result<Vec<Tip>> {
    let tip = |id: String, held_by, range| Tip { repo: repo.into(), id, held_by, range };
    match what {
        Discard::Stash(number) => {
            let dropped = stashes(machine, repo)?.into_iter().enumerate().rev();
            let dropped = dropped.filter(|(index, _)| number.is_none_or(|number| number == *index));
            Ok(dropped
                .map(|(_, (id, text))| tip(id.clone(), Holder::Stash(text), vec![format!("^{id}^")]))
                .collect())
        }
        Discard::Commits(history @ History::OnlyOn { branch, .. }) => {
            let lost = known!(machine.unpushed(repo, history));
            let Some(oldest) = lost.last().and_then(|line| line.split(' ').next()) else {
                return Ok(Vec::new());
            };
            let name = branch.as_ref().map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
            let kept = git(machine, repo, &["rev-parse", &format!("{oldest}^@")])?;
            let range = kept.lines().map(|parent| format!("^{parent}")).collect();
            Ok(vec![tip(resolve(machine, repo, &name)?, Holder::Branch(branch.clone()), range)])
        }
        Discard::Commits(History::All) => Err(io::Error::other("the branch is not known")),
        _ => Ok(Vec::new()),
    }
}

impl Tip {
    pub fn save(&self, machine: &dyn Workspace, objects: &Objects, room: u64) -> io::Result<Commit> {
        let mut revisions = objects.scratch()?;
        [&self.id].into_iter().chain(&self.range).try_for_each(|line| writeln!(revisions, "{line}"))?;
        revisions.rewind()?;
        let (arguments, room) =
            (["pack-objects", "--revs", "--stdout", "-q"], room.try_into().unwrap_or(usize::MAX));
        let pack = objects.add_bytes(&filter(machine, &self.repo, &arguments, revisions, room)?)?;
        Ok(Commit { repo: self.repo.clone(), id: self.id.clone(), held_by: self.held_by.clone(), pack })
    }
}

/// Returns whether a stash or a branch holds the commit now.
pub(crate) fn is_in_place(machine: &dyn Workspace, Commit { repo, id, held_by, .. }: &Commit) -> bool {
    match held_by {
        Holder::Stash(_) => stashes(machine, repo).is_ok_and(|all| all.iter().any(|(stash, _)| stash == id)),
        Holder::Branch(_) => {
            git(machine, repo, &["for-each-ref", "--count=1", "--contains", id, "refs/heads"])
                .is_ok_and(|branches| !branches.is_empty())
        }
    }
}

/// Brings a commit back, and says where it is. No branch is ever moved.
pub(crate) fn put_back(machine: &dyn Workspace, objects: &Objects, commit: &Commit) -> io::Result<String> {
    let Commit { repo, id, held_by, pack } = commit;
    filter(machine, repo, &["unpack-objects", "-q"], File::open(objects.checked(pack)?)?, MAX_TEXT)?;
    match held_by {
        Holder::Stash(message) => {
            git(machine, repo, &["update-ref", "--create-reflog", "-m", message, "refs/stash", id])?;
            Ok(format!("the stash \"{message}\""))
        }
        Holder::Branch(name) => {
            let create = |name: String| {
                git(machine, repo, &["branch", "--no-track", "--", &name, id])
                    .map(|_| format!("the branch {name}"))
            };
            let spare = format!("undo-{}", id.get(..8).unwrap_or(id));
            name.clone().and_then(|name| create(name).ok()).map_or_else(|| create(spare), Ok)
        }
    }
}
