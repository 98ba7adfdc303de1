//! One look at one seat: start it, notice its end, rotate it, and type what waits for it.

use std::io;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use store::text::local_time;

use super::tmux::Session;
use super::{host, status, wording};
use crate::config::{self, Length};
use crate::moment::Moment;
use crate::outbox::Alert;
use crate::outbox::queue::{Message, Queue};
use crate::state::{Phase, Process, Run, Seat, Seats, Typed, Wish};

const RESTARTS_A_DAY: usize = 10;
const DAY: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(10);
/// How soon a start that was not possible is tried again.
const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(15);
/// How long a rotation waits for the end of a turn.
const ROTATION_WAITS: SignedDuration = SignedDuration::from_mins(45);
/// Nothing is typed this soon after a key of someone who is attached, or it would join their line.
const PERSON_IS_TYPING: SignedDuration = SignedDuration::from_secs(60);
/// A host takes an Enter that comes in one piece with a paste for part of it.
const BEFORE_ENTER: SignedDuration = SignedDuration::from_millis(500);

pub struct Turn<'a> {
    pub at: &'a Moment<'a>,
    pub name: &'a str,
    pub config: &'a config::Seat,
    pub seat: Seat,
    saved: Seats,
    /// They go out once the state that they tell of is saved, so that a failure to save repeats none.
    alerts: Vec<(Alert<'a>, String)>,
}

impl<'a> Turn<'a> {
    pub fn new(at: &'a Moment, name: &'a str, config: &'a config::Seat) -> Result<Self> {
        let saved: Seats = at.instance.load()?;
        Ok(Self {
            at,
            name,
            config,
            seat: saved.0.get(name).cloned().unwrap_or_default(),
            saved,
            alerts: Vec::new(),
        })
    }

    pub fn take(mut self) -> Result<()> {
        let (instance, name, mut has_news) = (self.at.instance, self.name, false);
        // Those of a host that is about to be adopted wait for that.
        if self.seat.run.is_some() {
            instance.take_signs(name, |signs| {
                has_news = true;
                signs.into_iter().try_for_each(|sign| self.absorb(sign))?;
                self.save()
            })?;
        }
        let stepped = self.step(has_news);
        self.save()?;
        self.alerts.iter().for_each(|(kind, text)| self.at.alert(*kind, text));
        stepped
    }

    fn save(&mut self) -> io::Result<()> {
        if self.saved.0.get(self.name) == Some(&self.seat) {
            return Ok(());
        }
        self.saved.0.insert(self.name.into(), self.seat.clone());
        self.at.instance.save(&self.saved)
    }

    pub fn alert(&mut self, text: &str) {
        self.alerts.push((Alert::About(self.name), format!("{} {text}", self.name)));
    }

    pub fn relay(&mut self, text: &str) {
        self.alerts.push((Alert::Relay, format!("{} {text}", self.name)));
    }

