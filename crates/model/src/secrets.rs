//! How a secret is known: by the name of its file or its variable.

use crate::path;

/// Whether a variable, field or flag of this name holds a secret, in any case and with any separators.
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

/// Whether a search for `text` is after secrets.
pub fn hints_at_secret(text: &str) -> bool {
    let hints = ["key", "keys", "pass", "auth", "cred", "creds", "private"];
    words(text).iter().any(|word| hints.contains(&word.as_str()))
        || is_secret_name(text)
        || words(text) == ["api"]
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

/// The lower-case words of a name such as `apiKey`, `API_KEY` or `--api-key`.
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

/// Whether the file at `file` is a secret by its name, existing or not.
pub fn is_secret_file(file: &str) -> bool {
    // A disk may fold case.
    let has_capitals =
        file.rsplit('/').take(2).any(|name| name.bytes().any(|byte| byte.is_ascii_uppercase()));
    has_secret_name(file) || (has_capitals && has_secret_name(&file.to_ascii_lowercase()))
}

fn has_secret_name(file: &str) -> bool {
    let (name, extension) = (path::name(file), path::extension(file));
    let directory = path::parent(file).map_or("", path::name);
    if is_template(name) {
        return false;
    }
    match (directory, name) {
        (
            _,
            ".netrc" | "_netrc" | ".npmrc" | ".pypirc" | ".pgpass" | ".my.cnf" | ".git-credentials"
            | ".htpasswd",
        )
        | (
            _,
            ".vault-token" | ".dev.vars" | ".s3cfg" | ".boto" | ".credentials.json" | ".envrc" | ".secrets",
        )
        | (
            _,
            "kubeconfig" | "master.key" | "credentials.json" | "credentials.tfrc.json" | "oauth_creds.json",
        )
        | (
            _,
            "application_default_credentials.json" | "credentials.db" | "access_tokens.db" | "rclone.conf",
        )
        | (".aws" | ".gem" | ".cargo", "credentials" | "credentials.toml")
        | (".kube", "config")
        | (".docker" | ".copilot", "config.json")
        | (".codex" | "opencode" | "containers" | ".composer" | "com.vercel.cli", "auth.json")
        | (_, ".terraformrc" | ".databrickscfg" | ".sentryclirc" | "kaggle.json" | "firebase-tools.json")
        | (".fly" | "glab-cli", "config.yml")
        | ("stripe", "config.toml")
        | ("doctl", "config.yaml")
        | (".streamlit", "secrets.toml")
        | ("gh", "hosts.yml")
        | ("huggingface", "token")
        | (".azure", "accessTokens.json" | "msal_token_cache.json")
        | ("etc", "shadow" | "gshadow")
        | ("private-keys-v1.d", _) => true,
        (".ssh", _) => {
            !name.starts_with("known_hosts")
                && !name.starts_with("authorized_keys")
                && !name.starts_with("config")
                && name != "allowed_signers"
                && matches!(extension, "" | "pem" | "key")
        }
        (_, "environ") => file.starts_with("/proc/"),
        _ if name.starts_with(".env") => {
            name[4..].chars().next().is_none_or(|c| !c.is_alphabetic()) && !is_source(extension)
        }
        _ if ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key)) => {
            extension != "pub"
        }
        _ => match extension {
            "env" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kubeconfig" => true,
            "key" => !name.contains("pub"),
            "pem" => {
                name.contains("priv")
                    || !["cert", "chain", "pub", "ca.", "ca-", "bundle", "crt", "csr", "root"]
                        .iter()
                        .any(|plain| name.contains(plain))
            }
            "json" => ["service-account", "service_account", "serviceAccount", "client_secret"]
                .iter()
                .any(|start| name.starts_with(start)),
            _ => false,
        },
    }
}

/// Returns whether a file that is known only by `pattern`, a name with holes, could be a secret.
pub fn could_be_secret_file(pattern: &str) -> bool {
    let usual = ".env .env.local .env.production .envrc .netrc .npmrc .pypirc .pgpass .git-credentials .ssh .aws \
        .gnupg .kube credentials credentials.json id_rsa id_ed25519 kubeconfig";
    let name = crate::pattern::escape(path::name(pattern));
    usual.split(' ').any(|secret| crate::pattern::matches(&name, secret))
        || [".", "_"].iter().any(|filling| is_secret_file(&pattern.replace(crate::value::is_hole, filling)))
}

/// Whether `directory` exists to hold credentials.
pub fn is_secret_directory(directory: &str) -> bool {
    matches!(path::name(directory), ".ssh" | ".aws" | ".gnupg" | ".kube" | ".azure" | ".password-store")
        || directory.ends_with("/.config/gcloud")
}

fn is_template(name: &str) -> bool {
    let marks = ["example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"];
    name.split(['.', '-', '_']).any(|part| marks.contains(&part))
}

fn is_source(extension: &str) -> bool {
    matches!(extension, "ts" | "js" | "mjs" | "py" | "md" | "go" | "rs")
}

/// Whether a `NAME=value` line gives a secret away, by its name or by a password in a URL.
pub fn is_secret_setting(name: &str, value: &str) -> bool {
    let login = value.split_once("://").and_then(|(_, rest)| rest.split_once('@'));
    !value.is_empty() && is_secret_name(name) || login.is_some_and(|(login, _)| login.contains(':'))
}

/// Whether `pattern` is anchored and cannot reach past a `=`, like `^[A-Z_]*=`.
pub fn matches_only_names(pattern: &str) -> bool {
    let name = pattern.replace("[^=]", "").replace("[^=#]", "").replace("[^#=]", "").replace("\\w", "");
    let name = name.trim_end_matches("(?==)").trim_end_matches('=');
    pattern.starts_with('^') && !name.contains("[^") && !name.contains(['.', '=', 'S', ':'])
}

/// Whether replacing the regular expression `pattern` takes away all that follows the `=`, whatever the name.
pub fn drops_values(pattern: &str, replacement: &str) -> bool {
    let pattern = pattern.trim_end_matches('$');
    let name = [".*", ".+", ".\\+"].iter().find_map(|any| pattern.strip_suffix(any));
    let name = name.and_then(|name| name.trim_end_matches(['\\', ')']).strip_suffix('='));
    let general = |name: &str| {
        !name.contains(".*") && !name.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_alphabetic))
    };
    name.is_some_and(general) && !replacement.contains('&')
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

    #[test]
    fn files() {
        for file in
            ["/p/.env", "/p/.env.local", "/p/prod.env", "/h/.ssh/work", "/h/.kube/config", "/p/tls.key"]
        {
            assert!(is_secret_file(file), "{file}");
        }
        for file in [
            "/p/.env.example",
            "/p/.environment",
            "/h/.ssh/id_rsa.pub",
            "/h/.ssh/config",
            "/p/cert.pem",
            "/p/env.ts",
        ] {
            assert!(!is_secret_file(file), "{file}");
        }
    }
}
