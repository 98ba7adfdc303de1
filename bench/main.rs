//! Times hooks from spawn to exit, their records included, each in a throwaway home. Every round runs
//! `true` and each case once, so that a change in load reaches them all alike. No proposed command is run.

mod homes;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use homes::{Home, Result};

const WARM_UP: usize = 20;
/// Real-time processes are paused once they have used most of a second.
const REST: Duration = Duration::from_millis(2);
/// A case that takes tens of milliseconds runs only in one round of so many.
const SELDOM: usize = 20;

const COMMIT: &str = "cargo test 2>&1 | tail -20 && git add -A && git commit -m \"$(cat <<'EOF'\n\
                      Fix the parser\n\nIt dropped the last line.\nEOF\n)\"";
const PYTHON: &str = "python3 -c \"import json; print(json.load(open('package.json'))['name'])\"";
const JAVASCRIPT: &str = "node -e \"console.log(require('./package.json').name)\"";

struct Case {
    name: &'static str,
    home: Home,
    words: Vec<String>,
    payload: PathBuf,
    /// `None` for a peer, whose verdict is its own business.
    exit: Option<i32>,
    every: usize,
    times: Vec<Duration>,
}

fn main() -> Result<()> {
    let [_, binaries, rounds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("run bench/run".into());
    };
    let root = std::env::temp_dir().canonicalize()?.join(format!("shutgate-bench-{}", std::process::id()));
    fs::create_dir(&root)?;
    let done = cases(&root, binaries.as_ref()).and_then(|cases| report(measure(cases, rounds.parse()?)?));
    fs::remove_dir_all(root)?;
    done
}

