//! `shutgate rm`.

use std::path::PathBuf;

use anyhow::Result;
use judge::Judge;
use machine::Machine;
use store::Store;
use undo::{Authority, scratch};

pub fn run(store: &Store, machine: &Machine, paths: &[PathBuf]) -> Result<()> {
    let judge = Judge::load(store, machine, machine.seat())?;
    let world = machine.starting_in(scratch::vantage(machine));
    Ok(scratch::remove(Authority { policy: judge.in_force(), world: &world }, paths)?)
}
