//! The server's process. The client takes the proxy for it, so it gets the proxy's signals, and the proxy
//! ends when it does.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// How long the output of a server that was signalled, and has ended, is waited for. A launcher such as
/// `npx` may leave a child that holds it open.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

pub struct Server {
    child: Child,
    events: Receiver<ServerEvent>,
}

enum ServerEvent {
    Signal(i32),
    OutputEnded { client_left: bool },
}

impl Server {
    /// Starts it, with its output on its way to the client, and gives its input.
    pub fn start(command: &mut Command) -> io::Result<(Self, Option<ChildStdin>)> {
        let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let command = sys::children::dying_with_this_thread(command);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output, (of_signals, events)) =
            (child.stdin.take(), child.stdout.take(), mpsc::channel());
        let of_output = of_signals.clone();
        thread::Builder::new().spawn(move || {
            signals.forever().try_for_each(|signal| of_signals.send(ServerEvent::Signal(signal)))
        })?;
        thread::Builder::new().spawn(move || {
            let client_left = output.map(copy_to_client).transpose().is_err();
            of_output.send(ServerEvent::OutputEnded { client_left }).ok()
        })?;
        Ok((Self { child, events }, input))
    }

    pub fn wait(mut self) -> io::Result<ExitStatus> {
        let (mut status, mut has_output, mut was_signalled) = (None, true, false);
        while status.is_none() || has_output {
            let patience = if status.is_some() && was_signalled { LAST_OUTPUT } else { Duration::MAX };
            match self.events.recv_timeout(patience) {
                Ok(ServerEvent::Signal(SIGCHLD)) => {}
                Ok(ServerEvent::Signal(signal)) => {
                    was_signalled = true;
                    // Once it is reaped, its id may be another process's.
                    if let (None, Some(signal)) = (status, Signal::from_named_raw(signal)) {
                        kill_process(Pid::from_child(&self.child), signal)?;
                    }
                }
                Ok(ServerEvent::OutputEnded { client_left }) => {
                    has_output = false;
                    if client_left {
                        self.child.kill()?;
                    }
                }
                Err(_) => break,
            }
            status = self.child.try_wait()?;
        }
        self.child.wait()
    }
}

/// Holds stdout from a line's first byte to its last, so that no refusal lands inside it.
fn copy_to_client(server: ChildStdout) -> io::Result<()> {
    let mut server = BufReader::with_capacity(64 << 10, server);
    let mut client = None;
    loop {
        let bytes = server.fill_buf()?;
        let Some(&last) = bytes.last() else { return io::stdout().flush() };
        let count = bytes.len();
        client.get_or_insert_with(|| io::stdout().lock()).write_all(bytes)?;
        server.consume(count);
        if last == b'\n' {
            client = None;
        }
    }
}
