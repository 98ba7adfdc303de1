//! `shutgate keeper`

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use keeper::daemon::{self, service};
use keeper::watch::WatchRecords;
use keeper::{TickContext, config, seat};
use seats::Instance;
use store::text::count;

use super::common::say;
use crate::terminal::{BAD, GOOD, WARNING, answer, table};

const START_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Have systemd or launchd keep it running, with the current PATH, and start it
    Install {
        /// Print the service files and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Write the files, and leave the service manager alone
        #[arg(long)]
        no_start: bool,
    },
    /// Stop it and remove its service files. The seats run on
    Uninstall,
    /// Start the installed keeper
    Start,
    /// Stop it until it is started again. The seats run on
    Stop,
    /// Whether it is up, and what it knows. Exits 1 if it is down
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Run it in the foreground, as the service manager does
    Run,
    /// Restart a keeper that is dead, as its timer does each minute
    Revive,
}

impl Command {
    pub fn run(self, instance: &Instance) -> Result<ExitCode> {
        match self {
            Command::Status { json } => return status(instance, json),
            Command::Install { dry_run: true, .. } => {
                let mut files = service::files(instance, &service::current_path()).into_iter();
                files.try_for_each(|(file, text)| {
                    writeln!(std::io::stdout(), "==> {}\n{text}", file.display())
                })?;
            }
            Command::Install { no_start, .. } => {
                config::load(instance)?;
                service::write_files(instance)?
                    .iter()
                    .try_for_each(|file| say(&format!("Wrote {}", file.display())))?;
                if !no_start {
                    start(instance)?;
                }
            }
            Command::Uninstall => {
                super::common::must_exist(instance)?;
                daemon::uninstall(instance)?;
                say("The keeper is stopped and has no service. Its config and state are kept.")?;
            }
            Command::Start => start(instance)?,
            Command::Stop => {
                super::common::must_exist(instance)?;
                if daemon::stop(instance)? {
                    say("Stopped. The seats run on.")?
                } else {
                    super::common::note_if_down(instance)
                }
            }
            Command::Run => daemon::run(instance)?,
            Command::Revive => {
                let tick = TickContext::now(instance, config::load_or_last_good(instance));
                daemon::revive(&tick, || service::restart(instance))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn start(instance: &Instance) -> Result<()> {
    let (is_up, by_hand) =
        (|| daemon::down(instance, Timestamp::now()).is_none(), instance.command_line("keeper run"));
    let is_installed = service::is_installed(instance);
    ensure!(
        is_installed || is_up(),
        "the keeper is not installed. Run: {}",
        instance.command_line("keeper install")
    );
    if is_installed {
        config::load(instance)?;
        service::start(instance).with_context(|| format!("without a service manager, use `{by_hand}`"))?;
    }
    let since = Instant::now();
    while !is_up() {
        ensure!(since.elapsed() < START_TIMEOUT, "the keeper has not come up. See why with: {by_hand}");
        std::thread::sleep(Duration::from_millis(50));
    }
    say(&format!("The keeper {} is up.", instance.name()))
}

fn status(instance: &Instance, json: bool) -> Result<ExitCode> {
    let tick = TickContext::now(instance, config::load_or_last_good(instance));
    let (down, process) = (daemon::down(instance, tick.now), daemon::process(instance).map(|it| it.id));
    let problem = config::load(instance).err().map(|error| format!("{error:#}"));
    let (seats, watches) = (seat::list(&tick)?, instance.load::<WatchRecords>()?.seen);
    let (waiting, undelivered) = keeper::outbox::courier::backlog(instance)?;
    let printed = if json {
        let status = serde_json::json!({
            "version": 1, "instance": instance.name(), "up": down.is_none(), "process": process,
            "heartbeat": instance.last_beat(), "config_problem": problem, "seats": seats, "watches": watches,
            "outbox": waiting, "outbox_problem": undelivered,
        });
        writeln!(std::io::stdout(), "{status}")
    } else {
        let row = |style, cells: [&str; 3]| (style, cells.map(String::from));
        let mut rows = vec![match &down {
            None => row(
                GOOD,
                ["keeper", "up", &format!("{}, process {}", instance.name(), process.unwrap_or_default())],
            ),
            Some(down) => row(BAD, ["keeper", "down", down]),
        }];
        rows.extend(problem.map(|problem| row(BAD, ["config", "broken", &problem])));
        rows.extend(seats.iter().map(|seat| {
            row(
                super::seat::style(seat.state),
                [&format!("seat {}", seat.name), &store::text::name(seat.state), &seat.detail],
            )
        }));
        // What a keeper that is down last saw says nothing of now.
        rows.extend(watches.iter().filter(|_| down.is_none()).map(|(name, seen)| {
            let since = format!("since {}", store::text::local_time(seen.since));
            row(if seen.state == keeper::watch::OK { GOOD } else { BAD }, [name, &seen.state, &since])
        }));
        rows.push(match waiting {
            0 => row(GOOD, ["outbox", "empty", ""]),
            _ => {
                let why = undelivered.map_or(String::new(), |why| format!(": {why}"));
                row(WARNING, ["outbox", "waiting", &(count(waiting as u64, "message") + &why)])
            }
        });
        table(None, &rows)
    };
    answer(down.is_none(), printed)
}
