//! Which variables, fields and flags hold secrets, by their names.

use crate::words::listed;

/// Returns whether a variable, field or flag of this name holds a secret, in any case and with any separators.
pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        [
            ..,
            "database" | "db" | "postgres" | "mysql" | "mongo" | "mongodb" | "redis" | "webhook",
            "url" | "uri",
        ] => true,
        [.., "connection", "string"] | [.., "dsn"] | [_, .., "pat" | "pass" | "pwd" | "pw"] => true,
        // These tell about a secret without being one.
        [.., last] if ABOUT.contains(&last) => false,
        [.., before, "key"] => !PLAIN_KEYS.contains(&before) && !words.contains(&"public"),
        _ => words.iter().any(|word| SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))),
    }
}

/// Returns whether a search for `text` is after secrets.
pub fn hints_at_secret(text: &str) -> bool {
    let hints = ["key", "keys", "pass", "auth", "cred", "creds", "private"];
    words(text).iter().any(|word| hints.contains(&word.as_str()))
        || is_secret_name(text)
        || words(text) == ["api"]
}

/// Returns whether a field of this name only labels a record, as `client_email` does. A `secret_id` is a secret.
pub fn is_label(name: &str) -> bool {
    let words = words(name);
    words
        .last()
        .is_some_and(|last| listed("id title name label type category email version namespace region", last))
        && !words.iter().any(|word| word == "session" || SECRET_ENDINGS.contains(&word.as_str()))
}

const SECRET_ENDINGS: [&str; 9] =
    ["token", "secret", "secrets", "password", "passwd", "passphrase", "credential", "credentials", "apikey"];
const ABOUT: [&str; 34] = [
    "seconds",
    "minutes",
    "hours",
    "days",
    "lifetime",
    "timeout",
    "algorithm",
    "validators",
    "hashers",
    "model",
    "file",
    "path",
    "dir",
    "id",
    "name",
    "url",
    "uri",
    "count",
    "limit",
    "ttl",
    "type",
    "length",
    "len",
    "sock",
    "expiry",
    "enabled",
    "header",
    "stdin",
    "arn",
    "endpoint",
    "size",
    "budget",
    "usage",
    "helper",
];
const PLAIN_KEYS: [&str; 12] = [
    "pub",
    "publishable",
    "sort",
    "cache",
    "primary",
    "foreign",
    "partition",
    "object",
    "s3",
    "issue",
    "project",
    "idempotency",
];

/// Returns the lower-case words of a name such as `apiKey`, `API_KEY` or `--api-key`.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut after_lower) = (vec![String::new()], false);
    for c in name.chars() {
        if !c.is_alphanumeric() || (after_lower && c.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphanumeric()) {
            word.push(c.to_ascii_lowercase());
        }
        after_lower = c.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Returns whether a `NAME=value` line gives a secret away, by its name or by a password in a URL.
pub fn is_secret_setting(name: &str, value: &str) -> bool {
    let login = value.split_once("://").and_then(|(_, rest)| rest.split_once('@'));
    !value.is_empty() && is_secret_name(name) || login.is_some_and(|(login, _)| login.contains(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for name in [
            "GITHUB_TOKEN",
            "PGPASSWORD",
            "apiKey",
            "--api-key",
            "AWS_SECRET_ACCESS_KEY",
            "DATABASE_URL",
            "DB_PASS",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "PWD",
            "key",
            "PATH",
            "TOKEN_FILE",
            "MAX_TOKENS",
            "SSH_AUTH_SOCK",
            "CACHE_KEY",
            "PUBLIC_KEY",
            "MONKEY",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
