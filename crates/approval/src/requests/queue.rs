//! The list of requests, with one file for each.

use std::path::PathBuf;
use std::{fs, io};

use audit::{EventKind, Record, Severity};
use jiff::{SignedDuration, Timestamp};
use store::{Store, files};

use super::grants::Grants;
use super::request::{Answer, Choice, Request};
use super::storage::{MAX_FILE_BYTES, VERSION, lock};

/// How long an approval waits for its call.
pub const APPROVAL_LASTS: SignedDuration = SignedDuration::from_mins(10);
const REQUEST_LASTS: SignedDuration = SignedDuration::from_hours(24);
/// An agent that keeps asking must not fill the disk. The oldest go first.
const MAX_REQUESTS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    #[error("no request has the id `{0}`: it has been answered or has expired")]
    Unknown(String),
    #[error("request {0} has been answered already")]
    Answered(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The requests that have no answer, oldest first.
pub fn pending(store: &Store) -> io::Result<Vec<Request>> {
    let mut requests = all(store)?;
    requests.retain(|request| request.answer.is_none() && !has_expired(request));
    Ok(requests)
}

/// One request, answered or not. `id` may be any text.
pub fn find(store: &Store, id: &str) -> io::Result<Option<Request>> {
    if id.is_empty() || id.len() > 8 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(None);
    }
    Ok(read(store, id)?.filter(|request| !has_expired(request)))
}

/// Gives a person's answer. The first one counts, but a no also takes back a yes that is still unused.
pub fn answer(store: &Store, id: &str, choice: Choice, channel: &str) -> Result<Request, AnswerError> {
    let _lock = lock(store)?;
    let mut request = find(store, id)?.ok_or_else(|| AnswerError::Unknown(id.into()))?;
    if request.answer.is_some() && choice != Choice::Deny {
        return Err(AnswerError::Answered(id.into()));
    }
    request.answer = Some(Answer { choice, channel: channel.into(), time: Timestamp::now() });
    let held = request.is_held();
    // A hook that waits records the answer itself, with its call.
    if !held {
        let message = format!("request {id} was {}", choice.in_words());
        let event = Record::event(EventKind::RequestAnswered, Severity::Info, message)
            .by(&request.host, &request.seat, &request.session)
            .with_detail("request", id)
            .with_detail("channel", channel)
            .with_detail("choice", choice.name());
        audit::append(store, &event)?;
    }
    if choice == Choice::Session {
        Grants::extend(store, &request)?;
    }
    if held || choice == Choice::Once {
        write(store, &request)?
    } else {
        fs::remove_file(path(store, id))?
    }
    Ok(request)
}

/// Lists `request` and gives it an id. It takes the place of an earlier one for the same call, whose id
/// it keeps only if it says the same: an id always stands for what the person was shown.
pub fn file(store: &Store, mut request: Request) -> io::Result<Request> {
    let _lock = lock(store)?;
    let earlier = all(store)?;
    let excess = (earlier.len() + 1).saturating_sub(MAX_REQUESTS);
    for (index, old) in earlier.iter().enumerate().filter(|(_, old)| !old.is_held()) {
        let replaced = old.key == request.key && old.answer.is_none();
        if replaced && old.concerns == request.concerns {
            request.id.clone_from(&old.id);
        } else if replaced || index < excess || has_expired(old) {
            fs::remove_file(path(store, &old.id))?;
        }
    }
    while request.id.is_empty() {
        let id = format!("{:04x}", u16::from_ne_bytes(sys::random::bytes()?));
        if earlier.iter().all(|old| old.id != id) {
            request.id = id;
        }
    }
    write(store, &request)?;
    Ok(request)
}

/// Ends the hold on a request. It stays listed unless it has an answer, which is returned and used up.
pub fn end_hold(store: &Store, id: &str) -> io::Result<Option<Answer>> {
    let _lock = lock(store)?;
    let Some(mut request) = find(store, id)? else { return Ok(None) };
    request.hold = None;
    if request.answer.is_some() {
        fs::remove_file(path(store, id))?
    } else {
        write(store, &request)?
    }
    Ok(request.answer)
}

/// Uses up an approval that was given for the same call as `wanted` after its hook had left.
pub fn take_late_approval(store: &Store, wanted: &Request) -> io::Result<Option<Request>> {
    let _lock = lock(store)?;
    let approved = all(store)?.into_iter().find(|request| {
        let allowed = request.answer.as_ref().is_some_and(|answer| answer.choice != Choice::Deny);
        request.key == wanted.key && allowed && !request.is_held() && !has_expired(request)
    });
    if let Some(request) = &approved {
        fs::remove_file(path(store, &request.id))?;
    }
    Ok(approved)
}

fn has_expired(request: &Request) -> bool {
    let (since, lasts) =
        request.answer.as_ref().map_or((request.time, REQUEST_LASTS), |answer| (answer.time, APPROVAL_LASTS));
    // A clock that was set back must not stretch it.
    Timestamp::now().duration_since(since).abs() > lasts
}

fn path(store: &Store, id: &str) -> PathBuf {
    store.path(format!("approvals/requests/{id}.json"))
}

/// A file that is garbled is no request, and so no approval.
fn read(store: &Store, id: &str) -> io::Result<Option<Request>> {
    let bytes = files::read(&path(store, id), MAX_FILE_BYTES)?;
    let request = bytes.and_then(|bytes| serde_json::from_slice::<Request>(&bytes).ok());
    Ok(request.filter(|request| request.version == VERSION && request.id == id))
}

fn write(store: &Store, request: &Request) -> io::Result<()> {
    files::replace(&path(store, &request.id), &serde_json::to_vec(request)?)
}

fn all(store: &Store) -> io::Result<Vec<Request>> {
    let mut requests = Vec::new();
    for file in files::list(&store.path("approvals/requests"))? {
        if let Some(id) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")) {
            requests.extend(read(store, id)?);
        }
    }
    requests.sort_by_key(|request| request.time);
    Ok(requests)
}
