//! Checks a pack.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, ensure};
use audit::chain::Link;
use audit::verify::{Report, Verifier};
use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};

use super::format::{DIRECTORY, Hashed, MANIFEST, Manifest, RECORDS, VERSION};

/// Far above any line or manifest that is written, so that a hostile pack cannot use up memory.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Checks a pack as a stream. Nothing is unpacked.
pub fn verify(pack: &Path, anchors: &[Link]) -> anyhow::Result<Report> {
    let file = File::open(pack).with_context(|| pack.display().to_string())?;
    check(file, anchors).with_context(|| format!("{} is damaged, or is not a pack", pack.display()))
}

fn check(pack: File, anchors: &[Link]) -> anyhow::Result<Report> {
    let mut archive = tar::Archive::new(MultiGzDecoder::new(pack));
    let (mut check, mut manifest, mut hashes) = (Verifier::new(anchors), None, BTreeMap::new());
    for entry in archive.entries()? {
        let entry = entry?;
        if entry.header().entry_type().is_dir() {
            continue;
        }
        let path = entry.path()?;
        let name = path.strip_prefix(DIRECTORY).unwrap_or(&path).to_string_lossy().into_owned();
        let mut content = BufReader::new(Hashed { inner: entry, hash: Sha256::new() });
        match name.as_str() {
            MANIFEST => {
                manifest = Some(serde_json::from_reader::<_, Manifest>((&mut content).take(MAX_TEXT_BYTES))?)
            }
            RECORDS => check_lines(&mut content, &mut check)?,
            _ => _ = io::copy(&mut content, &mut io::sink())?,
        }
        ensure!(
            hashes.insert(name.clone(), content.into_inner().finish()).is_none(),
            "it holds {name} twice"
        );
    }
    // The checksum of the compressed stream stands after the archive's end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    let manifest = manifest.context("it has no manifest")?;
    ensure!(
        manifest.version == VERSION,
        "its format is version {}, which needs a newer shutgate",
        manifest.version
    );
    hashes.remove(MANIFEST);

    if let Some(end) = &manifest.end {
        check.must_reach(end);
    }
    let mut report = check.finish();
    if let Some(start) =
        manifest.start.filter(|start| report.start.as_ref().is_some_and(|it| it.seq != start.seq))
    {
        let first = start.seq.saturating_add(1);
        report.add(first, None, format!("the pack should begin with record {first}"));
    }
    let after_all = report.end.as_ref().map_or(0, |end| end.seq).saturating_add(1);
    for (name, hash) in &manifest.files {
        match hashes.remove(name) {
            Some(found) if found == *hash => {}
            Some(_) => report.add(after_all, None, format!("{name} was changed")),
            None => report.add(after_all, None, format!("{name} is missing")),
        }
    }
    for name in hashes.keys() {
        report.add(after_all, None, format!("{name} was added"));
    }
    Ok(report)
}

fn check_lines(mut records: impl BufRead, check: &mut Verifier) -> io::Result<()> {
    let (mut line, mut number) = (Vec::new(), 0_u64);
    while (&mut records).take(MAX_TEXT_BYTES).read_until(b'\n', &mut line)? > 0 {
        number += 1;
        check.line(line.strip_suffix(b"\n").unwrap_or(&line), || format!("{RECORDS}:{number}"));
        line.clear();
    }
    Ok(())
}
