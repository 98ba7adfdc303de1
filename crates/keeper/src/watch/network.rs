//! Probes over HTTP: whether a site is up, and when a domain expires.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::Value;
use ureq::http::Response;

use super::reading::Reading;
use crate::config::{TimeSpan, Url};

/// It redirects to the registry that holds the domain.
const RDAP: &str = "https://rdap.org";
const MAX_BODY_SIZE: u64 = 4 << 20;

fn get(url: &str, redirects: u32, limit: Duration) -> Result<Response<ureq::Body>, ureq::Error> {
    https::agent(limit).get(url).config().max_redirects(redirects).build().call()
}

fn body(answer: &mut Response<ureq::Body>) -> Result<Vec<u8>, ureq::Error> {
    answer.body_mut().with_config().limit(MAX_BODY_SIZE).read_to_vec()
}

pub fn http(url: &Url, status: Option<u16>, contains: Option<&str>, limit: Duration) -> Reading {
    let redirects = if status.is_some_and(|status| (300..400).contains(&status)) { 0 } else { 10 };
    let look = || -> Result<String> {
        let mut answer = get(&url.whole().to_string(), redirects, limit)?;
        let got = answer.status();
        ensure!(status.map_or(got.is_success(), |status| status == got.as_u16()), "it answered {got}");
        if let Some(text) = contains {
            ensure!(String::from_utf8_lossy(&body(&mut answer)?).contains(text), "its page lacks `{text}`");
        }
        Ok(format!("it answered {got}"))
    };
    match look() {
        Ok(detail) => Reading::ok(format!("{}: {detail}", url.host())),
        Err(error) => Reading::failed("down", format!("{}: {error}", url.host())),
    }
}

pub fn expires(domain: &str, rdap: Option<&Url>, limit: Duration) -> Result<Timestamp> {
    let mut answer = get(&Url::joined(rdap, RDAP, &format!("domain/{domain}")), 10, limit)?;
    ensure!(answer.status().is_success(), "RDAP answered {} for {domain}", answer.status());
    let record: Value = serde_json::from_slice(&body(&mut answer)?).context("RDAP's answer is no JSON")?;
    let mut events = record["events"].as_array().into_iter().flatten();
    let date =
        events.find(|event| event["eventAction"] == "expiration").and_then(|it| it["eventDate"].as_str());
    date.and_then(|date| date.parse().ok())
        .with_context(|| format!("RDAP gives no date of expiry for {domain}"))
}

pub fn expiry(domain: &str, expires: Timestamp, [critical, warn]: [TimeSpan; 2], now: Timestamp) -> Reading {
    let (left, date) = (expires.duration_since(now), expires.strftime("%Y-%m-%d"));
    let detail = format!("{domain} expires on {date}, in {}", TimeSpan(left));
    if left.is_negative() {
        Reading::failed("expired", format!("{domain} expired on {date}")).urgent()
    } else if left < critical.0 {
        Reading::failed("critical", detail)
    } else if left < warn.0 {
        Reading::failed("warn", detail)
    } else {
        Reading::ok(detail)
    }
}
