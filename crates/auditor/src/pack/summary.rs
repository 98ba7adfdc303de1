//! The page of a pack that a person reads first. It is plain text, so nothing in it can be markup.

use audit::period::Period;
use audit::stats::Stats;
use audit::verify::Report;
use audit::{EventKind, Outcome, Record, describe};
use jiff::Timestamp;
use store::text::{count, shorten, visible};

use super::policies::PolicyFile;

/// A longer list is cut short, since the other files hold all of it.
const MAX_LISTED: usize = 100;

#[derive(Default)]
pub struct Summary {
    stats: Stats,
    approvals: List,
    panic: List,
    faults: List,
    events: List,
}

#[derive(Default)]
struct List {
    lines: Vec<String>,
    left_out: u64,
}

impl List {
    fn add(&mut self, record: &Record) {
        if self.lines.len() == MAX_LISTED {
            self.left_out += 1;
            return;
        }
        let kind = record.fault.clone().unwrap_or_else(|| describe::kind(record));
        let subject = shorten(&describe::subject(record), 200);
        self.lines.push(format!("#{} {:.0} {kind} {} {subject}", record.seq, record.time, record.seat));
    }

    fn lines(&self) -> Vec<String> {
        self.lines
            .iter()
            .cloned()
            .chain((self.left_out > 0).then(|| format!("and {} more", self.left_out)))
            .collect()
    }
}

impl Summary {
    pub fn add_panic_switch(&mut self, record: &Record) {
        self.panic.add(record);
    }

    pub fn add(&mut self, record: &Record) {
        self.stats.add(record);
        match (record.outcome, record.event.as_ref().map(|event| event.kind)) {
            (Some(Outcome::Approved | Outcome::Denied | Outcome::PassOnce), _) => self.approvals.add(record),
            (Some(Outcome::FailClosed), _) => self.faults.add(record),
            (_, None | Some(EventKind::PanicOn | EventKind::PanicOff | EventKind::MessageSent)) => {}
            (_, Some(_)) => self.events.add(record),
        }
    }

    pub fn text(&self, period: Period, source: &Report, policies: &[PolicyFile]) -> String {
        let time =
            |time: Option<Timestamp>, open: &str| time.map_or(open.into(), |time| format!("{time:.0}"));
        let stats = &self.stats;
        let about = vec![
            format!("Machine: {}", describe::machine()),
            format!("Period: {} to {}", time(period.since, "the start"), time(period.until, "the end")),
            format!("{}: {}", count(stats.outcomes.total(), "call"), stats.outcomes),
            format!("{:.1} interruptions per 1,000 calls", stats.interruptions_per_thousand()),
            "To check this pack: shutgate audit verify PACK".into(),
        ];
        let rules = stats.rules().into_iter().map(|(code, rule)| format!("{code}: {}", rule.outcomes));
        let sections = [
            ("Shutgate evidence pack", about),
            (
                "Breaks in the machine's whole record",
                source.problems.iter().map(|it| it.message.clone()).collect(),
            ),
            ("Policies in force", policies.iter().map(|it| format!("{}: {}", it.name, it.about)).collect()),
            ("Rules that spoke", rules.collect()),
            ("Calls approved, denied or self-released", self.approvals.lines()),
            ("Panic windows", self.panic.lines()),
            ("Faults", self.faults.lines()),
            ("Other events", self.events.lines()),
        ];
        let section = |(title, lines): (&str, Vec<String>)| {
            let lines: String = lines.iter().map(|line| format!("  {}\n", visible(line))).collect();
            format!("{title}\n{}", if lines.is_empty() { "  none\n" } else { &lines })
        };
        sections.map(section).join("\n")
    }
}
