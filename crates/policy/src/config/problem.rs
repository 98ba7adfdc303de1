//! What is wrong with a policy's text, and where.

use toml::de::{DeTable, DeValue};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Problem {
    pub line: usize,
    pub message: String,
}

impl Problem {
    pub fn at(text: &[u8], offset: usize, message: impl Into<String>) -> Self {
        Self {
            line: 1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count(),
            message: message.into(),
        }
    }

    /// At the value that `keys` lead to. An item of a list has its number for a key.
    pub fn under(text: &str, keys: &[String], message: String) -> Self {
        let root = DeTable::parse(text).map(|table| DeValue::Table(table.into_inner()));
        let (mut value, mut offset) = (root.as_ref().ok(), 0);
        for key in keys {
            let found = value
                .and_then(|value| value.get(key.as_str()).or_else(|| value.get(key.parse::<usize>().ok()?)));
            offset = found.map_or(offset, |found| found.span().start);
            value = found.map(|found| found.get_ref());
        }
        Self::at(text.as_bytes(), offset, message)
    }

    pub fn from_toml(text: &str, error: &toml::de::Error) -> Self {
        let message = error.message();
        // serde writes: unknown field `a`, expected one of `b`, `c`
        let mut quoted = message.split('`').skip(1).step_by(2);
        let kind = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find(|kind| message.starts_with(kind.0));
        let message = match (kind, quoted.next()) {
            (Some((_, kind)), Some(given)) => {
                let known: Vec<&str> = quoted.collect();
                let hint = suggestion(given, known.iter().copied()).unwrap_or_else(|| match known[..] {
                    ["level", "release"] => {
                        r#"Expected level or release. A code is quoted: [rules."work.discard"]"#.into()
                    }
                    _ => format!("Expected one of: {}", known.join(", ")),
                });
                format!("unknown {kind} `{given}`. {hint}")
            }
            _ => message.into(),
        };
        Self::at(text.as_bytes(), error.span().map_or(0, |span| span.start), message)
    }
}

/// Asks after the one of `known` that `given` may be a slip for.
pub fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let scored = known.map(|known| (strsim::jaro_winkler(&given.to_lowercase(), known), known));
    let (_, nearest) = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("Did you mean `{nearest}`?"))
}
