//! What other people, projects and agents on this machine rely on.

use model::{Act, Effect, Fact, Loss, ProcessQuery, Signal, Target};

use super::rule::{ASKS, ASKS_UNLESS_LIGHT, Hit, Rule, act_hit, hit, verb};

pub static SIGNAL: Rule = Rule {
    code: "process.signal",
    summary: "Signals by name, or signals a process that this session is not shown to have started. A kill by a port or a \
              pid file that no process holds passes.",
    advice: "stop only what you started, by its id: keep it with `server & echo $! > /tmp/server.pid`.",
    levels: ASKS,
    stops: "pkill node\nkill -9 4242\nlsof -ti:5432 | xargs kill",
    passes: "kill -0 4242\nlsof -ti:5009 | xargs kill -9\nsleep 30 & kill $!\npgrep -fl node",
    check: |record, facts| {
        // A port or a pid file says which process is meant. If there is none, nothing is signalled.
        let (query, may_be_free) = match &record.effect {
            Effect::Signal(Signal::Processes(query)) => (query, matches!(query, ProcessQuery::Port(_))),
            Effect::Signal(Signal::FromPidFile(id)) => (&ProcessQuery::Id(*id), true),
            _ => return None,
        };
        let which = match query {
            ProcessQuery::Id(id) => format!("process {id}"),
            ProcessQuery::Group(id) => format!("process group {id}"),
            ProcessQuery::ChildrenOf(id) => format!("the children of process {id}"),
            ProcessQuery::Named { pattern, .. } => format!(
                "every process that matches {}",
                pattern.trim_start_matches("^(").trim_end_matches(")$")
            ),
            ProcessQuery::Port(port) => format!("whatever uses port {port}"),
        };
        let found = match record.remote().is_none().then(|| facts.world.processes(query)) {
            Some(Fact::Known(found)) if found.is_empty() && may_be_free => return None,
            Some(Fact::Known(found)) => found,
            Some(Fact::Unknown(why)) => {
                return hit(format!("signal {which}, which cannot be looked up: {why}"), which);
            }
            None => Vec::new(),
        };
        let all_own = !found.is_empty() && found.iter().all(|process| process.own);
        if all_own && !matches!(query, ProcessQuery::Named { .. }) {
            return None;
        }
        let losses: Vec<Loss> = found
            .iter()
            .map(|process| Loss::Process { id: process.id, command: process.command.clone() })
            .collect();
        let ids: Vec<String> = found.iter().map(|process| process.id.to_string()).collect();
        let what = match losses.as_slice() {
            [] => format!("signal {which}, which is not shown to be this session's"),
            _ if all_own => format!("signal {which}: now {}", facts.list(&losses)),
            _ => format!("signal {which}, not all of it this session's: {}", facts.list(&losses)),
        };
        Some(Hit {
            what,
            target: which,
            losses,
            rewrite: all_own.then(|| format!("kill {}", ids.join(" "))),
            ..Hit::default()
        })
    },
};

pub static SERVICE: Rule = Rule {
    code: "process.service",
    summary: "Stops a system service or containers that may be anyone's, or reboots or powers off the machine.",
    advice: "stop only this project's own services, for instance with `docker compose stop`.",
    levels: ASKS,
    stops: "systemctl stop postgresql\ndocker rm -f $(docker ps -aq)\nsudo reboot\ntmux kill-server",
    passes: "systemctl status postgresql\ndocker compose down\ndocker run --rm alpine true",
    check: |record, _| act_hit(record, &[Act::Stop, Act::Power]),
};

pub static SURFACE: Rule = Rule {
    code: "surface.shared",
    summary: "Changes something that the machine's other projects and agents rely on: a host's state, toolchain caches, global \
              packages, start-up files, the crontab, all of the temp folder, system and SSH configuration, a public tunnel.",
    advice: "keep the change inside the project: a local install, a cache folder of your own, a variable for this one command.",
    levels: ASKS_UNLESS_LIGHT,
    stops: "uv cache prune\nrm -rf ~/.cache/uv\nnpm install -g typescript\necho 'alias ls=rm' >> ~/.bashrc\nrm -rf /tmp/*",
    passes: "uv cache prune --cache-dir /tmp/uv\nnpm install typescript\ncrontab -l\n\
             echo note > ~/.claude/projects/-home-dev-project/memory/MEMORY.md",
    check: |record, facts| {
        let Some(target) = record.effect.changed() else { return act_hit(record, &[Act::Surface]) };
        let how = if let Effect::Write { how, .. } = record.effect { Some(how) } else { None };
        // Tightening a key's or a script's mode is routine, and a name under a directory is not the directory.
        let is_routine = matches!(record.effect, Effect::ChangeMode { recursive: false, .. })
            && (target.text().contains("/.ssh") || facts.in_project(target.text()));
        let within = matches!(target, Target::Among { .. } | Target::Unlisted { .. })
            && !matches!(record.effect, Effect::Empty(_));
        let file = target.text();
        let surface =
            facts.surface(file, how.or(within.then_some(model::Writing::Edit))).filter(|_| !is_routine)?;
        hit(format!("{} {}: {surface}", verb(&record.effect), facts.show(file)), file)
    },
};
