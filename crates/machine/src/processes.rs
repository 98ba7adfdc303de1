//! Live processes, and which of them a session started.

use std::cell::OnceCell;
use std::io;

use hosts::agents::{self, HOST_VARIABLE, SESSION_VARIABLES};
use model::{ProcessQuery, Unknown};
use regex_lite::Regex;
use sys::processes as table;
use sys::processes::{Process as Row, Sockets};
use world::{Cache, Process};

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

#[derive(Default)]
pub struct Processes {
    session: Option<String>,
    lineage: OnceCell<Lineage>,
    table: OnceCell<io::Result<Vec<Row>>>,
    sockets: OnceCell<io::Result<Sockets>>,
    commands: Cache<u32, String>,
    answers: Cache<ProcessQuery, Result<Vec<Process>, Unknown>>,
}

/// The ancestors of this process, by which the session's own processes are recognised.
struct Lineage {
    /// This process and its ancestors, nearest first.
    chain: Vec<Row>,
    /// The host that started this hook. `check` has none.
    host: Option<Row>,
    session: Option<String>,
}

impl Processes {
    pub fn new(session: Option<&str>) -> Self {
        Self { session: session.map(String::from), ..Self::default() }
    }

    /// Lists the processes that `query` names. An empty list for an id or a port means that there is none.
    pub fn matching(&self, query: &ProcessQuery) -> Result<Vec<Process>, Unknown> {
        self.answers.get(query, || {
            let lineage = self.lineage.get_or_init(|| Lineage::find(self.session.as_deref()));
            let rows = self.select(query)?.into_iter().filter(|row| !lineage.is_the_gate(row));
            let process = |row: Row| {
                let own = lineage.owns(&row);
                // A signal does nothing to a zombie. The session's own stays listed, so that a kill by its id
                // passes.
                (own || !row.is_zombie).then(|| Process { id: row.id, command: self.command(&row), own })
            };
            Ok(rows.filter_map(process).collect())
        })
    }

    fn select(&self, query: &ProcessQuery) -> Result<Vec<Row>, Unknown> {
        let unknown = |error: &io::Error| Unknown::new(format!("the process table cannot be read: {error}"));
        let all_that = |matches: &dyn Fn(&&Row) -> bool| {
            let rows = self.table.get_or_init(table::table).as_ref().map_err(unknown)?;
            Ok(rows.iter().filter(matches).cloned().collect())
        };
        let look_up = |ids: &[u32]| {
            let rows = ids.iter().filter_map(|id| table::lookup(*id).transpose());
            rows.collect::<io::Result<_>>().map_err(|error| unknown(&error))
        };
        match query {
            ProcessQuery::Id(id) => look_up(&[*id]),
            ProcessQuery::Group(group) => all_that(&|row| row.group == *group),
            ProcessQuery::ChildrenOf(parent) => all_that(&|row| row.parent == *parent),
            ProcessQuery::Named { pattern, full } => {
                let regex =
                    Regex::new(pattern).map_err(|error| Unknown::new(format!("{pattern}: {error}")))?;
                all_that(&|row| {
                    if *full { regex.is_match(&self.command(row)) } else { regex.is_match(&row.name) }
                })
            }
            ProcessQuery::Port(port) => {
                let sockets = self.sockets.get_or_init(Sockets::read).as_ref().map_err(unknown)?;
                let holders = sockets.holders(*port).map_err(|error| unknown(&error))?;
                look_up(&holders)
            }
        }
    }

    fn command(&self, row: &Row) -> String {
        self.commands.get(&row.id, || command(row))
    }
}

fn command(row: &Row) -> String {
    let arguments = table::arguments(row.id);
    if arguments.is_empty() { row.name.clone() } else { arguments.join(" ") }
}

impl Lineage {
    fn find(session: Option<&str>) -> Self {
        let chain: Vec<_> = table::ancestry(std::process::id()).collect();
        let is_wrapper = |row: &&Row| SHELLS.contains(&&*row.name) && command(row).contains("shutgate-hook");
        let above = chain.get(1).filter(|parent| !is_wrapper(parent)).or(chain.get(2));
        Self {
            host: session.and(above).cloned(),
            session: session.map(String::from).or_else(agents::session).filter(|id| !id.is_empty()),
            chain,
        }
    }

    /// Says whether `row` is this very process, which will have ended before the call runs.
    fn is_the_gate(&self, row: &Row) -> bool {
        self.chain.first().is_some_and(|gate| gate.id == row.id)
    }

    /// Says whether the session started `row`: it has the session's id in its environment, or comes from its
    /// host.
    fn owns(&self, row: &Row) -> bool {
        let Some(session) = &self.session else { return false };
        if self.chain.iter().any(|above| above.id == row.id) {
            return false;
        }
        let environment = table::environment(row.id);
        let mut marks =
            environment.iter().filter(|(name, _)| SESSION_VARIABLES.contains(&&**name)).peekable();
        let is_marked = marks.peek().is_some();
        if marks.any(|(_, value)| value == session) {
            return true;
        }
        let Some(host) = &self.host else { return false };
        // One host may serve several sessions, so a different session id means another session's process,
        // unless the host itself inherited that id.
        let of_host = table::environment(host.id);
        let is_anothers =
            |pair: &(String, String)| SESSION_VARIABLES.contains(&&*pair.0) && !of_host.contains(pair);
        if is_marked && environment.iter().any(is_anothers) {
            return false;
        }
        // Process 1 adopts every orphan, so descent from a host with that id proves nothing.
        let descends = host.id != 1 && table::ancestry(row.id).any(|above| above.id == host.id);
        descends
            || row.started >= host.started
                && environment.contains(&(HOST_VARIABLE.into(), host.id.to_string()))
    }
}