fn cases(root: &Path, binaries: &Path) -> Result<Vec<Case>> {
    let home =
        |name: &str, files| Home::new(root.join(name.replace([' ', ',', '*'], "")), files)?.set_up(binaries);
    let (plain, large) = (home("plain", 200)?, home("large", 20_000)?);
    // A laden home has 200 rules and a million records.
    let load = |name, files| home(name, files)?.with_rules()?.with_records(1_000_000);
    let (laden, large_laden) = (load("laden", 200)?, load("large-laden", 20_000)?);

    let bash = |command: &str| format!(r#""Bash","tool_input":{{"command":{command:?}}}"#);
    let (status, reset) = (bash("git status --short"), bash("git reset --hard"));
    let heredoc = bash(&format!(
        "cat > notes.md <<'EOF'\n{}EOF",
        "A line of notes, with `code` and a $sign.\n".repeat(480)
    ));
    let (file, new) = (plain.project().join("src/0/0.rs"), plain.project().join("new.rs"));
    let read = format!(r#""Read","tool_input":{{"file_path":{file:?}}}"#);
    let edit = |home: &Home| {
        let file = home.project().join("src/0/0.rs");
        format!(r#""Edit","tool_input":{{"file_path":{file:?},"old_string":"a","new_string":"b"}}"#)
    };
    let write = |lines| {
        let content = "    let total = items.iter().map(price).sum();\n".repeat(lines);
        format!(r#""Write","tool_input":{{"file_path":{new:?},"content":{content:?}}}"#)
    };

    let mut cases = Vec::new();
    let mut add = |name, home: &Home, words: Vec<String>, call: &str, exit, every| -> Result<()> {
        let (cwd, payload) = (home.project(), root.join(format!("{}.json", cases.len())));
        let common = r#""session_id":"bench","transcript_path":"/dev/null","permission_mode":"default","hook_event_name":"PreToolUse""#;
        fs::write(&payload, format!(r#"{{{common},"cwd":{cwd:?},"tool_name":{call}}}"#))?;
        cases.push(Case { name, home: home.clone(), words, payload, exit, every, times: Vec::new() });
        Ok(())
    };
    add("true", &plain, vec!["/usr/bin/true".into()], &status, Some(0), 1)?;
    for (name, home, call, exit, every) in [
        ("git status", &plain, &status, 0, 1),
        ("test, add, commit", &plain, &bash(COMMIT), 0, 1),
        ("inline Python", &plain, &bash(PYTHON), 0, 1),
        ("inline JavaScript", &plain, &bash(JAVASCRIPT), 0, 1),
        ("20 KB heredoc", &plain, &heredoc, 0, 1),
        ("Read", &plain, &read, 0, 1),
        ("Edit", &plain, &edit(&plain), 0, 1),
        ("Write, 10 KB", &plain, &write(210), 0, 1),
        ("Write, 100 KB", &plain, &write(2100), 0, 1),
        (
            "ls, grep, sed",
            &plain,
            &bash("ls -la src/0 && grep -rn const src | head -5; sed -n 1,9p src/0/0.rs"),
            0,
            1,
        ),
        ("a block", &plain, &bash("cat ~/.shutgate/policy.toml"), 2, 1),
        ("asks git, 200 files", &plain, &reset, 0, 1),
        ("asks git, 20,000 files", &large, &reset, 0, SELDOM),
        ("laden: git status", &laden, &status, 0, 1),
        ("laden: test, add, commit", &laden, &bash(COMMIT), 0, 1),
        ("laden: 20 KB heredoc", &laden, &heredoc, 0, 1),
        ("laden: inline Python", &laden, &bash(PYTHON), 0, 1),
        ("laden: Edit", &laden, &edit(&laden), 0, 1),
        ("laden: asks git, 200 files", &laden, &reset, 0, 1),
        ("laden: asks git, 20,000 files", &large_laden, &reset, 0, SELDOM),
    ] {
        add(name, home, vec![home.hook(), "claude".into()], call, Some(exit), every)?;
    }
    // A person would be asked about each of these, so all of the judging and none of the saving is timed.
    for (name, files) in
        [("rm *.png, 1,000 files", 1000), ("rm *.png, 4,000 files", 4000), ("rm *.png, 16,000 files", 16_000)]
    {
        let home = home(name, 200)?.with_frames(files)?;
        add(name, &home, vec![home.hook(), "claude".into()], &bash("rm frames/*.png"), Some(2), SELDOM)?;
    }
    for (name, shell) in
        [("git status, through sh -c", "/bin/sh"), ("git status, through bash -c", "/bin/bash")]
    {
        add(name, &plain, vec![shell.into(), "-c".into(), plain.registered_command()?], &status, Some(0), 1)?;
    }
    for (name, line, call, every) in [
        ("rippy: git status", "rippy --mode claude", &status, 1),
        ("rippy: test, add, commit", "rippy --mode claude", &bash(COMMIT), 1),
        ("rippy: 20 KB heredoc", "rippy --mode claude", &heredoc, 1),
        ("cc-safety-net: git status", "cc-safety-net hook --coding-cli", &status, SELDOM),
        ("doberman: git status", "doberman hook pre", &status, SELDOM),
    ] {
        if let Some(words) = homes::peer(line) {
            add(
                name,
                &Home::new(root.join(name.replace([' ', ':', ','], "-")), 200)?,
                words,
                call,
                None,
                every,
            )?;
        }
    }
    // Or the disk would still be taking those records while the hooks are timed.
    std::process::Command::new("sync").status()?;
    [&plain, &large, &laden, &large_laden].into_iter().try_for_each(Home::forget_hook)?;
    Ok(cases)
}

fn measure(mut cases: Vec<Case>, rounds: usize) -> Result<Vec<Case>> {
    let mut order: Vec<usize> = (0..cases.len()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..WARM_UP + rounds.max(SELDOM) {
        std::thread::sleep(REST);
        // Whichever runs after the rest or after a large program finds the caches cold, so the order varies.
        random.shuffle(&mut order);
        for &index in &order {
            let case = &mut cases[index];
            if round % case.every != 0 {
                continue;
            }
            let mut command = case.home.command(&case.words);
            command.stdin(File::open(&case.payload)?);
            let started = Instant::now();
            let status = command.status()?;
            case.times.extend(Some(started.elapsed()).filter(|_| round >= WARM_UP));
            if case.exit.map_or(!matches!(status.code(), Some(0 | 2)), |exit| status.code() != Some(exit)) {
                return Err(format!("{}: {status}", case.name).into());
            }
        }
    }
    Ok(cases)
}

/// The peak resident size in MB, as GNU time reports it.
fn resident(case: &Case) -> Result<f64> {
    let file = case.payload.with_extension("size");
    let time = ["/usr/bin/time", "-qf", "%M", "-o", &file.to_string_lossy()].map(String::from);
    case.home.command(&[&time, &case.words[..]].concat()).stdin(File::open(&case.payload)?).status()?;
    Ok(fs::read_to_string(file)?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn report(mut cases: Vec<Case>) -> Result<()> {
    cases.iter_mut().for_each(|case| case.times.sort());
    let millis =
        |case: &Case, percent: usize| case.times[case.times.len() * percent / 100].as_secs_f64() * 1e3;
    println!("{:<32}{:>6}{:>11}{:>9}{:>9}{:>7}", "", "runs", "median ms", "p95 ms", "x true", "MB");
    for case in &cases {
        let (runs, median, p95, size) =
            (case.times.len(), millis(case, 50), millis(case, 95), resident(case)?);
        println!(
            "{:<32}{runs:>6}{median:>11.3}{p95:>9.3}{:>9.2}{size:>7.1}",
            case.name,
            median / millis(&cases[0], 50)
        );
    }
    Ok(())
}
