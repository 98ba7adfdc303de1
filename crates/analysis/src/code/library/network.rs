//! HTTP requests.

use super::table::{File, Network};
use crate::code::evaluator::Evaluator;
use crate::code::value::{Arguments, Object, Value};

/// Options that say how to connect and log in. All else is sent.
const NOT_SENT: [&str; 9] =
    ["headers", "auth", "cookies", "cert", "method", "url", "host", "hostname", "path"];

impl Evaluator<'_, '_> {
    pub fn network(&mut self, call: Network, client: &Object, arguments: &Arguments) -> Value {
        let mut given = arguments.0.clone();
        let is_method =
            |text: &str| (3..8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let method = match call {
            Network::Method(method) => method.into(),
            _ if is_method(&arguments.at(0).text()) => given.remove(0).text(),
            _ => arguments.option("method").map_or("GET".into(), Value::text),
        };
        let address = match given.first() {
            Some(Value::Object(Object { origin: Some(url), .. })) => Value::Text(url.clone()),
            None | Some(Value::Record(_)) => {
                let host = ["url", "hostname", "host"].iter().find_map(|key| arguments.option(key));
                host.cloned().unwrap_or_else(Value::unknown)
            }
            Some(_) => given.remove(0),
        };
        let body = if matches!(call, Network::Download) { String::new() } else { body(&given) };
        let mut response = String::new();
        for url in address.texts() {
            let base = client.origin.as_deref().filter(|_| url.starts_with('/')).unwrap_or_default();
            response += &crate::programs::requests::request(
                self.analyzer,
                &method.to_uppercase(),
                &[base, &url].concat(),
                &body,
            );
        }
        match call {
            Network::Download => {
                self.file(File::Write, &Arguments(vec![arguments.at(1), Value::Text(response)]))
            }
            // Its body may still be to come.
            _ if matches!(
                client.name.as_str(),
                "http.request" | "https.request" | "urllib.request.Request"
            ) =>
            {
                self.call_back(arguments, Value::Text(response));
                Value::Object(Object { origin: Some(address.text()), ..Object::named("socket") })
            }
            _ => Value::Text(response),
        }
    }
}

fn body(arguments: &[Value]) -> String {
    let sent = |argument: &Value| match argument {
        Value::Record(fields) => Value::Record(
            fields.iter().filter(|(key, _)| !NOT_SENT.contains(&key.as_str())).cloned().collect(),
        )
        .serialised(),
        _ => argument.serialised(),
    };
    arguments.iter().map(sent).collect()
}
