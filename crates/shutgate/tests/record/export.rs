//! Delivery and the cursor. The formats are checked against real receivers in `e2e/export`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Output, Stdio};
use std::sync::{Arc, Mutex};

use crate::support::CLI;
use crate::*;

/// An OTLP receiver on loopback that answers with the given statuses, and then with 200.
struct Collector {
    url: String,
    taken: Arc<Mutex<Vec<String>>>,
}

impl Collector {
    fn new(statuses: &[u16]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let collector =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), taken: Arc::default() };
        let (taken, mut statuses) = (collector.taken.clone(), Vec::from(statuses).into_iter());
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let head: Vec<_> =
                    (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                assert_eq!(head[0], "POST /v1/logs HTTP/1.1");
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
                let body: Value =
                    serde_json::from_reader((&mut stream).take(length.parse().unwrap())).unwrap();
                let status = statuses.next().unwrap_or(200);
                let records = body["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().unwrap();
                if status == 200 {
                    let lines = records
                        .iter()
                        .map(|record| record["body"]["stringValue"].as_str().unwrap().to_owned());
                    taken.lock().unwrap().extend(lines);
                }
                if status > 0 {
                    let answer = format!(
                        "HTTP/1.1 {status} X\r\nlocation: /\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
                    );
                    stream.get_mut().write_all(answer.as_bytes()).unwrap();
                }
            }
        });
        collector
    }

    fn text(&self) -> String {
        self.taken.lock().unwrap().iter().map(|line| format!("{line}\n")).collect()
    }

    fn export(&self, sandbox: &Sandbox) -> Output {
        sandbox.cli(&["audit", "export", "--otlp", &self.url])
    }
}

#[test]
fn only_what_is_new_is_sent_and_each_destination_has_its_own_cursor() {
    let (sandbox, first, second) = (Sandbox::new(), Collector::new(&[]), Collector::new(&[]));
    sandbox.append(passes(1100));
    assert!(stdout(&first.export(&sandbox)).contains("Sent 1100 records"));
    assert!(stdout(&first.export(&sandbox)).contains("Sent 0 records"));
    sandbox.append(passes(1));
    assert!(stdout(&first.export(&sandbox)).contains("Sent 1 record;"));
    assert!(second.export(&sandbox).status.success());
    assert!(first.text() == sandbox.read(CURRENT) && second.text() == first.text());
}

#[test]
fn a_busy_server_a_dropped_connection_and_a_size_limit_lose_nothing() {
    let (sandbox, collector) = (Sandbox::new(), Collector::new(&[503, 0, 413, 200, 429]));
    sandbox.append(passes(5));
    let output = collector.export(&sandbox);
    assert!(output.status.success() && stderr(&output).contains("503"), "{}", stderr(&output));
    assert_eq!(collector.text(), sandbox.read(CURRENT));
}

#[test]
fn a_refusal_or_a_redirect_leaves_the_cursor_where_it_was() {
    let (sandbox, collector) = (Sandbox::new(), Collector::new(&[401, 302]));
    sandbox.append(passes(2));
    for status in ["401", "302"] {
        let output = collector.export(&sandbox);
        assert!(!output.status.success() && stderr(&output).contains(status), "{}", stderr(&output));
    }
    assert!(collector.export(&sandbox).status.success());
    assert_eq!(collector.text(), sandbox.read(CURRENT));
}

#[test]
fn a_record_that_was_started_afresh_is_sent_from_its_start() {
    for count in [2, 3, 4] {
        let (sandbox, collector) = (Sandbox::new(), Collector::new(&[]));
        sandbox.append(passes(3));
        collector.export(&sandbox);
        let old = sandbox.read(CURRENT);
        std::fs::remove_dir_all(sandbox.home.join(".shutgate/audit")).unwrap();
        sandbox.append(passes(count));
        assert!(stderr(&collector.export(&sandbox)).contains("no longer continues"));
        assert_eq!(collector.text(), old + &sandbox.read(CURRENT));
    }
}

#[test]
fn a_follower_that_is_killed_goes_on_where_it_was() {
    let (sandbox, collector) = (Sandbox::new(), Collector::new(&[]));
    let mut follow = sandbox.command(CLI);
    let follower = Running(
        follow
            .args(["audit", "export", "-f", "--otlp", &collector.url])
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    );
    for _ in 0..2 {
        sandbox.append(passes(2));
        wait_for("the follower", || collector.text() == sandbox.read(CURRENT));
    }
    assert!(stderr(&collector.export(&sandbox)).contains("another export"));
    drop(follower);
    sandbox.append(passes(2));
    assert!(collector.export(&sandbox).status.success());
    assert!(sandbox.read(CURRENT).lines().all(|line| collector.text().contains(line)));
}

#[test]
fn bad_settings_are_named() {
    let (sandbox, collector) = (Sandbox::new(), Collector::new(&[]));
    let address = collector.url.trim_start_matches("http://");
    assert!(sandbox.fails(&["audit", "export", "--otlp", address]).contains("must begin with https://"));
    assert!(
        sandbox.fails(&["audit", "export", "--syslog", &collector.url]).contains("must begin with tls://")
    );
    assert!(
        sandbox.fails(&["audit", "export", "--webhook", &collector.url]).contains("SHUTGATE_WEBHOOK_SECRET")
    );
}
