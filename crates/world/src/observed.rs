//! A world that shows each question and its answer to an observer.

use std::rc::Rc;

use bytesize::ByteSize;
use model::directories::Places;
use model::{Fact, History, ProcessQuery, Unknown, path};

use crate::files::{Child, Entry, Files};
use crate::git::{Branches, Change, Git, Setting, State};
use crate::guards::{Check, Clearance, Resources, ShipChecks, TreeState};
use crate::processes::{Process, Processes};
use crate::session::{Caller, Session, Stake};
use crate::whole::World;

/// This many items of a long answer are named.
const MAX_NAMED: usize = 4;

/// Is told each question and its answer in words, which never hold a file's contents. A routine answer,
/// such as that a path is no link, is `None`. By returning an [`Unknown`] it withholds the answer.
pub type Observer<'a> = &'a dyn Fn(&str, Option<&str>) -> Option<Unknown>;

/// Lets `check` show the facts behind a verdict, and lets tests take any one of them away.
pub struct Observed<'a> {
    pub world: &'a dyn World,
    pub observer: Observer<'a>,
}

impl Observed<'_> {
    fn note<T>(&self, question: String, fact: Fact<T>, in_words: impl FnOnce(&T) -> String) -> Fact<T> {
        let answer = match &fact {
            Fact::Known(answer) => in_words(answer),
            Fact::Unknown(unknown) => format!("unknown ({unknown})"),
        };
        (self.observer)(&question, Some(&answer)).map_or(fact, Fact::Unknown)
    }

    fn note_status(&self, repo: &str, at: &str, fact: Fact<Rc<[Change]>>) -> Fact<Rc<[Change]>> {
        let row = |change: &Change| {
            let state = match change.state {
                State::Edited { .. } => "edited",
                State::Deleted => "deleted",
                State::Untracked => "untracked",
                State::Ignored => "ignored",
                State::Unreadable => "unreadable",
            };
            format!("{} ({state})", path::relative(&change.path, repo).unwrap_or(&change.path))
        };
        self.note(format!("uncommitted at {at}"), fact, |changes| {
            let mut changes = changes.to_vec();
            changes.sort_by_key(|change| change.state == State::Ignored);
            some_of(&changes, row)
        })
    }

    fn routine<T>(&self, question: &str, fact: Fact<T>) -> Fact<T> {
        (self.observer)(question, None).map_or(fact, Fact::Unknown)
    }
}

fn some_of<Item>(items: &[Item], name: impl Fn(&Item) -> String) -> String {
    let named = items.iter().take(MAX_NAMED).map(name).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => "none".into(),
        1..=MAX_NAMED => named,
        count => format!("{named} and {} more", count - MAX_NAMED),
    }
}

impl Files for Observed<'_> {
    fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        let fact = self.world.entry(path);
        let answer = match &fact {
            Fact::Known(entry) => {
                entry.as_ref().and_then(|entry| Some(format!("a link to {}", entry.target.as_ref()?)))
            }
            Fact::Unknown(unknown) => Some(format!("unknown ({unknown})")),
        };
        (self.observer)(path, answer.as_deref()).map_or(fact, Fact::Unknown)
    }

    fn list(&self, directory: &str) -> Fact<Rc<[Child]>> {
        self.note(format!("names in {directory}"), self.world.list(directory), |children| {
            some_of(children, |child| child.name.clone())
        })
    }

    fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.note(format!("text of {path}"), self.world.read(path), |text| format!("{} bytes", text.len()))
    }

    fn head(&self, path: &str) -> Fact<Vec<u8>> {
        self.note(format!("first line of {path}"), self.world.head(path), |_| "read".into())
    }
}

