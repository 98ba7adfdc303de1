//! OpenTelemetry logs over HTTP, in the protocol's JSON encoding.

use anyhow::Context;
use audit::search::Found;
use audit::{Severity, describe};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use store::text::name;

use super::http::Endpoint;
use crate::sink::{Failure, Sink};

/// Reads `name=value,name=value` with percent escapes, as every OpenTelemetry exporter does.
pub fn otlp_headers(text: &str) -> anyhow::Result<Vec<(String, String)>> {
    let header = |pair: &str| {
        let (name, value) = pair.split_once('=').context("write each header as name=value")?;
        Ok((name.trim().into(), percent_decode_str(value.trim()).decode_utf8_lossy().into()))
    };
    text.split(',').filter(|pair| !pair.trim().is_empty()).map(header).collect()
}

pub struct Otlp(Endpoint);

impl Otlp {
    pub fn new(url: &str, headers: &[(String, String)]) -> anyhow::Result<Self> {
        let mut endpoint = Endpoint::new(url, headers)?;
        if endpoint.url.path() == "/" && endpoint.url.query().is_none() {
            endpoint.url = format!("{}/v1/logs", url.trim_end_matches('/')).parse()?;
        }
        Ok(Self(endpoint))
    }
}

impl Sink for Otlp {
    fn send(&self, batch: &[Found]) -> Result<Option<String>, Failure> {
        let version = env!("CARGO_PKG_VERSION");
        let resource =
            [("service.name", "shutgate"), ("service.version", version), ("host.name", &describe::machine())];
        let request = json!({"resourceLogs": [{
            "resource": {"attributes": resource.map(|(key, value)| text(key, value))},
            "scopeLogs": [{
                "scope": {"name": "shutgate", "version": version},
                "logRecords": batch.iter().map(log_record).collect::<Vec<_>>(),
            }],
        }]});
        let answer: Value =
            serde_json::from_slice(&self.0.post(&request.to_string(), &[])?).unwrap_or_default();
        // The protocol forbids sending again what was only partly taken.
        let partial = &answer["partialSuccess"];
        let rejected = &partial["rejectedLogRecords"];
        let rejected =
            rejected.as_u64().or_else(|| rejected.as_str()?.parse().ok()).filter(|count| *count > 0);
        Ok(rejected.map(|count| {
            format!("the collector rejected {count} of the records: {}", partial["errorMessage"])
        }))
    }
}

fn text(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": store::text::visible(value)}})
}

/// The body is the stored line, so that the collector's copy can be checked against its hash.
fn log_record(Found { record, line }: &Found) -> Value {
    let (number, severity) = match describe::severity(record) {
        Severity::Info => (9, "INFO"),
        Severity::Warning => (13, "WARN"),
        Severity::Error => (17, "ERROR"),
    };
    let fields = [
        ("log.record.uid", &record.hash),
        ("shutgate.kind", &describe::kind(record)),
        ("shutgate.verdict", &name(record.verdict)),
        ("shutgate.rule", &record.reasons.first().map(|reason| reason.code.clone()).unwrap_or_default()),
        ("shutgate.fault", &record.fault.clone().unwrap_or_default()),
        ("shutgate.host", &record.host),
        ("shutgate.seat", &record.seat),
        ("shutgate.tool", &record.tool),
        ("session.id", &record.session),
    ];
    let mut attributes: Vec<_> =
        fields.iter().filter(|it| !it.1.is_empty()).map(|it| text(it.0, it.1)).collect();
    attributes.push(json!({"key": "shutgate.seq", "value": {"intValue": record.seq.to_string()}}));
    json!({
        "timeUnixNano": record.time.as_nanosecond().max(0).to_string(),
        "observedTimeUnixNano": Timestamp::now().as_nanosecond().to_string(),
        "severityNumber": number,
        "severityText": severity,
        "body": {"stringValue": line},
        "attributes": attributes,
    })
}
