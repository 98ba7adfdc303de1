//! Brings one seat to its desired state: starts it, notices its end, rotates it and sees that it responds.

use anyhow::Result;
use jiff::SignedDuration;
use store::text::local_time;

use super::reconciler::Reconciler;
use super::stored::{DesiredState, Phase, Run};
use super::{host, prompts, status};
use crate::config::TimeSpan;
use crate::process::ProcessIdentity;

const MAX_RESTARTS_A_DAY: usize = 10;
const DAY: SignedDuration = SignedDuration::from_hours(24);
const MAX_PAUSE: SignedDuration = SignedDuration::from_mins(10);
/// How soon a start that was not possible is tried again.
const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(15);
/// How long a rotation waits for the end of a turn.
const MAX_ROTATION_DELAY: SignedDuration = SignedDuration::from_mins(45);

impl Reconciler<'_> {
    /// Applies the seat's new events, takes one step, saves the seat, and then sends the alerts.
    pub fn run(mut self) -> Result<()> {
        let (instance, name, mut has_events) = (self.tick.instance, self.name, false);
        // Without a run the events are left in place, since they may be from a host that is about to be
        // adopted.
        if self.seat.run.is_some() {
            instance.drain_events(name, |events| {
                has_events = true;
                events.into_iter().try_for_each(|event| self.apply_event(event))?;
                self.save()
            })?;
        }
        let stepped = self.step(has_events);
        self.save()?;
        self.send_alerts();
        stepped
    }

    fn step(&mut self, has_events: bool) -> Result<()> {
        let now = self.tick.now;
        let Some(run) = self.seat.run.clone() else {
            self.next_message()?;
            if self.seat.desired == DesiredState::Run && now >= self.seat.next_start {
                self.start();
            }
            return Ok(());
        };
        let overdue = now.duration_since(run.since) - self.config.max_session.0;
        let is_free = run.takes_input() && run.typed.is_none();
        if !run.process.is_alive() {
            self.crashed();
        } else if let Some(until) = self.seat.capped_until {
            // A capped host may show a menu, in which Enter must not choose. A restart clears it.
            if now >= until {
                self.end("your model's usage cap was reached, which should have lifted now");
            }
        } else if overdue >= if is_free { SignedDuration::ZERO } else { MAX_ROTATION_DELAY } {
            self.end(&format!("it had lasted {}, and was rotated", self.config.max_session));
        } else if run
            .entered()
            .is_some_and(|time| now.duration_since(time) > self.config.unresponsive_after.0)
        {
            self.end("it took no input");
        } else {
            self.check_responsiveness();
            self.check_context(has_events, is_free)?;
            self.type_next()?;
        }
        Ok(())
    }

    /// Starts the host. A tmux session that is running already is adopted, so that no seat runs twice.
    fn start(&mut self) {
        let (session, now) = (self.session(), self.tick.now);
        let started =
            session.pane().filter(|pane| !pane.is_dead).map(|pane| Ok(pane.process)).unwrap_or_else(|| {
                session.close();
                let resume =
                    self.seat.conversation.as_ref().and_then(|it| host::resumable(it, self.config.host));
                let ended = self.seat.ended.as_deref();
                let opening = prompts::opening(
                    self.tick.instance,
                    self.name,
                    self.config.role,
                    resume.is_some(),
                    ended,
                );
                self.tick.log(&format!(
                    "{} starts, in {} conversation",
                    self.name,
                    if resume.is_some() { "its" } else { "a new" }
                ));
                host::start(&session, self.config, resume, &opening)
            });
        match started.map(ProcessIdentity::find) {
            Ok(Some(process)) => {
                let phase = Phase::Working;
                self.seat.run = Some(Run {
                    process,
                    since: now,
                    phase,
                    last_event: None,
                    asking: Default::default(),
                    typed: None,
                    failure: None,
                    reported_unresponsive: false,
                });
                self.seat.obstacle = None;
            }
            Ok(None) => self.crashed(),
            Err(error) => {
                let obstacle = format!("cannot start: {error:#}");
                self.seat.next_start = now + RETRY_AFTER;
                if self.seat.obstacle.replace(obstacle.clone()).as_ref() != Some(&obstacle) {
                    self.alert(&obstacle);
                }
            }
        }
    }

    fn crashed(&mut self) {
        let (session, now) = (self.session(), self.tick.now);
        let screen = session
            .last_lines()
            .map_or("Its tmux session is gone.".into(), |it| format!("Its screen:\n{it}"));
        host::end_run(&session, &mut self.seat, "your host crashed or was killed");
        let crashes = &mut self.seat.crashes;
        crashes.retain(|crash| now.duration_since(*crash) < DAY);
        crashes.push(now);
        let count = crashes.len();
        let next = if count > MAX_RESTARTS_A_DAY {
            self.seat.next_start = crashes[count - 1 - MAX_RESTARTS_A_DAY] + DAY;
            let (until, start) = (
                local_time(self.seat.next_start),
                self.tick.instance.command_line(&format!("seat start {}", self.name)),
            );
            self.seat
                .obstacle
                .insert(format!(
                    "has crashed {count} times in a day, and stays down until {until} or: {start}"
                ))
                .clone()
        } else {
            let pause = SignedDuration::from_secs(1 << count).min(MAX_PAUSE);
            self.seat.next_start = now + pause;
            format!(
                "has crashed, and restarts in {} ({count} of {MAX_RESTARTS_A_DAY} a day)",
                TimeSpan(pause)
            )
        };
        self.alert(&format!("{next}\n{screen}"));
    }

    fn check_responsiveness(&mut self) {
        let Some(run) = &mut self.seat.run else { return };
        let why = status::why_unresponsive(run, self.config, self.tick.now);
        if std::mem::replace(&mut run.reported_unresponsive, why.is_some()) != why.is_some() {
            let attach = self.tick.instance.command_line(&format!("seat attach {}", self.name));
            self.alert(
                &why.map_or("is back".into(), |why| format!("is dark: {why}. Look at it with: {attach}")),
            );
        }
    }
}
