//! What the gate says of a kill by a port or a pid file, with real sockets and processes. No kill is run.

use std::io::Read;
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::process::{Child, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::*;

const PASS: i32 = 0;
const AUTH: i32 = 3;

/// Keeps these tests from being given a port that another of them has just closed.
fn ports() -> MutexGuard<'static, ()> {
    static PORTS: Mutex<()> = Mutex::new(());
    PORTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sandbox {
    fn kill_by_port(&self, port: u16) -> Output {
        self.cli(&["check", &format!("lsof -ti:{port} | xargs kill -9")])
    }

    fn kill_by_pid_file(&self, id: u32) -> Output {
        self.put("project/server.pid", format!("{id}\n"));
        self.cli(&["check", "kill $(cat server.pid)"])
    }

    /// Starts a process that is no session's, and ends when its stdin is closed.
    fn stranger(&self) -> Child {
        self.command("cat").stdin(Stdio::piped()).spawn().unwrap()
    }

    /// Waits, since a child that another test is starting holds a copy of each socket until its exec.
    fn port_comes_free(&self, port: u16) {
        until(|| self.kill_by_port(port).status.code() == Some(PASS));
    }
}

#[test]
fn a_port_asks_while_it_is_held_and_passes_once_it_is_closed() {
    let (sandbox, _ports) = (Sandbox::new(), ports());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    assert_has(&stdout(&exits(sandbox.kill_by_port(port), AUTH)), &std::process::id().to_string());

    // The side that closes first stays in TIME_WAIT, on the listener's port.
    let mut client = TcpStream::connect(("127.0.0.1", port)).unwrap();
    drop((listener.accept().unwrap(), listener));
    assert_eq!(client.read(&mut [0]).unwrap(), 0);
    // `lsof` still names the client.
    exits(sandbox.kill_by_port(port), AUTH);
    drop(client);
    sandbox.port_comes_free(port);
}

#[test]
fn a_udp_socket_holds_its_port() {
    let (sandbox, _ports) = (Sandbox::new(), ports());
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    exits(sandbox.kill_by_port(port), AUTH);
    drop(socket);
    sandbox.port_comes_free(port);
}

#[test]
fn a_pid_file_asks_while_its_process_lives_and_passes_once_that_is_a_zombie_or_gone() {
    let sandbox = Sandbox::new();
    let mut stranger = sandbox.stranger();
    let id = stranger.id();
    exits(sandbox.kill_by_pid_file(id), AUTH);
    drop(stranger.stdin.take());
    until(|| sys::processes::find(id).unwrap().is_zombie);
    exits(sandbox.kill_by_pid_file(id), PASS);
    stranger.wait().unwrap();
    exits(sandbox.kill_by_pid_file(id), PASS);
}

#[test]
fn a_pid_file_whose_number_may_wrap_round_to_every_process_is_not_stale() {
    exits(Sandbox::new().kill_by_pid_file(u32::MAX), AUTH);
}

#[cfg(target_os = "linux")]
mod hidden {
    use super::*;

    /// Checks `line` in new user and mount namespaces , after the script `prepare`. Gives
    /// `None` on a machine that allows no such namespaces.
    fn check_unshared(sandbox: &Sandbox, prepare: &str, line: &str) -> Option<Output> {
        let run = |words: &[&str]| {
            let script = format!("{prepare} && exec \"$@\"");
            sandbox.command("unshare").arg("-Urm").args(["sh", "-c", &script, "sh"]).args(words).output()
        };
        if !run(&["true"]).is_ok_and(|trial| trial.status.success()) {
            eprintln!("skipped: this machine does not allow `unshare -Urm`");
            return None;
        }
        Some(run(&[CLI, "check", line]).unwrap())
    }

    #[test]
    fn a_port_whose_holder_is_out_of_sight_asks() {
        let (sandbox, _ports) = (Sandbox::new(), ports());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let line = format!("lsof -ti:{} | xargs kill -9", listener.local_addr().unwrap().port());
        // From another user namespace the listener's descriptors cannot be read, as with another user's.
        if let Some(output) = check_unshared(&sandbox, "true", &line) {
            assert_has(&stdout(&exits(output, AUTH)), "cannot be looked up");
        }
    }

    #[test]
    fn a_pid_file_whose_process_is_out_of_sight_asks() {
        let sandbox = Sandbox::new();
        let mut stranger = sandbox.stranger();
        sandbox.put("project/server.pid", format!("{}\n", stranger.id()));
        // An empty directory over its entry hides it as `hidepid` would.
        let hide = format!("mount -t tmpfs none /proc/{}", stranger.id());
        let output = check_unshared(&sandbox, &hide, "kill $(cat server.pid)");
        stranger.wait().unwrap();
        if let Some(output) = output {
            assert_has(&stdout(&exits(output, AUTH)), "cannot be looked up");
        }
    }
}
