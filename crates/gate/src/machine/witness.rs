//! A [`World`] that notes what it is asked, so that a verdict can show the facts behind it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use policy::config::Size;
use world::{
    Branches, Caller, Change, Check, Child, Clearance, Entry, Fact, History, Places, Process, ProcessQuery,
    Snapshot, State, Unknown, World, path,
};

/// How many items of a long answer are named.
const NAMED: usize = 4;

pub struct Witness<'a> {
    world: &'a dyn World,
    facts: RefCell<Vec<String>>,
}

impl<'a> Witness<'a> {
    pub fn new(world: &'a dyn World) -> Self {
        Self { world, facts: RefCell::default() }
    }

    /// Each question with its answer, once, in the order asked. The contents of files are left out,
    /// and so are the plain lookups by which a path is resolved.
    pub fn facts(self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.facts.into_inner().into_iter().filter(|fact| seen.insert(fact.clone())).collect()
    }

    fn note<Answer>(
        &self,
        question: String,
        fact: Fact<Answer>,
        in_words: impl FnOnce(&Answer) -> String,
    ) -> Fact<Answer> {
        let answer = fact.as_ref().map_or_else(|Unknown(why)| format!("unknown ({why})"), in_words);
        self.facts.borrow_mut().push(format!("{question}: {answer}"));
        fact
    }
}

fn some_of<Item>(items: &[Item], name: impl Fn(&Item) -> String) -> String {
    let named = items.iter().take(NAMED).map(name).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => "none".into(),
        1..=NAMED => named,
        count => format!("{named} and {} more", count - NAMED),
    }
}

impl World for Witness<'_> {
    fn places(&self) -> &Places {
        self.world.places()
    }

    fn environment(&self) -> &[(String, String)] {
        self.world.environment()
    }

    fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        match self.world.entry(path) {
            Ok(Some(entry @ Entry { target: Some(_), .. })) => {
                let link = format!("a link to {}", entry.target.as_deref().unwrap_or_default());
                self.note(path.into(), Ok(Some(entry)), |_| link)
            }
            Err(unknown) => self.note(path.into(), Err(unknown), |_| String::new()),
            plain => plain,
        }
    }

    fn list(&self, folder: &str) -> Fact<Rc<[Child]>> {
        self.note(format!("names in {folder}"), self.world.list(folder), |children| {
            some_of(children, |child| child.name.clone())
        })
    }

    fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.note(format!("text of {path}"), self.world.read(path), |text| format!("{} bytes", text.len()))
    }

    fn head(&self, path: &str) -> Fact<Vec<u8>> {
        self.note(format!("first line of {path}"), self.world.head(path), |_| "read".into())
    }

    fn status(&self, repo: &str, at: &str) -> Fact<Rc<[Change]>> {
        let row = |change: &Change| {
            let state = match change.state {
                State::Edited { .. } => "edited",
                State::Deleted => "deleted",
                State::Untracked => "untracked",
                State::Ignored => "ignored",
            };
            format!("{} ({state})", path::relative(&change.path, repo).unwrap_or(&change.path))
        };
        self.note(format!("uncommitted at {at}"), self.world.status(repo, at), |changes| {
            let mut changes = changes.to_vec();
            changes.sort_by_key(|change| change.state == State::Ignored);
            some_of(&changes, row)
        })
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

    fn git_alias(&self, repo: &str, name: &str) -> Fact<Option<String>> {
        self.note(format!("git's alias {name}"), self.world.git_alias(repo, name), |alias| {
            alias.as_deref().unwrap_or("none").into()
        })
    }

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

    fn written_secrets(&self) -> &[String] {
        self.world.written_secrets()
    }

    fn was_written(&self, path: &str) -> bool {
        self.world.was_written(path)
    }

    fn caller(&self) -> Caller {
        self.world.caller()
    }

    fn now(&self) -> i64 {
        self.world.now()
    }

    fn free_disk(&self, folder: &str) -> Fact<u64> {
        self.note(format!("free disk at {folder}"), self.world.free_disk(folder), |&bytes| Size(bytes).into())
    }

    fn used_swap(&self) -> Fact<u64> {
        self.note("swap in use".into(), self.world.used_swap(), |&bytes| Size(bytes).into())
    }

    fn spent(&self, project: Option<&str>) -> Fact<f64> {
        self.note(format!("spent in {}", project.unwrap_or("all")), self.world.spent(project), f64::to_string)
    }

    fn mismatched_accounts(&self) -> Fact<Vec<String>> {
        self.note("accounts with another identity".into(), self.world.mismatched_accounts(), |accounts| {
            some_of(accounts, String::clone)
        })
    }

    fn keeper_has_telegram(&self) -> bool {
        self.world.keeper_has_telegram()
    }

    fn snapshot(&self, check: &Check) -> Fact<Snapshot> {
        self.note(format!("hash of {}", check.root), self.world.snapshot(check), |now| {
            format!("{:.12}", now.hash)
        })
    }

    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>> {
        self.note(format!("ship checks of {}", check.root), self.world.clearances(check), |all| {
            some_of(all, |clearance| format!("{:.12} {:?}", clearance.hash, clearance.standing))
        })
    }

    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>> {
        self.note(format!("commit of {revision}"), self.world.commit(repo, revision), |commit| {
            format!("{:.12}", commit.as_deref().unwrap_or("none"))
        })
    }
}
