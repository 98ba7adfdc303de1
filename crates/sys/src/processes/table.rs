//! Questions about processes, answered in the same way on each platform.

use std::io;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

use super::platform;
use super::process::Process;

/// Lists the processes that this user can see. One that ends while it is being read is left out.
pub fn table() -> io::Result<Vec<Process>> {
    Ok(platform::ids()?.into_iter().filter_map(find).collect())
}

/// Finds a process that this user can see. Use [`lookup`] where `None` must mean that there is none.
pub fn find(id: u32) -> Option<Process> {
    platform::find(id)
}

/// Finds the process that a signal to `id` would reach. One that exists but cannot be read is an error.
pub fn lookup(id: u32) -> io::Result<Option<Process>> {
    // To `kill`, zero is the caller's own group, and a larger number may wrap round to "every process".
    let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
    let pid = pid.ok_or_else(|| io::Error::other(format!("{id} is not the id of one process")))?;
    match find(id) {
        Some(process) => Ok(Some(process)),
        // Signal 0 sends nothing, and the kernel answers it even where the table hides the process.
        None if test_kill_process(pid) == Err(Errno::SRCH) => Ok(None),
        None => Err(io::Error::other(format!("process {id} is hidden from this user"))),
    }
}

/// Lists the process `id`, its parent, and so on up.
pub fn ancestry(id: u32) -> impl Iterator<Item = Process> {
    // A parent that is younger than its child is another process under a reused id.
    let parent = |child: &Process| {
        find(child.parent).filter(|parent| parent.id != child.id && parent.started <= child.started)
    };
    std::iter::successors(find(id), parent)
}

/// Reads a process's command line, which is empty where it cannot be read.
pub fn arguments(id: u32) -> Vec<String> {
    platform::arguments(id).unwrap_or_default()
}

/// Reads the environment that a process was started with, which is empty where it cannot be read.
pub fn environment(id: u32) -> Vec<(String, String)> {
    let pair = |variable: &String| variable.split_once('=').map(|(name, value)| (name.into(), value.into()));
    platform::environment(id).unwrap_or_default().iter().filter_map(pair).collect()
}

/// Says how long ago a process started.
pub fn age(process: &Process) -> io::Result<Duration> {
    platform::time_since(process.started)
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_seen_with_its_ancestry_arguments_and_environment() {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "echo; read line"]).env_clear().env("MARK", "a=b");
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let id = child.id();
        assert!(table().unwrap().iter().any(|process| process.id == id));
        let [process, parent] = [0, 1].map(|steps| ancestry(id).nth(steps).unwrap());
        assert_eq!(parent.id, std::process::id());
        assert!(age(&process).unwrap() <= age(&parent).unwrap());
        assert_eq!(arguments(id)[1..], ["-c", "echo; read line"]);
        assert!(environment(id).contains(&("MARK".into(), "a=b".into())));
        child.wait().unwrap();
        assert_eq!(lookup(id).unwrap(), None);
    }

    #[test]
    fn a_number_that_kill_takes_for_many_processes_is_not_a_free_id() {
        assert!(lookup(0).is_err() && lookup(u32::MAX).is_err());
    }
}
