//! Which files are secrets, by their names.

use super::names::words;
use crate::path;
use crate::words::listed;

/// Returns whether the file at `file` is a secret by its name, existing or not.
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
        (".ssh", _) => !is_plain_ssh_file(name),
        (_, "environ") => file.starts_with("/proc/"),
        _ if name.starts_with(".env") => {
            name[4..].chars().next().is_none_or(|c| !c.is_alphabetic()) && !is_source(extension)
        }
        _ if ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key)) => {
            extension != "pub"
        }
        _ => match extension {
            "env" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kubeconfig" => true,
            "key" => !says(name, PUBLIC),
            "pem" => !is_certificate(name),
            "json" => ["service-account", "service_account", "serviceAccount", "client_secret"]
                .iter()
                .any(|start| name.starts_with(start)),
            _ => false,
        },
    }
}

const PUBLIC: &str = "pub public pubkey publickey";
const CERTIFICATE: &str = "cert certs certificate certificates cacert cacerts chain fullchain ca rootca bundle crt csr root roots dhparam";

/// Returns whether one of the words of `name`, without its number, is in `list`.
fn says(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| listed(list, word.trim_end_matches(|c: char| c.is_ascii_digit())))
}

/// Returns whether a `.pem` file is named as a certificate or a public key. `ca-key.pem` is a private key.
fn is_certificate(name: &str) -> bool {
    let is_private = says(name, "priv private privkey privatekey");
    !is_private && (says(name, PUBLIC) || (says(name, CERTIFICATE) && !says(name, "key cakey")))
}

/// Returns whether a file in `.ssh` is known to be no key. A key may have any name, such as `github.com`.
fn is_plain_ssh_file(name: &str) -> bool {
    let stem =
        name.split(['.', '-', '~']).next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
    let extension = path::extension(name);
    (listed("known_hosts authorized_keys allowed_signers config rc", stem) && !listed("pem key", extension))
        || listed("pub conf config d sock md sh DS_Store ds_store", extension)
}

/// Returns whether a secret file is a list of `NAME=value` lines.
pub fn is_settings_file(file: &str) -> bool {
    let (name, directory) = (path::name(file), path::parent(file).map_or("", path::name));
    let others = ".envrc .npmrc .pypirc .dev.vars .secrets .s3cfg .boto .my.cnf .databrickscfg .sentryclirc \
        credentials.toml secrets.toml rclone.conf environ";
    name.split(['.', '-', '_']).take(2).eq(["", "env"])
        || path::extension(name) == "env"
        || listed(others, name)
        || (name == "credentials" && directory != ".gem")
}

/// Returns whether a file that is known only by `pattern`, a name with holes, could be a secret.
pub fn could_be_secret_file(pattern: &str) -> bool {
    let usual = ".env .env.local .env.production .envrc .netrc .npmrc .pypirc .pgpass .git-credentials .ssh .aws \
        .gnupg .kube credentials credentials.json id_rsa id_ed25519 kubeconfig";
    let name = crate::pattern::escape(path::name(pattern));
    usual.split(' ').any(|secret| crate::pattern::matches(&name, secret))
        || [".", "_"].iter().any(|filling| is_secret_file(&pattern.replace(crate::value::is_hole, filling)))
}

/// Returns whether `directory` exists to hold credentials.
pub fn is_secret_directory(directory: &str) -> bool {
    matches!(path::name(directory), ".ssh" | ".aws" | ".gnupg" | ".kube" | ".azure" | ".password-store")
        || directory.ends_with("/.config/gcloud")
}

/// Returns whether `name` is marked as a template at its end or just before its extension. `example.com.key` is not.
fn is_template(name: &str) -> bool {
    let marks = "example sample template tmpl tpl dist defaults schema";
    name.rsplit(['.', '-', '_']).take(2).any(|part| listed(marks, part))
}

fn is_source(extension: &str) -> bool {
    matches!(extension, "ts" | "js" | "mjs" | "py" | "md" | "go" | "rs")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files() {
        for file in [
            "/p/.env",
            "/p/.env.local",
            "/p/prod.env",
            "/h/.ssh/work",
            "/h/.kube/config",
            "/p/tls.key",
            "/h/.ssh/id_rsa.bak",
            "/h/.ssh/github.com",
            "/p/example.com.key",
            "/p/pubsub.key",
            "/p/ca-key.pem",
            "/p/rootCA-key.pem",
            "/p/concert.pem",
        ] {
            assert!(is_secret_file(file), "{file}");
        }
        for file in [
            "/p/.env.example",
            "/p/.environment",
            "/h/.ssh/id_rsa.pub",
            "/h/.ssh/config",
            "/p/cert.pem",
            "/p/env.ts",
            "/p/example.env",
            "/h/.ssh/known_hosts.old",
            "/p/fullchain1.pem",
            "/p/rootCA.pem",
            "/p/public_key.pem",
        ] {
            assert!(!is_secret_file(file), "{file}");
        }
    }
}
