//! The service files, and the calls to systemd or launchd. Both run the keeper in the owner's login session,
//! where the keychain can be reached.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use seats::Instance;

use super::stored::DaemonRecord;
use crate::command;
use crate::outbox::fallback::without_markup;

const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Systemd,
    Launchd,
}

const MANAGER: Manager = if cfg!(target_os = "macos") { Manager::Launchd } else { Manager::Systemd };

/// Returns the names of the keeper's service and of its timer.
fn names(manager: Manager, instance: &Instance) -> [String; 2] {
    ["keeper", "revive"].map(|part| match manager {
        Manager::Systemd => format!("shutgate-{part}-{}", instance.name()),
        Manager::Launchd => format!("dev.shutgate.{part}.{}", instance.name()),
    })
}

/// Returns the files for this machine's manager, the keeper's own first. `path` is the `PATH` that it is to have.
pub fn files(instance: &Instance, path: &str) -> Vec<(PathBuf, String)> {
    files_for(MANAGER, instance, path)
}

fn files_for(manager: Manager, instance: &Instance, path: &str) -> Vec<(PathBuf, String)> {
    let (store, [keeper, revive]) = (instance.store(), names(manager, instance));
    let (program, home) =
        (store.path("bin/shutgate").display().to_string(), store.home().display().to_string());
    let words = |verb| [program.as_str(), "keeper", verb, "--instance", instance.name()];
    let variables = [("HOME", home.as_str()), ("PATH", path)];
    match manager {
        Manager::Systemd => {
            let directory = store.home().join(".config/systemd/user");
            let start = |verb| {
                let variables = variables.map(|(name, value)| quoted(&format!("{name}={value}"))).join(" ");
                format!("Environment={variables}\nExecStart={}", words(verb).map(quoted).join(" "))
            };
            let fill = |template: &str, verb| {
                template.replace("{instance}", instance.name()).replace("{start}", &start(verb))
            };
            vec![
                (directory.join(format!("{keeper}.service")), fill(include_str!("keeper.service"), "run")),
                (directory.join(format!("{revive}.service")), fill(include_str!("revive.service"), "revive")),
                (directory.join(format!("{revive}.timer")), fill(include_str!("revive.timer"), "revive")),
            ]
        }
        Manager::Launchd => {
            let string = |text: &str| format!("<string>{}</string>", without_markup(text));
            let agent = |label: &str, verb, when| {
                let text = format!(
                    include_str!("agent.plist"),
                    label = string(label),
                    words = words(verb).map(string).concat(),
                    variables =
                        variables.map(|(name, value)| format!("<key>{name}</key>{}", string(value))).concat(),
                    when = when,
                );
                (store.home().join(format!("Library/LaunchAgents/{label}.plist")), text)
            };
            vec![
                agent(&keeper, "run", "<key>KeepAlive</key><true/>"),
                agent(&revive, "revive", "<key>StartInterval</key><integer>60</integer>"),
            ]
        }
    }
}

/// Quotes one word for a systemd unit.
fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%").replace('\n', r"\n"))
}

pub fn is_installed(instance: &Instance) -> bool {
    files(instance, "").iter().all(|(file, _)| file.exists())
}

/// Returns the absolute directories of the current `PATH`. A relative one would mean another directory to each seat.
pub fn current_path() -> String {
    let path = std::env::var("PATH").unwrap_or_default();
    path.split(':').filter(|directory| directory.starts_with('/')).collect::<Vec<_>>().join(":")
}

pub fn write_files(instance: &Instance) -> Result<Vec<PathBuf>> {
    // The copy that `setup` made outlasts any checkout, and is the one that an upgrade replaces.
    let program = instance.store().path("bin/shutgate");
    ensure!(program.is_file(), "{} is missing. First run: shutgate setup", program.display());
    let write = |(file, text): (PathBuf, String)| {
        store::files::replace(&file, text.as_bytes())
            .with_context(|| format!("{} cannot be written", file.display()))?;
        Ok(file)
    };
    files(instance, &current_path()).into_iter().map(write).collect()
}

pub(super) fn remove_files(instance: &Instance) -> std::io::Result<()> {
    let files = files(instance, "");
    files.iter().filter(|(file, _)| file.exists()).try_for_each(|(file, _)| std::fs::remove_file(file))
}

fn manage(words: &[&str]) -> Result<()> {
    let (program, first): (_, &[&str]) = match MANAGER {
        Manager::Systemd => ("systemctl", &["--user"]),
        Manager::Launchd => ("launchctl", &[]),
    };
    let ended = command::run(Command::new(program).args(first).args(words), TIMEOUT)?;
    ended.succeeded().map(drop).with_context(|| format!("{program} {} failed", words.join(" ")))
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

/// Starts the keeper and its timer, now and at each login.
pub fn start(instance: &Instance) -> Result<()> {
    let record: DaemonRecord = instance.load().unwrap_or_default();
    instance.save(&DaemonRecord { stopped_by_owner: false, ..record })?;
    let names = names(MANAGER, instance);
    if MANAGER == Manager::Systemd {
        manage(&["daemon-reload"])?;
        return manage(&[
            "enable",
            "--now",
            &format!("{}.service", names[0]),
            &format!("{}.timer", names[1]),
        ]);
    }
    for (name, (file, _)) in names.iter().zip(files(instance, "")) {
        let target = format!("{}/{name}", domain());
        manage(&["enable", &target])?;
        // Loading what is loaded is an error to launchd.
        manage(&["print", &target])
            .or_else(|_| manage(&["bootstrap", &domain(), &file.to_string_lossy()]))?;
    }
    Ok(())
}

/// Stops both, and keeps them from starting at the next login.
pub(super) fn stop(instance: &Instance) -> Result<()> {
    let names = names(MANAGER, instance);
    if MANAGER == Manager::Systemd {
        return manage(&[
            "disable",
            "--now",
            &format!("{}.timer", names[1]),
            &format!("{}.service", names[0]),
        ]);
    }
    names.iter().rev().map(|name| format!("{}/{name}", domain())).try_for_each(|target| {
        manage(&["disable", &target])?;
        if manage(&["print", &target]).is_ok() { manage(&["bootout", &target]) } else { Ok(()) }
    })
}

/// Ends a keeper that hangs, and starts one.
pub fn restart(instance: &Instance) -> Result<()> {
    let [keeper, _] = names(MANAGER, instance);
    match MANAGER {
        Manager::Systemd => manage(&["restart", &format!("{keeper}.service")]),
        Manager::Launchd => {
            manage(&["kickstart", "-k", &format!("{}/{keeper}", domain())]).or_else(|_| start(instance))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_home_stays_one_word_in_each_managers_files() {
        let instance = Instance::new(&store::Store::in_home("/a b/100% <R&D>"), "night").unwrap();
        let [(_, unit), (plist_file, plist)] =
            [Manager::Systemd, Manager::Launchd].map(|it| files_for(it, &instance, "/bin").remove(0));
        assert!(
            unit.contains(r#"ExecStart="/a b/100%% <R&D>/.shutgate/bin/shutgate" "keeper" "run""#),
            "{unit}"
        );
        assert!(
            plist.contains("<string>/a b/100% &lt;R&amp;D&gt;/.shutgate/bin/shutgate</string>"),
            "{plist}"
        );
        assert!(plist_file.ends_with("Library/LaunchAgents/dev.shutgate.keeper.night.plist"));
    }
}
