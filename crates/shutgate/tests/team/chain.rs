//! `ship run` against a local site, to each of its endings.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::{Sandbox, stderr};
use crate::{accept_risk, under};

/// Serves on loopback until the tests end, and returns its URL.
fn site() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let (head, page) = match request[0].split(' ').nth(1).unwrap() {
                "/well" => ("200 OK", "<p>well</p>"),
                "/moved" => ("301 Moved\r\nLocation: /well", ""),
                "/unlisted" => ("200 OK\r\nX-Robots-Tag: noindex", ""),
                "/hidden" => ("200 OK", "<meta name=\"robots\" content=\"noindex\">"),
                _ => ("500 Broken", ""),
            };
            write!(
                stream,
                "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{page}",
                page.len()
            )
            .unwrap();
        }
    });
    url
}

/// A chain that works, but for `change`.
fn chain(change: (&str, &str)) -> Sandbox {
    let keys = [
        ("check", "true"),
        ("preview", "echo Inspect: SITE/broken; echo Preview: SITE/unlisted"),
        ("check_preview", "test $SHUTGATE_PREVIEW_URL = SITE/unlisted"),
        ("promote", "echo $SHUTGATE_PREVIEW_URL >> ../promoted"),
        ("production", "SITE/moved"),
    ];
    let lines =
        keys.map(|(key, text)| format!("{key} = '{}'\n", if key == change.0 { change.1 } else { text }));
    under(&format!("[ship]\n{}", lines.concat().replace("SITE", &site())))
}

#[test]
fn each_ending_has_its_exit_code_and_its_record() {
    for (change, code, ending, is_live) in [
        (("", ""), 0, "shipped", true),
        (("check", "false"), 10, "check_failed", false),
        (("check_preview", "echo x >> README.md"), 10, "check_failed", false),
        (("preview", "echo SITE/well; false"), 11, "deploy_failed", false),
        (("preview", "echo done"), 11, "deploy_failed", false),
        (("preview", "echo SITE/broken"), 12, "candidate_failed", false),
        (("check_preview", "false"), 12, "candidate_failed", false),
        (("promote", "false"), 13, "promotion_failed", false),
        (("production", "SITE/broken"), 14, "live_and_wrong", true),
        (("production", "SITE/unlisted"), 14, "live_and_wrong", true),
        (("production", "SITE/hidden"), 14, "live_and_wrong", true),
    ] {
        let sandbox = chain(change);
        let run = sandbox.cli(&["ship", "run", "--wait", "0"]);
        assert_eq!(run.status.code(), Some(code), "{change:?}: {}", stderr(&run));
        assert_eq!(sandbox.home.join("promoted").exists(), is_live, "{change:?}");
        assert_eq!(sandbox.records().last().unwrap()["details"]["ending"], ending);
    }
}

#[test]
fn an_accepted_risk_carries_the_chain_past_a_failed_check() {
    let sandbox = chain(("check", "false"));
    assert_eq!(accept_risk(&sandbox, "correct horse"), 0);
    assert!(sandbox.cli(&["ship", "run"]).status.success());
    assert!(sandbox.read("promoted").ends_with("/unlisted\n"));
}
