//! One seat's state during one tick. The files beside this one add what is done with it.

use std::io;

use anyhow::Result;

use super::host;
use super::stored::{SeatRecord, SeatRecords};
use super::tmux::Session;
use crate::config;
use crate::outbox::{Alert, Queue};
use crate::tick::TickContext;

pub struct Reconciler<'a> {
    pub tick: &'a TickContext<'a>,
    pub name: &'a str,
    pub config: &'a config::Seat,
    pub seat: SeatRecord,
    saved: SeatRecords,
    /// Alerts are held back until the state is saved, so that a failure to save does not repeat them.
    alerts: Vec<(Alert<'a>, String)>,
}

impl<'a> Reconciler<'a> {
    pub fn new(tick: &'a TickContext, name: &'a str, config: &'a config::Seat) -> Result<Self> {
        let saved: SeatRecords = tick.instance.load()?;
        Ok(Self {
            tick,
            name,
            config,
            seat: saved.0.get(name).cloned().unwrap_or_default(),
            saved,
            alerts: Vec::new(),
        })
    }

    pub fn save(&mut self) -> io::Result<()> {
        if self.saved.0.get(self.name) == Some(&self.seat) {
            return Ok(());
        }
        self.saved.0.insert(self.name.into(), self.seat.clone());
        self.tick.instance.save(&self.saved)
    }

    pub fn alert(&mut self, text: &str) {
        self.alerts.push((Alert::About(self.name), format!("{} {text}", self.name)));
    }

    pub fn relay(&mut self, text: &str) {
        self.alerts.push((Alert::Relay, format!("{} {text}", self.name)));
    }

    pub fn session(&self) -> Session<'a> {
        Session { instance: self.tick.instance, seat: self.name }
    }

    pub fn queue(&self) -> Queue {
        Queue::to_seat(self.tick.instance, self.name)
    }

    pub fn send_alerts(&self) {
        self.alerts.iter().for_each(|(kind, text)| self.tick.alert(*kind, text));
    }

    /// Ends the host, so that the next tick starts it again.
    pub fn end(&mut self, why: &str) {
        self.tick.log(&format!("{} is being restarted: {why}", self.name));
        host::end_run(&self.session(), &mut self.seat, why);
    }
}
