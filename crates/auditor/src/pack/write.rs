//! Gathers a pack's files and writes the archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::Context;
use audit::chain::Link;
use audit::period::Period;
use audit::{EventKind, Outcome, Record, Snapshot, describe, verify};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use model::Verdict;
use sha2::{Digest, Sha256};
use store::Store;

use super::format::{DIRECTORY, Hashed, MANIFEST, Manifest, RECORDS, VERSION};
use super::policies;
use super::summary::Summary;

pub struct Packed {
    pub records: u64,
    /// The last record. Passed on by another route, it lets the receiver trust the pack.
    pub end: Option<Link>,
    /// The state of the whole record that the pack was taken from.
    pub source: verify::Report,
}

/// Writes the archive to `path`, which must not exist, for the owner alone.
pub fn write(store: &Store, period: Period, path: &Path) -> anyhow::Result<Packed> {
    anyhow::ensure!(path.symlink_metadata().is_err(), "{} exists already", path.display());
    let directory =
        path.parent().filter(|directory| !directory.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::NamedTempFile::new_in(directory)
        .with_context(|| format!("{} cannot be written", path.display()))?;
    let source = verify::record(store, &[])?;
    let taken = take(store, period, directory)?;
    let created = Timestamp::now();

    let mut archive = Archive {
        tar: tar::Builder::new(GzEncoder::new(draft, Compression::fast())),
        hashes: BTreeMap::new(),
        created,
    };
    let policies = policies::in_force(store, period)?;
    let summary = taken.summary.text(period, &source, &policies);
    archive.add_text("summary.txt", &summary)?;
    for policy in &policies {
        archive.add_text(&policy.name, &policy.text)?;
    }
    archive.add_file(RECORDS, taken.records)?;
    archive.add_file("approvals.jsonl", taken.approvals)?;
    archive.add_file("panic.jsonl", taken.panic)?;
    let (start, end, files) = (taken.start, taken.end, std::mem::take(&mut archive.hashes));
    let records =
        start.as_ref().zip(end.as_ref()).map_or(0, |(start, end)| end.seq.saturating_sub(start.seq));
    let machine = describe::machine();
    let manifest = Manifest { version: VERSION, machine, created, period, start, end: end.clone(), files };
    archive.add_text(MANIFEST, &serde_json::to_string_pretty(&manifest)?)?;
    archive.tar.into_inner()?.finish()?.persist_noclobber(path)?;
    Ok(Packed { records, end, source })
}

struct Taken {
    records: File,
    approvals: File,
    panic: File,
    start: Option<Link>,
    end: Option<Link>,
    summary: Summary,
}

/// Copies every line from the period's first record to its last, damaged ones too, so that the chain
/// in the pack is exactly as sound as the one on disk.
fn take(store: &Store, period: Period, scratch: &Path) -> anyhow::Result<Taken> {
    let spool = || tempfile::tempfile_in(scratch).map(BufWriter::new);
    let (mut records, mut approvals, mut panic) = (spool()?, spool()?, spool()?);
    let (mut start, mut end, mut summary) = (None, None, Summary::default());
    let (mut written, mut wanted) = (0, 0);
    // A panic window that opened before the period can reach into it.
    let since = period.since.unwrap_or(Timestamp::MIN).saturating_sub(approval::panic::MAX_LENGTH)?;
    let with_lead = Period { since: Some(since), ..period };
    for line in Snapshot::take(store)?.since(since).forwards() {
        let mut line = line?;
        let record = line.record().ok().filter(|record| with_lead.contains(record.time));
        line.bytes.push(b'\n');
        let is_switch =
            |record: &Record| record.is_event(EventKind::PanicOn) || record.is_event(EventKind::PanicOff);
        if let Some(record) = record.as_ref().filter(|record| is_switch(record)) {
            panic.write_all(&line.bytes)?;
            summary.add_panic_switch(record);
        }
        let record = record.filter(|record| period.contains(record.time));
        if start.is_none() {
            start = record
                .as_ref()
                .map(|first| Link { seq: first.seq.saturating_sub(1), hash: first.prev.clone() });
        }
        if start.is_some() {
            records.write_all(&line.bytes)?;
            written += line.bytes.len() as u64;
        }
        let Some(record) = record else { continue };
        (end, wanted) = (Some(Link::of(&record)), written);
        summary.add(&record);
        if record.outcome == Some(Outcome::PanicBypass) {
            panic.write_all(&line.bytes)?;
        } else if is_about_approval(&record) {
            approvals.write_all(&line.bytes)?;
        }
    }
    let records = records.into_inner()?;
    records.set_len(wanted)?;
    Ok(Taken { records, approvals: approvals.into_inner()?, panic: panic.into_inner()?, start, end, summary })
}

fn is_about_approval(record: &Record) -> bool {
    record.verdict == Some(Verdict::Auth)
        || record.is_event(EventKind::RequestAnswered)
        || record.is_event(EventKind::TokenIssued)
}

struct Archive {
    tar: tar::Builder<GzEncoder<tempfile::NamedTempFile>>,
    hashes: BTreeMap<String, String>,
    created: Timestamp,
}

impl Archive {
    fn add_text(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.add(name, text.len() as u64, text.as_bytes())
    }

    fn add_file(&mut self, name: &str, mut file: File) -> io::Result<()> {
        file.rewind()?;
        self.add(name, file.metadata()?.len(), file)
    }

    fn add(&mut self, name: &str, size: u64, content: impl Read) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(size);
        header.set_mode(0o600);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.created.as_second().unsigned_abs());
        let mut content = Hashed { inner: content, hash: Sha256::new() };
        self.tar.append_data(&mut header, format!("{DIRECTORY}/{name}"), &mut content)?;
        self.hashes.insert(name.into(), content.finish());
        Ok(())
    }
}
