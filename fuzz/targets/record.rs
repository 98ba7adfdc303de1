//! Any bytes as the record: it reads alike in both directions, and a call can still be added to it.
#![no_main]

use std::{fs, io};

use audit::{self, Line, Outcome, Record, Snapshot, chain};
use model::Verdict;
use store::Store;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes).unwrap());

fn check(bytes: &[u8]) -> io::Result<()> {
    let home = tempfile::tempdir()?;
    let store = Store::in_home(home.path());
    let directory = audit::directory(&store);
    fs::create_dir_all(&directory)?;
    // The first line stands for the file that names the newest record.
    let (head, lines) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1));
    fs::write(directory.join("head"), head)?;
    fs::write(directory.join("current.jsonl"), lines)?;

    let placed = |line: io::Result<Line>| line.map(|line| (line.offset, line.bytes, line.is_ended));
    let forwards: Vec<_> = Snapshot::take(&store)?.forwards().map(placed).collect::<io::Result<_>>()?;
    let backwards: Vec<_> = Snapshot::take(&store)?.backwards().map(placed).collect::<io::Result<_>>()?;
    assert!(forwards.iter().eq(backwards.iter().rev()));
    for record in audit::forwards(&store)? {
        record?.redacted().tool_call();
    }

    let number = audit::append(&store, &Record::decision(Verdict::Pass, Outcome::Passed))?;
    let last = Snapshot::take(&store)?.backwards().next().expect("the record has a line")?;
    assert!(chain::is_intact(&last.bytes) && last.is_ended);
    assert_eq!(last.record()?.seq, number);
    Ok(())
}
