//! Posts JSON, and sorts what comes back into taken, worth another try, and refused.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use crate::sink::{Failure, TIMEOUT};

pub struct Endpoint {
    agent: Agent,
    pub url: Uri,
    headers: HeaderMap,
}

impl Endpoint {
    pub fn new(url: &str, headers: &[(String, String)]) -> anyhow::Result<Self> {
        let url: Uri = url.parse().context("the address is not a URL")?;
        ensure!(
            matches!(url.scheme_str(), Some("http" | "https")),
            "the address must begin with https:// or http://"
        );
        let header = |(name, value): &(String, String)| {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            parsed.with_context(|| format!("the header {name} holds a character that HTTP does not allow"))
        };
        Ok(Self {
            agent: https::agent(TIMEOUT),
            url,
            headers: headers.iter().map(header).collect::<Result<_, _>>()?,
        })
    }

    /// Returns the body of a successful answer.
    pub fn post(&self, body: &str, headers: &[(&str, String)]) -> Result<Vec<u8>, Failure> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let mut answer = request.send(body).map_err(|error| Failure::Transient(error.into(), None))?;
        let status = answer.status();
        let asked = answer.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        let error = anyhow!("the server answered {status}");
        match status.as_u16() {
            200..300 => Ok(answer.body_mut().with_config().limit(64 << 10).read_to_vec().unwrap_or_default()),
            413 => Err(Failure::TooLarge),
            408 | 429 | 500.. => Err(Failure::Transient(error, asked.map(Duration::from_secs))),
            _ => Err(Failure::Permanent(error)),
        }
    }
}