    fn session(&self) -> Session<'a> {
        Session { instance: self.at.instance, seat: self.name }
    }

    pub fn queue(&self) -> Queue {
        Queue::to_seat(self.at.instance, self.name)
    }

    /// The next turn starts it again.
    pub fn end(&mut self, why: &str) {
        self.at.log(&format!("{} is being restarted: {why}", self.name));
        super::end(&self.session(), &mut self.seat, why);
    }

    fn step(&mut self, has_news: bool) -> Result<()> {
        let now = self.at.now;
        let Some(run) = self.seat.run.clone() else {
            self.next_message()?;
            if self.seat.wish == Wish::Run && now >= self.seat.next_start {
                self.start();
            }
            return Ok(());
        };
        let overdue = now.duration_since(run.since) - self.config.max_session.0;
        let is_free = run.takes_input() && run.typed.is_none();
        if !run.process.lives() {
            self.crashed();
        } else if let Some(until) = self.seat.capped_until {
            // A capped host may show a menu, in which Enter must not choose. A restart clears it.
            if now >= until {
                self.end("your model's usage cap was reached, which should have lifted now");
            }
        } else if overdue >= if is_free { SignedDuration::ZERO } else { ROTATION_WAITS } {
            self.end(&format!("it had lasted {}, and was rotated", self.config.max_session));
        } else if run.entered().is_some_and(|time| now.duration_since(time) > self.config.dark_after.0) {
            self.end("it took no input");
        } else {
            self.mind_darkness();
            self.mind_context(has_news, is_free)?;
            self.type_next()?;
        }
        Ok(())
    }

    /// A session that is there already is adopted, so that no seat runs twice.
    fn start(&mut self) {
        let (session, now) = (self.session(), self.at.now);
        let started =
            session.pane().filter(|pane| !pane.is_dead).map(|pane| Ok(pane.process)).unwrap_or_else(|| {
                session.close();
                let resume =
                    self.seat.conversation.as_ref().and_then(|it| host::resumable(it, self.config.host));
                let ended = self.seat.ended.as_deref();
                let opening =
                    wording::opening(self.at.instance, self.name, self.config.role, resume.is_some(), ended);
                self.at.log(&format!(
                    "{} starts, in {} conversation",
                    self.name,
                    if resume.is_some() { "its" } else { "a new" }
                ));
                host::start(&session, self.config, resume, &opening)
            });
        match started.map(Process::find) {
            Ok(Some(process)) => {
                let phase = Phase::Working;
                self.seat.run = Some(Run {
                    process,
                    since: now,
                    phase,
                    last_sign: None,
                    asking: Default::default(),
                    typed: None,
                    failure: None,
                    reported_dark: false,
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
        let (session, now) = (self.session(), self.at.now);
        let screen = session
            .last_words()
            .map_or("Its tmux session is gone.".into(), |it| format!("Its screen:\n{it}"));
        super::end(&session, &mut self.seat, "your host crashed or was killed");
        let crashes = &mut self.seat.crashes;
        crashes.retain(|crash| now.duration_since(*crash) < DAY);
        crashes.push(now);
        let count = crashes.len();
        let next = if count > RESTARTS_A_DAY {
            self.seat.next_start = crashes[count - 1 - RESTARTS_A_DAY] + DAY;
            let (until, start) =
                (local_time(self.seat.next_start), self.at.command(&format!("seat start {}", self.name)));
            self.seat
                .obstacle
                .insert(format!(
                    "has crashed {count} times in a day, and stays down until {until} or: {start}"
                ))
                .clone()
        } else {
            let pause = SignedDuration::from_secs(1 << count).min(LONGEST_PAUSE);
            self.seat.next_start = now + pause;
            format!("has crashed, and restarts in {} ({count} of {RESTARTS_A_DAY} a day)", Length(pause))
        };
        self.alert(&format!("{next}\n{screen}"));
    }

    fn mind_darkness(&mut self) {
        let Some(run) = &mut self.seat.run else { return };
        let why = status::darkness(run, self.config, self.at.now);
        if std::mem::replace(&mut run.reported_dark, why.is_some()) != why.is_some() {
            let attach = self.at.command(&format!("seat attach {}", self.name));
            self.alert(
                &why.map_or("is back".into(), |why| format!("is dark: {why}. Look at it with: {attach}")),
            );
        }
    }

    /// The oldest that waits. Those that have expired go on the way.
    fn next_message(&self) -> io::Result<Option<Message>> {
        let (queue, mut next) = (self.queue(), None);
        for message in queue.messages()? {
            if message.expires.is_some_and(|time| time <= self.at.now) {
                queue.remove(&message.id)?;
            } else if next.is_none() {
                next = Some(message);
            }
        }
        Ok(next)
    }

    /// Pastes a message at one turn, and presses Enter at a later one. Each is done only on fresh evidence that
    /// no prompt is open, which a key might answer.
    fn type_next(&mut self) -> Result<()> {
        let (session, now) = (self.session(), self.at.now);
        let next = self.next_message()?;
        let Some(run) = self.seat.run.as_mut().filter(|run| run.takes_input()) else { return Ok(()) };
        let is_ready = || {
            session.pane().is_some_and(|pane| {
                let is_in_use = pane.last_key.is_some_and(|key| now.duration_since(key) < PERSON_IS_TYPING);
                pane.process == run.process.id && !pane.is_dead && !is_in_use
            })
        };
        match (&mut run.typed, next) {
            (None, Some(message)) if is_ready() => {
                session.paste(&wording::typed(&message))?;
                run.typed = Some(Typed { id: message.id, is_entered: false, time: Timestamp::now() });
            }
            (Some(typed), _) if !typed.is_entered && now >= typed.time + BEFORE_ENTER && is_ready() => {
                let time = Timestamp::now();
                session.press_enter()?;
                (typed.is_entered, typed.time) = (true, time);
            }
            _ => {}
        }
        Ok(())
    }
}
