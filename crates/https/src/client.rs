//! Builds the client.

use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// A client that follows no redirect, and for which no status is an error.
pub fn agent(timeout: Duration) -> Agent {
    // The system's roots, since a fleet's collector is often signed by its own authority.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(crypto()).build())
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        // A redirected POST arrives as a GET, whose success would pass for delivery.
        .max_redirects(0)
        .user_agent(concat!("shutgate/", env!("CARGO_PKG_VERSION")));
    config.build().into()
}

pub fn crypto() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::aws_lc_rs::default_provider().into()
}
