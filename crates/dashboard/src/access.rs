//! Who may use the dashboard. Its tokens are never written to a file, and the one that can approve is
//! never in a link: a browser's arguments and history are there for an agent to read.

use std::io;
use std::sync::Mutex;

use store::hash::sha256;
use tiny_http::Request;

use crate::mutex::lock;
use crate::refusal::Refusal;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Reader,
    Person,
}

pub struct Access {
    port: u16,
    reader: String,
    person: String,
    /// What the newest link carries, until it is used.
    code: Mutex<Option<String>>,
}

impl Access {
    pub fn new(port: u16) -> io::Result<Self> {
        Ok(Self { port, reader: random()?, person: random()?, code: Mutex::default() })
    }

    pub fn reader_token(&self) -> &str {
        &self.reader
    }

    pub fn new_link(&self) -> io::Result<String> {
        Ok(format!("http://127.0.0.1:{}/#{}", self.port, lock(&self.code).insert(random()?)))
    }

    pub fn redeem_link(&self, request: &Request) -> Result<&str, Refusal> {
        let used = lock(&self.code).take_if(|code| bears(request, code));
        used.map(|_| self.person.as_str()).ok_or_else(|| Refusal(401, "this link is used up".into()))
    }

    pub fn role(&self, request: &Request) -> Result<Role, Refusal> {
        let roles = [(&self.person, Role::Person), (&self.reader, Role::Reader)];
        let role = roles.into_iter().find(|(token, _)| bears(request, token));
        role.map(|(_, role)| role)
            .ok_or_else(|| Refusal(401, "send the header Authorization: Bearer TOKEN".into()))
    }

    /// Turns away other sites: one whose name was pointed at loopback by its `Host`, any other by `Origin`.
    pub fn check_source(&self, request: &Request) -> Result<(), Refusal> {
        let host = header(request, "Host").unwrap_or_default();
        if !["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port)) {
            return Err(Refusal(403, format!("the dashboard answers only as 127.0.0.1:{}", self.port)));
        }
        match header(request, "Origin") {
            Some(origin) if origin.strip_prefix("http://") != Some(host) => {
                Err(Refusal(403, "requests from other pages are refused".into()))
            }
            _ => Ok(()),
        }
    }
}

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

/// Compares hashes, so that the time it takes says nothing about the token.
fn bears(request: &Request, token: &str) -> bool {
    let given = header(request, "Authorization").and_then(|value| value.strip_prefix("Bearer "));
    given.is_some_and(|given| sha256(given) == sha256(token))
}

fn random() -> io::Result<String> {
    sys::random::bytes::<16>().map(hex::encode)
}
