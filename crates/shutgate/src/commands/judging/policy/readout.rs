//! `policy readout` and `policy false-alarm`.

use std::io::Write;

use judge::trial::{self, Row};
use policy::settings::level_name;
use store::Store;

use crate::terminal::GOOD;

pub fn report(store: &Store, json: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let rows = trial::readout(store)?;
    if json { Ok(writeln!(out, "{}", serde_json::json!(rows))?) } else { Ok(table(&rows, out)?) }
}

fn table(rows: &[Row], out: &mut impl Write) -> std::io::Result<()> {
    if rows.is_empty() {
        return writeln!(out, "No seat on record has a rule at shadow or warn.");
    }
    let cells = |Row { rule, seat, level, hits, false_alarms, quiet_hours, can_be_promoted }: &Row| {
        let (style, advice) =
            if *can_be_promoted { (GOOD, "can be promoted") } else { (anstyle::Style::new(), "not yet") };
        let [hits, false_alarms] = [hits, false_alarms].map(ToString::to_string);
        let (level, quiet) = (level_name(*level).to_string(), format!("{quiet_hours} h"));
        (style, [rule.to_string(), seat.clone(), level, hits, false_alarms, quiet, advice.into()])
    };
    let heading = ["RULE", "SEAT", "LEVEL", "HITS", "FALSE ALARMS", "QUIET FOR", ""];
    crate::terminal::table(Some(heading), &rows.iter().map(cells).collect::<Vec<_>>())
}

pub fn mark_false_alarm(
    store: &Store,
    number: u64,
    reason: Option<String>,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    trial::mark_false_alarm(store, number, reason)?;
    Ok(writeln!(out, "Record {number} is marked as a false alarm.")?)
}
