//! One look at the machine, and the answers that it has kept.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use git::Repositories;
use model::{Fact, Unknown, bytes, path};
use session::Session;
use store::Store;
use world::{Cache, Caller, Check, Places, TreeState};

use crate::disk::Disk;
use crate::processes::Processes;

/// One look at this machine.
pub struct Machine {
    pub(crate) shared: Rc<Shared>,
    pub(crate) start: String,
    pub(crate) session: Option<Session>,
    pub(crate) caller: Caller,
    pub(crate) places: OnceCell<Places>,
    pub(crate) secrets: OnceCell<Fact<Vec<String>>>,
    pub(crate) written: OnceCell<Fact<HashSet<String>>>,
}

/// What does not depend on where a session started.
pub(crate) struct Shared {
    pub(crate) store: Store,
    pub(crate) home: String,
    pub(crate) disk: Disk,
    git: OnceCell<Repositories>,
    pub(crate) processes: Processes,
    pub(crate) snapshots: Cache<Check, Fact<TreeState>>,
    pub(crate) environment: OnceCell<Vec<(String, String)>>,
}

impl Machine {
    /// Takes a new look. `start` is the absolute directory of the call. A `session` (which only a hook has) keeps the
    /// project of its first call; without one nothing is written or remembered.
    pub fn new(store: &Store, session: Option<&str>, start: &str) -> Self {
        let home = bytes::from_os(store.home());
        let shared = Shared {
            git: OnceCell::new(),
            store: store.clone(),
            home,
            snapshots: Cache::default(),
            disk: Disk::default(),
            processes: Processes::new(session),
            environment: OnceCell::new(),
        };
        Self::over(Rc::new(shared), session.map(|id| Session::new(store, id)), start)
    }

    /// Returns the same look, for a call without a session that starts in another directory.
    pub fn starting_in(&self, start: &str) -> Self {
        Self::over(Rc::clone(&self.shared), None, start)
    }

    fn over(shared: Rc<Shared>, session: Option<Session>, start: &str) -> Self {
        Self {
            shared,
            start: start.into(),
            session,
            caller: Caller::default(),
            places: OnceCell::new(),
            secrets: OnceCell::new(),
            written: OnceCell::new(),
        }
    }

    pub fn called_by(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    pub fn places(&self) -> &Places {
        world::Session::places(self)
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        world::Session::variable(self, name)
    }

    pub(crate) fn git(&self) -> &Repositories {
        self.shared.git.get_or_init(|| Repositories::new(self.places(), world::Session::environment(self)))
    }

    /// Reads the session's notes. Without a session there are none.
    pub(crate) fn ask_session<T: Default>(
        &self,
        read: impl FnOnce(&Session) -> std::io::Result<T>,
    ) -> Fact<T> {
        let answer = self.session().map_or_else(|| Ok(T::default()), read);
        answer.map_err(|error| Unknown::new(format!("the session's notes cannot be read: {error}"))).into()
    }

    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    /// `SHUTGATE_SEAT`, else [`Machine::project_name`].
    pub fn seat(&self) -> &str {
        self.variable("SHUTGATE_SEAT").filter(|seat| !seat.is_empty()).unwrap_or_else(|| self.project_name())
    }

    /// Returns the name of the project's directory; `default` outside a project.
    pub fn project_name(&self) -> &str {
        self.places().project.as_deref().map_or("default", path::name)
    }
}
