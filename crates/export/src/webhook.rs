//! Batches of records, signed as the Standard Webhooks specification says.

use anyhow::{Context, ensure};
use audit::describe;
use audit::search::Found;
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde_json::json;
use sha2::Sha256;
use store::hash::sha256;

use super::http::Endpoint;
use crate::sink::{Failure, Sink};

const MIN_KEY_BYTES: usize = 24;

pub struct Webhook {
    endpoint: Endpoint,
    key: Hmac<Sha256>,
}

impl Webhook {
    pub fn new(url: &str, secret: &str) -> anyhow::Result<Self> {
        let advice =
            "the webhook's secret must be 24 or more bytes in base64, as from `openssl rand -base64 32`";
        let key = BASE64_STANDARD.decode(secret.trim().trim_start_matches("whsec_")).ok().context(advice)?;
        ensure!(key.len() >= MIN_KEY_BYTES, advice);
        Ok(Self { endpoint: Endpoint::new(url, &[])?, key: Hmac::new_from_slice(&key)? })
    }
}

impl Sink for Webhook {
    fn send(&self, batch: &[Found]) -> Result<Option<String>, Failure> {
        let Some(last) = batch.last() else { return Ok(None) };
        // Each line goes as a string: parsed and written again, it would no longer match its hash.
        let lines: Vec<_> = batch.iter().map(|found| &found.line).collect();
        let data = json!({"machine": describe::machine(), "lines": lines});
        let body =
            json!({"type": "shutgate.records", "timestamp": last.record.time, "data": data}).to_string();
        let id = format!("msg_{}", sha256(&body));
        let now = Timestamp::now().as_second().to_string();
        let signature = self.key.clone().chain_update(format!("{id}.{now}.{body}")).finalize().into_bytes();
        let signature = format!("v1,{}", BASE64_STANDARD.encode(signature));
        self.endpoint.post(
            &body,
            &[("webhook-id", id), ("webhook-timestamp", now), ("webhook-signature", signature)],
        )?;
        Ok(None)
    }
}
