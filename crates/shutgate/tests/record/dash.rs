//! The API and who may use it. The page is tested in a real browser in `e2e/dash`.

use std::io::{Read, Write};
use std::net::TcpStream;

use approval::requests::{self, Choice, Request};
use dashboard::Dashboard;
use serde_json::json;

use crate::*;

struct Dash {
    host: String,
    code: String,
    reader: String,
}

impl Dash {
    fn start(sandbox: &Sandbox) -> Self {
        let dashboard = Dashboard::bind(&sandbox.store(), 0).unwrap();
        let link = dashboard.new_link().unwrap();
        let (host, code) = link.trim_start_matches("http://").split_once("/#").unwrap();
        let dash = Self { host: host.into(), code: code.into(), reader: dashboard.reader_token().into() };
        std::thread::spawn(|| dashboard.serve());
        dash
    }

    fn send(&self, request: &str, headers: &str) -> (u16, Value) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let body = answer.split_once("\r\n\r\n").unwrap().1;
        (answer[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }

    fn ask(&self, request: &str, token: &str) -> (u16, Value) {
        self.send(request, &format!("Host: {}\r\nAuthorization: Bearer {token}", self.host))
    }

    fn log_in(&self) -> String {
        self.ask("POST /api/login", &self.code).1["token"].as_str().unwrap().into()
    }
}

#[test]
fn it_starts_only_for_a_person() {
    let sandbox = Sandbox::new();
    let output = sandbox.cli(&["dash"]);
    assert!(!output.status.success() && stdout(&output).is_empty() && stderr(&output).contains("terminal"));
}

#[test]
fn other_sites_and_wrong_tokens_are_turned_away() {
    let sandbox = Sandbox::new();
    let dash = Dash::start(&sandbox);
    let (host, token) = (&dash.host, dash.log_in());
    assert_eq!(dash.ask("POST /api/login", &dash.code).0, 401);
    for wrong in ["", "x", &dash.code] {
        assert_eq!(dash.ask("GET /api/records", wrong).0, 401);
        assert_eq!(dash.ask("GET /agent-blunders", wrong).0, 401);
    }
    for (headers, status) in [
        (format!("Host: {host}\r\nOrigin: http://{host}"), 200),
        (format!("Host: {host}\r\nOrigin: http://site.example"), 403),
        (format!("Host: {host}\r\nOrigin: null"), 403),
        (format!("Host: {}", host.replace("127.0.0.1", "site.example")), 403),
        ("Accept: */*".into(), 403),
    ] {
        assert_eq!(
            dash.send("GET /api/state", &format!("{headers}\r\nAuthorization: Bearer {token}")).0,
            status
        );
    }
    assert_eq!(sandbox.sh(&format!("grep -rl -e {token} -e {} ~ || true", dash.reader)), "");
}

#[test]
fn only_an_open_page_holds_and_answers_calls() {
    let sandbox = Sandbox::new();
    let (dash, store) = (Dash::start(&sandbox), sandbox.store());
    let request =
        Request::new("claude", "app", "session-1", &ToolCall::shell("rm -r data", "/srv"), Vec::new());
    let id = requests::file(&store, request).unwrap().id;
    let allow = format!("POST /api/requests/{id}/once");

    assert_eq!(dash.ask("GET /api/state", &dash.reader).1["requests"][0]["call"], "rm -r data");
    assert!(!requests::any_channel_is_up(&store).unwrap());
    assert_eq!(dash.ask(&allow, &dash.reader).0, 403);

    let token = dash.log_in();
    dash.ask("GET /api/state", &token);
    assert!(requests::any_channel_is_up(&store).unwrap());
    assert_eq!(dash.ask(&allow.replace("POST", "GET"), &token).0, 404);
    assert_eq!(dash.ask(&allow.replace("once", "always"), &token).0, 400);
    assert_eq!([dash.ask(&allow, &token).0, dash.ask(&allow, &token).0], [200, 409]);
    let answer = requests::find(&store, &id).unwrap().unwrap().answer.unwrap();
    assert_eq!((answer.choice, answer.channel.as_str()), (Choice::Once, "dashboard"));
}

#[test]
fn blunders_are_picked_by_outcome_or_fault_and_come_in_pages() {
    let sandbox = Sandbox::new();
    let fault = Record::decision(Verdict::Block, Outcome::FailClosed);
    sandbox.append([
        passed("ls"),
        Record { outcome: Some(Outcome::PanicBypass), ..passed("make") },
        Record { fault: Some("policy_integrity".into()), ..fault },
        stopped("rm -r data", Outcome::Denied, "work.delete", "data"),
    ]);
    let dash = Dash::start(&sandbox);
    for (path, expected, next) in [
        ("/agent-blunders", json!([4, 3, 2]), json!(null)),
        ("/agent-blunders?type=panic_bypass", json!([2]), json!(null)),
        ("/agent-blunders?type=policy_integrity", json!([3]), json!(null)),
        ("/api/records?limit=2", json!([4, 3]), json!(3)),
        ("/api/records?limit=2&before=3", json!([2, 1]), json!(null)),
        ("/api/records?after=2&grep=RM+-r", json!([4]), json!(null)),
    ] {
        let page = dash.ask(&format!("GET {path}"), &dash.reader).1;
        let numbers: Value =
            page["records"].as_array().unwrap().iter().map(|record| record["seq"].clone()).collect();
        assert_eq!((numbers, &page["next"]), (expected, &next), "{path}");
    }
    assert_eq!(dash.ask("GET /agent-blunders?kind=x", &dash.reader).0, 400);

    let stats = || dash.ask("GET /api/stats?range=hour", &dash.reader).1;
    assert_eq!(stats()["calls"], 4);
    sandbox.append(passes(2));
    let passes: u64 =
        stats()["bars"].as_array().unwrap().iter().map(|bar| bar["pass"].as_u64().unwrap()).sum();
    assert_eq!(passes, 4);
}

#[test]
fn an_old_page_is_found_on_either_side_of_a_closed_file() {
    let sandbox = Sandbox::new();
    sandbox.append(passes(6));
    sandbox.sh("cd ~/.shutgate/audit; sed -n 1,2p current.jsonl >000000000002.jsonl
                sed -n 3,4p current.jsonl >000000000004.jsonl; sed -n 5,6p current.jsonl >rest; mv rest current.jsonl");
    let dash = Dash::start(&sandbox);
    for before in 2..=7 {
        let page = dash.ask(&format!("GET /api/records?limit=1&before={before}"), &dash.reader).1;
        assert_eq!(page["records"][0]["seq"], before - 1);
    }
}