impl Git for Observed<'_> {
    fn status(&self, repo: &str, at: &str) -> Fact<Rc<[Change]>> {
        self.note_status(repo, at, self.world.status(repo, at))
    }

    fn own_status(&self, repo: &str) -> Fact<Rc<[Change]>> {
        self.note_status(repo, repo, self.world.own_status(repo))
    }

    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        self.note(format!("tracked files at {path}"), self.world.tracked(repo, path), |files| {
            files.len().to_string()
        })
    }

    fn stashes(&self, repo: &str) -> Fact<Vec<String>> {
        self.note(format!("stashes in {repo}"), self.world.stashes(repo), |stashes| {
            some_of(stashes, String::clone)
        })
    }

    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>> {
        let question = match history {
            History::All => format!("unpushed commits in {repo}"),
            History::OnlyOn { branch, .. } => {
                format!("commits only on {}", branch.as_deref().unwrap_or("HEAD"))
            }
        };
        self.note(question, self.world.unpushed(repo, history), |commits| some_of(commits, String::clone))
    }

    fn branches(&self, repo: &str) -> Fact<Branches> {
        self.note(
            format!("branches of {repo}"),
            self.world.branches(repo),
            |Branches { current, defaults }| {
                format!(
                    "on {}; remotes' defaults: {}",
                    current.as_deref().unwrap_or("none"),
                    some_of(defaults, String::clone)
                )
            },
        )
    }

    fn worktrees(&self, repo: &str) -> Fact<Vec<String>> {
        self.note(format!("worktrees of {repo}"), self.world.worktrees(repo), |trees| {
            some_of(trees, String::clone)
        })
    }

    fn unmerged(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        self.note(format!("unmerged files at {path}"), self.world.unmerged(repo, path), |files| {
            files.len().to_string()
        })
    }

    fn git_settings(&self, repo: &str, section: &str, name: &str) -> Fact<Vec<Setting>> {
        self.note(
            format!("git's {section} setting {name}"),
            self.world.git_settings(repo, section, name),
            |settings| some_of(settings, |setting| setting.value.clone()),
        )
    }

    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>> {
        self.note(format!("commit of {revision}"), self.world.commit(repo, revision), |commit| {
            format!("{:.12}", commit.as_deref().unwrap_or("none"))
        })
    }
}

impl Processes for Observed<'_> {
    fn processes(&self, query: &ProcessQuery) -> Fact<Vec<Process>> {
        let question = match query {
            ProcessQuery::Id(id) => format!("process {id}"),
            ProcessQuery::Group(group) => format!("processes in group {group}"),
            ProcessQuery::ChildrenOf(parent) => format!("children of process {parent}"),
            ProcessQuery::Named { pattern, .. } => format!("processes that match {pattern}"),
            ProcessQuery::Port(port) => format!("processes on port {port}"),
        };
        let row = |process: &Process| {
            format!("{} ({}this session's)", process.id, if process.own { "" } else { "not " })
        };
        self.note(question, self.world.processes(query), |processes| some_of(processes, row))
    }
}

impl Session for Observed<'_> {
    fn places(&self) -> &Places {
        self.world.places()
    }

    fn environment(&self) -> &[(String, String)] {
        self.world.environment()
    }

    fn caller(&self) -> Caller {
        self.world.caller()
    }

    fn now(&self) -> i64 {
        self.world.now()
    }

    fn written_secrets(&self) -> Fact<&[String]> {
        self.routine("secrets that the session wrote", self.world.written_secrets())
    }

    fn was_written(&self, path: &str) -> Fact<bool> {
        self.routine(&format!("whether the session wrote {path}"), self.world.was_written(path))
    }

    fn is_own_work(&self, stakes: &[Stake]) -> Fact<bool> {
        self.routine("whether the work is the session's own", self.world.is_own_work(stakes))
    }
}

impl Resources for Observed<'_> {
    fn free_disk(&self, directory: &str) -> Fact<u64> {
        self.note(format!("free disk at {directory}"), self.world.free_disk(directory), |&bytes| {
            ByteSize(bytes).to_string()
        })
    }

    fn used_swap(&self) -> Fact<u64> {
        self.note("swap in use".into(), self.world.used_swap(), |&bytes| ByteSize(bytes).to_string())
    }

    fn spent(&self, project: Option<&str>) -> Fact<f64> {
        self.note(format!("spent in {}", project.unwrap_or("all")), self.world.spent(project), f64::to_string)
    }

    fn mismatched_accounts(&self) -> Fact<Vec<String>> {
        self.note("accounts with another identity".into(), self.world.mismatched_accounts(), |accounts| {
            some_of(accounts, String::clone)
        })
    }

    fn keeper_has_telegram(&self) -> Fact<bool> {
        self.routine("whether the keeper has Telegram", self.world.keeper_has_telegram())
    }
}

impl ShipChecks for Observed<'_> {
    fn tree_state(&self, check: &Check) -> Fact<TreeState> {
        self.note(format!("hash of {}", check.root), self.world.tree_state(check), |now| {
            format!("{:.12}", now.hash)
        })
    }

    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>> {
        self.note(format!("ship checks of {}", check.root), self.world.clearances(check), |all| {
            some_of(all, |clearance| format!("{:.12} {:?}", clearance.hash, clearance.status))
        })
    }
}
