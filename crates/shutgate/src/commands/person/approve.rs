//! `approve` and `deny`: the terminal as a channel.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anstream::stdout;
use approval::asking::{CALL_MARGIN, LOSS_MARGIN, PromptLimits, render_prompt};
use approval::requests::{self, APPROVAL_LASTS, AnswerError, Choice, Request};
use rustix::termios::{QueueSelector, tcflush};
use store::Store;
use store::text::visible_lines;

use crate::presence;
use crate::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, folded, wrapped};

const CHANNEL: &str = "terminal";
const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Approve {
    /// The request, as the refusal or --list names it
    #[arg(conflicts_with_all = ["watch", "list"])]
    id: Option<String>,
    /// Allow its rule and target for the rest of the agent's session, not only this call
    #[arg(long, requires = "id")]
    session: bool,
    /// Stay open and ask about each call as it comes. Agents wait for your answer meanwhile
    #[arg(long, conflicts_with = "list")]
    watch: bool,
    /// Only show the requests
    #[arg(long)]
    list: bool,
}

#[derive(clap::Args)]
pub struct Deny {
    /// The request. With none, the requests are shown
    id: Option<String>,
}

impl Approve {
    pub fn run(self, store: &Store) -> anyhow::Result<()> {
        if self.list {
            return list(store);
        }
        presence::require("approve a call")?;
        match self.id {
            Some(id) => answer_one(store, &id, if self.session { Choice::Session } else { Choice::Once }),
            None if self.watch => watch(store),
            None => go_through(store),
        }
    }
}

impl Deny {
    pub fn run(self, store: &Store) -> anyhow::Result<()> {
        self.id.map_or_else(|| list(store), |id| answer_one(store, &id, Choice::Deny))
    }
}

fn list(store: &Store) -> anyhow::Result<()> {
    let requests = requests::pending(store)?;
    requests.iter().try_for_each(show)?;
    let last = match requests.len() {
        0 => "No call needs approval.",
        _ => "Answer with `shutgate approve ID` or `shutgate deny ID`.",
    };
    Ok(writeln!(stdout(), "{last}")?)
}

fn answer_one(store: &Store, id: &str, choice: Choice) -> anyhow::Result<()> {
    let id = id.to_ascii_lowercase();
    // The id may have come from the agent, so the person sees what it really stands for.
    let request = requests::find(store, &id)?.ok_or_else(|| AnswerError::Unknown(id.clone()))?;
    show(&request)?;
    Ok(answer(store, &request, choice)?)
}

/// Those that an agent is waiting on come first, then the newest.
fn go_through(store: &Store) -> anyhow::Result<()> {
    let mut requests = requests::pending(store)?;
    if requests.is_empty() {
        return Ok(writeln!(
            stdout(),
            "No call needs approval. To be asked as they come: shutgate approve --watch"
        )?);
    }
    requests.sort_by_key(|request| std::cmp::Reverse((request.is_held(), request.time)));
    let typed = typed_lines();
    for request in &requests {
        if ask(store, request, &typed, |_| true)? == Asked::Quit {
            break;
        }
    }
    Ok(())
}

fn watch(store: &Store) -> anyhow::Result<()> {
    let _up = requests::announce(store, CHANNEL)?;
    let earlier = requests::pending(store)?.iter().filter(|request| !request.is_held()).count();
    writeln!(stdout(), "Watching for calls that need approval. Ctrl-C stops.")?;
    if earlier > 0 {
        writeln!(
            stdout(),
            "{FAINT}`shutgate approve` goes through the earlier requests ({earlier}).{FAINT:#}"
        )?;
    }
    let typed = typed_lines();
    let mut seen = HashSet::new();
    loop {
        let mut held = requests::pending(store)?.into_iter().filter(Request::is_held);
        let asked = match held.find(|request| seen.insert((request.id.clone(), request.time))) {
            Some(request) => {
                // The bell.
                write!(io::stdout(), "\x07")?;
                ask(store, &request, &typed, Request::is_held)?
            }
            None if typed.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Disconnected) => Asked::Quit,
            None => Asked::Next,
        };
        if asked == Asked::Quit {
            return Ok(());
        }
    }
}

