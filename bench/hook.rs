//! Times the hook from spawn to exit, its record included, in a throwaway home. Every round runs `true`
//! and each case once, so that a change in load reaches them all alike. No proposed command is run.

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WARM_UP: usize = 20;
/// Real-time processes are paused once they have used most of a second.
const REST: Duration = Duration::from_millis(2);

const COMMIT: &str = "cargo test 2>&1 | tail -20 && git add -A && git commit -m \"$(cat <<'EOF'\n\
                      Fix the parser\n\nIt dropped the last line.\nEOF\n)\"";
const POLICY: &str = "guarded = [\"~/Documents\"]\nprotected_branches = [\"release/*\"]\n\n\
                      [rules]\n\"work.discard\" = { level = \"block\" }\n";

struct Case {
    name: &'static str,
    program: PathBuf,
    payload: PathBuf,
    exit: i32,
    times: Vec<Duration>,
}

fn main() -> Result<()> {
    let [_, hook, rounds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("run bench/run".into());
    };
    let root = std::env::temp_dir().canonicalize()?.join(format!("shutgate-bench-{}", std::process::id()));
    fs::create_dir(&root)?;
    let measured = cases(&root, hook.as_ref()).and_then(|cases| measure(cases, rounds.parse()?));
    fs::remove_dir_all(root)?;
    report(measured?);
    Ok(())
}

fn cases(root: &Path, hook: &Path) -> Result<Vec<Case>> {
    let (plain, tailored) = (root.join("plain"), root.join("tailored"));
    install(&plain, hook)?;
    install(&tailored, hook)?;
    fs::write(tailored.join(".shutgate/policy.toml"), POLICY)?;

    let bash = |command: &str| format!(r#""Bash","tool_input":{{"command":{command:?}}}"#);
    let file = plain.join("project/src/main.rs");
    let read = format!(r#""Read","tool_input":{{"file_path":{file:?}}}"#);
    let edit = format!(r#""Edit","tool_input":{{"file_path":{file:?},"old_string":"a","new_string":"b"}}"#);
    let (new, content) = (plain.join("project/new.rs"), "let x = 1;\n".repeat(10_000));
    let write = format!(r#""Write","tool_input":{{"file_path":{new:?},"content":{content:?}}}"#);
    let calls = [
        ("true", &plain, bash("true"), 0),
        ("git status", &plain, bash("git status --short"), 0),
        ("test, add, commit", &plain, bash(COMMIT), 0),
        ("Read", &plain, read, 0),
        ("Edit", &plain, edit, 0),
        ("Write, 110 kB", &plain, write, 0),
        ("git status, with a policy", &tailored, bash("git status --short"), 0),
        ("a block", &plain, bash("cat ~/.shutgate/policy.toml"), 2),
        ("a reset, which asks git", &plain, bash("git reset --hard"), 0),
    ];
    let mut cases = Vec::new();
    for (name, home, call, exit) in calls {
        let (cwd, payload) = (home.join("project"), root.join(name));
        let common = r#""session_id":"bench","permission_mode":"default","hook_event_name":"PreToolUse""#;
        fs::write(&payload, format!(r#"{{{common},"cwd":{cwd:?},"tool_name":{call}}}"#))?;
        let program =
            if name == "true" { "/usr/bin/true".into() } else { home.join(".shutgate/bin/shutgate-hook") };
        cases.push(Case { name, program, payload, exit, times: Vec::new() });
    }
    Ok(cases)
}

fn install(home: &Path, hook: &Path) -> Result<()> {
    fs::create_dir_all(home.join(".shutgate/bin"))?;
    fs::copy(hook, home.join(".shutgate/bin/shutgate-hook"))?;
    fs::create_dir_all(home.join("project/src"))?;
    fs::write(home.join("project/src/main.rs"), "fn main() {}\n")?;
    let commit =
        "git init -q && git add -A && git -c user.name=b -c user.email=b@example.com commit -qm start";
    let mut shell = bare("/bin/sh".as_ref());
    let made = shell.args(["-c", commit]).current_dir(home.join("project")).status()?;
    if made.success() { Ok(()) } else { Err("git could not make the project".into()) }
}

fn bare(program: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", "/usr/local/bin:/usr/bin:/bin")
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

fn measure(mut cases: Vec<Case>, rounds: usize) -> Result<Vec<Case>> {
    let count = cases.len();
    for round in 0..WARM_UP + rounds.max(1) {
        std::thread::sleep(REST);
        // Whichever runs first after the rest finds the caches cold, so they take turns.
        for index in 0..count {
            let case = &mut cases[(round + index) % count];
            let mut command = bare(&case.program);
            command.arg("claude").stdin(File::open(&case.payload)?);
            let started = Instant::now();
            let status = command.status()?;
            case.times.extend(Some(started.elapsed()).filter(|_| round >= WARM_UP));
            if status.code() != Some(case.exit) {
                return Err(format!("{}: {status}, where {} was expected", case.name, case.exit).into());
            }
        }
    }
    Ok(cases)
}

fn report(mut cases: Vec<Case>) {
    cases.iter_mut().for_each(|case| case.times.sort());
    let millis =
        |case: &Case, percent: usize| case.times[case.times.len() * percent / 100].as_secs_f64() * 1e3;
    println!(
        "{:<28}{:>10}{:>10}{:>9}",
        format!("{} rounds", cases[0].times.len()),
        "median ms",
        "p95 ms",
        "x true"
    );
    for case in &cases {
        let (median, p95) = (millis(case, 50), millis(case, 95));
        println!("{:<28}{median:>10.3}{p95:>10.3}{:>9.2}", case.name, median / millis(&cases[0], 50));
    }
}
