//! `shutgate setup` and `shutgate uninstall`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hosts::Host;
use keeper::daemon::{self, service};
use setup::{FileChange, Installer, Places, Scope};
use store::Store;
use store::text::{visible, visible_lines};

use crate::terminal::{BAD, FAINT, STRONG, answer, wrapped};

#[derive(clap::Args)]
pub struct Options {
    /// Only this host (repeatable); by default, each one that is found
    #[arg(long = "host", value_name = "HOST")]
    #[arg(value_parser = PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.parse::<Host>()))]
    hosts: Vec<Host>,
    /// Whose settings: yours, the current project's, or those of every user of this machine
    #[arg(long, default_value = "user")]
    #[arg(value_parser = PossibleValuesParser::new(Scope::ALL.map(Scope::name)).try_map(|name| name.parse::<Scope>()))]
    scope: Scope,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// With `--scope managed`, work below this folder and not in `/`, to build an image or a package
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Options {
    fn places(&self, store: &Store) -> Result<Places> {
        let mut places = Places::here(store)?;
        if let Some(root) = &self.root {
            ensure!(self.scope == Scope::Managed, "--root goes with --scope managed");
            places.root = std::path::absolute(root)?;
        }
        Ok(places)
    }

    fn hosts_or(&self, default: impl FnOnce() -> Vec<Host>) -> Vec<Host> {
        let named: Vec<_> = Host::ALL.into_iter().filter(|host| self.hosts.contains(host)).collect();
        if named.is_empty() { default() } else { named }
    }
}

pub fn setup(store: &Store, options: &Options, auditor: bool) -> Result<ExitCode> {
    let places = options.places(store)?;
    // Root's own home and PATH say nothing of what the machine's users run.
    let hosts = options.hosts_or(|| match options.scope {
        Scope::Managed => Host::ALL.into(),
        _ => places.installed_hosts(),
    });
    if hosts.is_empty() {
        bail!("no agent host was found. Name one, as in: shutgate setup --host claude");
    }
    let mut installer = Installer::new(&places, options.scope, options.dry_run)?;
    let mut report = Report::new(&places, options);
    for binary in installer.copy_binaries()? {
        report
            .line("Shutgate", &format!("{} {}", report.verb("installed", "install"), places.shown(&binary)));
    }
    for &host in &hosts {
        if installer.is_managed(host) {
            report.line(host.title(), "already guarded by this machine's managed settings");
        } else if report.host(host, installer.register(host), "already registered") && !options.dry_run {
            for switch in setup::switches(&places, host, options.scope) {
                report.failure(host, &format!("{}. To fix it: {}", switch.problem, switch.fix));
            }
        }
    }
    if auditor || hosts.contains(&Host::Claude) {
        report.changes(Host::Claude, installer.add_auditor(auditor));
    }
    report.print("to load the gate. Then `shutgate doctor` shows whether it is live.")
}

pub fn uninstall(store: &Store, options: &Options) -> Result<ExitCode> {
    if !options.dry_run {
        crate::commands::person::require("uninstall Shutgate")?;
    }
    let places = options.places(store)?;
    let mut installer = Installer::new(&places, options.scope, options.dry_run)?;
    let mut report = Report::new(&places, options);
    for host in options.hosts_or(|| Host::ALL.into()) {
        report.host(host, installer.unregister(host), "not registered");
        if host == Host::Claude {
            report.changes(host, installer.remove_auditor());
        }
    }
    if options.hosts.is_empty() && options.scope == Scope::User {
        for instance in keeper::health::instances(store).iter().filter(|it| service::is_installed(it)) {
            let removed = if options.dry_run { Ok(()) } else { daemon::uninstall(instance) };
            let done = format!("{} the service of {}", report.verb("removed", "remove"), instance.name());
            report.line(
                "Keeper",
                &removed.map_or_else(|error| format!("{done}, but {error:#}"), |()| done.clone()),
            );
        }
    }
    let kept = places.shown(&places.ledger(options.scope).path(""));
    report.print(&format!("to unload the gate. The programs, the record and the backups are still in {kept}"))
}

/// Printed only once all is done, so that a closed pipe cannot stop the work half way.
struct Report<'a> {
    places: &'a Places,
    dry_run: bool,
    text: String,
    changed: Vec<&'static str>,
    failures: Vec<String>,
}

impl<'a> Report<'a> {
    fn new(places: &'a Places, options: &Options) -> Self {
        Self {
            places,
            dry_run: options.dry_run,
            text: String::new(),
            changed: Vec::new(),
            failures: Vec::new(),
        }
    }

    fn verb(&self, done: &str, to_do: &str) -> String {
        if self.dry_run { format!("would {to_do}") } else { done.into() }
    }

    fn line(&mut self, subject: &str, message: &str) {
        self.text += &(wrapped(&format!("{STRONG}{subject:<12}{STRONG:#} "), &visible(message)) + "\n");
    }

    fn failure(&mut self, host: Host, message: &str) {
        self.failures.push(wrapped(&format!("{BAD}{:<12}{BAD:#} ", host.title()), &visible_lines(message)));
    }

    /// Says what was done for one host, and whether it worked.
    fn host(&mut self, host: Host, changes: Result<Vec<FileChange>>, if_none: &str) -> bool {
        if changes.as_ref().is_ok_and(Vec::is_empty) {
            self.line(host.title(), if_none);
        }
        self.changes(host, changes)
    }

    fn changes(&mut self, host: Host, changes: Result<Vec<FileChange>>) -> bool {
        match &changes {
            Ok(changes) => changes.iter().for_each(|change| self.change(host, change)),
            Err(error) => self.failure(host, &format!("{error:#}")),
        }
        changes.is_ok()
    }

    fn change(&mut self, host: Host, change: &FileChange) {
        if !self.changed.contains(&host.title()) {
            self.changed.push(host.title());
        }
        let verb = match (&change.before, &change.after) {
            (None, _) => self.verb("created", "create"),
            (_, None) => self.verb("removed", "remove"),
            _ => self.verb("changed", "change"),
        };
        self.line(host.title(), &format!("{verb} {}", self.places.shown(&change.path)));
        if let Some(backup) = &change.backup {
            self.text += &format!("  {FAINT}backup: {}{FAINT:#}\n", visible(&self.places.shown(backup)));
        }
        if self.dry_run {
            self.text += &visible_lines(&change.diff());
        }
    }

    fn print(mut self, why_restart: &str) -> Result<ExitCode> {
        if !self.dry_run && !self.changed.is_empty() {
            let advice = format!("Restart {} {}", self.changed.join(", "), visible(why_restart));
            self.text += &format!("\n{}\n", wrapped("", &advice));
        }
        let printed = write!(anstream::stdout(), "{}", self.text);
        self.failures.iter().for_each(|failure| anstream::eprintln!("{failure}"));
        answer(self.failures.is_empty(), printed)
    }
}
