//! A stdio proxy between an MCP client and its server, for clients that have no hooks.
//!
//! One thread copies the server's output to the client. Another reads the client's lines and forwards
//! them, but gives each `tools/call` a thread of its own, which forwards it only once it has passed.

pub mod message;
mod server;

use std::io::{self, BufRead, Read, Write};
use std::process::{ChildStdin, Command, ExitStatus};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use model::{Action, ToolCall};
use serde_json::Value;
use store::Store;

use self::message::Message;
use self::server::Server;
use crate::pipeline::{self, Call, Prompt};
use hosts::Answer;

/// The host's name in the record.
const HOST: &str = "mcp";
const MAX_MESSAGE_BYTES: u64 = 16 << 20;
/// A call that is decided within this time keeps its place in line. Others overtake one that is held.
const ORDERING_WAIT: Duration = Duration::from_millis(250);
/// After the client's last line, long enough to judge a call, but not to wait for a person.
const SHUTDOWN_WAIT: Duration = Duration::from_secs(6);

struct Proxy {
    store: Store,
    server_name: String,
    session: String,
    cwd: String,
    /// `None` once the client has left.
    server: Mutex<Option<ChildStdin>>,
    /// The ids of the calls that are being decided, and that the client still wants.
    undecided: Mutex<Vec<Value>>,
    decided: Condvar,
}

/// Serves this process's stdin and stdout until the server ends.
pub fn serve(store: &Store, server_name: &str, cwd: &str, server: &mut Command) -> io::Result<ExitStatus> {
    let (server, input) = Server::start(server)?;
    let proxy = Arc::new(Proxy {
        store: store.clone(),
        server_name: server_name.into(),
        session: format!("mcp-{}-{}", jiff::Timestamp::now().as_second(), std::process::id()),
        cwd: cwd.into(),
        server: Mutex::new(input),
        undecided: Mutex::default(),
        decided: Condvar::new(),
    });
    thread::Builder::new().spawn(move || {
        // However the client leaves, the server learns of it by the end of its input.
        let _ = proxy.read_client();
        let _ = proxy
            .decided
            .wait_timeout_while(lock(&proxy.undecided), SHUTDOWN_WAIT, |ids| !ids.is_empty())
            .map(drop);
        *lock(&proxy.server) = None;
    })?;
    server.wait()
}

impl Proxy {
    fn read_client(self: &Arc<Self>) -> io::Result<()> {
        let mut client = io::stdin().lock();
        loop {
            let mut line = Vec::new();
            if client.by_ref().take(MAX_MESSAGE_BYTES + 1).read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            if line.pop_if(|last| *last == b'\n').is_none() && line.len() as u64 > MAX_MESSAGE_BYTES {
                let id = message::id_of_long(
                    line.as_slice().chain(RestOfLine { client: &mut client, ended: false }),
                );
                reply(&message::error(&id, message::INVALID_REQUEST, &"the message is larger than 16 MiB"))?;
            } else if !line.trim_ascii().is_empty() {
                line.push(b'\n');
                self.take(line)?;
            }
        }
    }

    fn take(self: &Arc<Self>, line: Vec<u8>) -> io::Result<()> {
        match message::read(&line) {
            Err(error) => reply(&error),
            Ok(Message::Other) => self.forward(&line),
            Ok(Message::Cancel(id)) => {
                lock(&self.undecided).retain(|undecided| *undecided != id);
                self.forward(&line)
            }
            Ok(Message::Call { id, .. }) if lock(&self.undecided).contains(&id) => {
                reply(&message::error(&id, message::INVALID_REQUEST, &"a call with this id is still waiting"))
            }
            Ok(Message::Call { id, name, arguments }) => {
                lock(&self.undecided).push(id.clone());
                let (proxy, call, own_id) = (Arc::clone(self), self.call(name, arguments), id.clone());
                thread::Builder::new().spawn(move || proxy.decide(&own_id, &call, &line))?;
                let _ = self
                    .decided
                    .wait_timeout_while(lock(&self.undecided), ORDERING_WAIT, |ids| ids.contains(&id))
                    .map(drop);
                Ok(())
            }
        }
    }

    fn call(&self, name: String, input: Value) -> Call {
        let tool = ToolCall {
            tool: format!("mcp__{}__{name}", self.server_name),
            cwd: self.cwd.clone(),
            actions: vec![Action::Other { server: Some(self.server_name.clone()), name, input }],
        };
        Call {
            caller: world::Caller::default(),
            host: HOST.into(),
            session: self.session.clone(),
            cwd: self.cwd.clone(),
            tool,
            prompt: Prompt::Nobody,
            registration: None,
        }
    }

    fn decide(&self, id: &Value, call: &Call, line: &[u8]) -> io::Result<()> {
        let recorded = pipeline::answer(&self.store, call);
        // Held while the call is sent, so that a cancellation comes either before it or after it.
        let mut undecided = lock(&self.undecided);
        let Some(place) = undecided.iter().position(|undecided| undecided == id) else { return Ok(()) };
        undecided.swap_remove(place);
        self.decided.notify_all();
        match recorded.answer() {
            Answer::Pass => self.forward(line),
            Answer::Warn(remark) => self.forward(line).and_then(|()| writeln!(io::stderr(), "{remark}")),
            Answer::Ask(reason) | Answer::Refuse(reason) => reply(&message::refusal(id, reason)),
        }
    }

    fn forward(&self, line: &[u8]) -> io::Result<()> {
        lock(&self.server).as_mut().map_or(Ok(()), |server| server.write_all(line))
    }
}

/// Reads up to the end of the current line, and skips what is left of it when dropped.
struct RestOfLine<'c, C: BufRead> {
    client: &'c mut C,
    ended: bool,
}

impl<C: BufRead> Read for RestOfLine<'_, C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ended {
            return Ok(0);
        }
        let mut part = Vec::new();
        self.client.take(buffer.len() as u64).read_until(b'\n', &mut part)?;
        self.ended = part.ends_with(b"\n");
        part.as_slice().read(buffer)
    }
}

impl<C: BufRead> Drop for RestOfLine<'_, C> {
    fn drop(&mut self) {
        if !self.ended {
            let _ = self.client.skip_until(b'\n');
        }
    }
}

fn reply(message: &Value) -> io::Result<()> {
    io::stdout().lock().write_all(format!("{message}\n").as_bytes())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