#[derive(PartialEq)]
enum Asked {
    Next,
    Quit,
}

/// Prompts until the person chooses, or the request is answered elsewhere or no longer `matters`.
fn ask(
    store: &Store,
    request: &Request,
    typed: &Receiver<String>,
    matters: fn(&Request) -> bool,
) -> anyhow::Result<Asked> {
    let prompt = || {
        write!(
            stdout(),
            "{STRONG}Allow? [y] once  [s] for this session  [n] deny  [l] later  [q] quit:{STRONG:#} "
        )?;
        stdout().flush()
    };
    // What was typed before this request was shown is no answer to it.
    tcflush(io::stdin(), QueueSelector::IFlush)?;
    typed.try_iter().for_each(drop);
    show(request)?;
    prompt()?;
    let choice = loop {
        match typed.recv_timeout(POLL_INTERVAL).map(|line| line.trim().to_lowercase()).as_deref() {
            Ok("y" | "yes") => break Choice::Once,
            Ok("s" | "session") => break Choice::Session,
            Ok("n" | "no") => break Choice::Deny,
            Ok("l" | "later") => return Ok(Asked::Next),
            Ok("q" | "quit") | Err(RecvTimeoutError::Disconnected) => return Ok(Asked::Quit),
            Ok(_) => prompt()?,
            Err(RecvTimeoutError::Timeout) => {
                let last = match requests::find(store, &request.id)?.filter(|now| now.answer.is_none()) {
                    Some(now) if matters(&now) => continue,
                    Some(now) => format!("The agent has stopped waiting. Later: shutgate approve {}", now.id),
                    None => "It was answered elsewhere.".into(),
                };
                writeln!(stdout(), "\n{FAINT}{last}{FAINT:#}\n")?;
                return Ok(Asked::Next);
            }
        }
    };
    if let Err(error) = answer(store, request, choice) {
        writeln!(stdout(), "{BAD}{}{BAD:#}\n", visible_lines(&error.to_string()))?;
    }
    Ok(Asked::Next)
}

fn answer(store: &Store, request: &Request, choice: Choice) -> Result<(), AnswerError> {
    let held = requests::answer(store, &request.id, choice, CHANNEL)?.is_held();
    let (style, next) = match choice {
        Choice::Deny => (BAD, String::new()),
        _ if held => (GOOD, " The agent is going on.".into()),
        Choice::Session => (GOOD, " Have the agent try again.".into()),
        Choice::Once => {
            let (minutes, id) = (APPROVAL_LASTS.as_mins(), &request.id);
            (
                GOOD,
                format!(
                    " Have the agent try again within {minutes} minutes. To take it back: shutgate deny {id}"
                ),
            )
        }
    };
    let done = format!("{style}Request {} is {}.{style:#}{next}", request.id, choice.in_words());
    Ok(writeln!(stdout(), "{}", wrapped("", &done))?)
}

fn show(request: &Request) -> io::Result<()> {
    let state = match jiff::Timestamp::now().duration_since(request.time).as_mins() {
        _ if request.is_held() => "the agent is waiting".into(),
        0 => "refused just now".into(),
        minutes => format!("refused {:#} ago", jiff::SignedDuration::from_mins(minutes)),
    };
    let heading = format!("{WARNING}Request {}{WARNING:#} {FAINT}({state}){FAINT:#}", request.id);
    let fit = |line: &str| match line.split_at_checked(CALL_MARGIN.len()) {
        Some((CALL_MARGIN, call)) => folded(CALL_MARGIN, "  : ", call),
        Some((LOSS_MARGIN, loss)) => folded(LOSS_MARGIN, "    ", loss),
        _ => wrapped("", line),
    };
    let lines: Vec<_> = render_prompt(request, PromptLimits::TERMINAL).lines().map(fit).collect();
    writeln!(stdout(), "{heading}\n{}\n", lines.join("\n"))
}

/// Read on a thread, so that a prompt can give way when its request ends.
fn typed_lines() -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    receiver
}
