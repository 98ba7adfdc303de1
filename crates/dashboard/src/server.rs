//! Listens on loopback, and routes each request.

use std::io::Cursor;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use store::Store;
use tiny_http::{Header, Method, Request, Response, Server};

use crate::access::{Access, Role};
use crate::mutex::lock;
use crate::refusal::Refusal;
use crate::{api, charts, presence};

const PAGE: [(&str, &str, &str); 6] = [
    ("/", "text/html", include_str!("page/index.html")),
    ("/style.css", "text/css", include_str!("page/style.css")),
    ("/app.js", "text/javascript", include_str!("page/app.js")),
    ("/dom.js", "text/javascript", include_str!("page/dom.js")),
    ("/views.js", "text/javascript", include_str!("page/views.js")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
];

/// The page can run only its own scripts, can turn no text into markup, and cannot be framed.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      frame-ancestors 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

pub struct Dashboard {
    store: Store,
    server: Server,
    access: Access,
    charts: Mutex<charts::Cache>,
    presence: Mutex<presence::OpenPages>,
}

impl Dashboard {
    /// Port 0 takes any that is free.
    pub fn bind(store: &Store, port: u16) -> std::io::Result<Arc<Self>> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        // A head and its body are written apart, and the body would wait 40 ms for an acknowledgement.
        // Connections inherit this, which only a stream has a method to set.
        TcpStream::from(OwnedFd::from(listener.try_clone()?)).set_nodelay(true)?;
        Ok(Arc::new(Self {
            store: store.clone(),
            access: Access::new(listener.local_addr()?.port())?,
            server: Server::from_listener(listener, None).map_err(std::io::Error::other)?,
            charts: Mutex::default(),
            presence: Mutex::default(),
        }))
    }

    /// An address that opens the page once. It replaces any earlier one that is unused.
    pub fn new_link(&self) -> std::io::Result<String> {
        self.access.new_link()
    }

    /// Lets a script read the API, and answer nothing.
    pub fn reader_token(&self) -> &str {
        self.access.reader_token()
    }

    /// Returns only when the socket fails.
    pub fn serve(self: Arc<Self>) -> std::io::Result<()> {
        loop {
            if let Some(request) = self.server.recv_timeout(Duration::from_secs(1))? {
                let dashboard = self.clone();
                // Without a thread the request is dropped, which answers it with an error.
                let _ = std::thread::Builder::new().spawn(move || dashboard.handle(request));
            }
            lock(&self.presence).expire();
        }
    }

    fn handle(&self, request: Request) {
        let refuse = |Refusal(status, why)| json_response(&json!({"error": why})).with_status_code(status);
        let response = self.route(&request).unwrap_or_else(refuse);
        // The page was closed in the meantime.
        let _ = request.respond(response);
    }

    fn route(&self, request: &Request) -> Result<Response<Cursor<Vec<u8>>>, Refusal> {
        self.access.check_source(request)?;
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let method = request.method();
        if let Some((_, kind, text)) = PAGE.iter().find(|file| file.0 == path && *method == Method::Get) {
            return Ok(response(kind, text));
        }
        if (method, path) == (&Method::Post, "/api/login") {
            return Ok(json_response(&json!({"token": self.access.redeem_link(request)?})));
        }
        let role = self.access.role(request)?;
        let query = api::Query::parse(query);
        let answer = match (method, path.strip_prefix("/api/requests/")) {
            (Method::Post, Some(rest)) if role == Role::Person => api::answer(&self.store, rest),
            (Method::Post, Some(_)) => Err(Refusal(403, "this token can only read".into())),
            (Method::Get, _) => match path {
                "/api/state" => {
                    if role == Role::Person {
                        lock(&self.presence).keep_up(&self.store)?;
                    }
                    api::state(&self.store, &query)
                }
                "/api/records" => api::records(&self.store, &query, false),
                "/agent-blunders" => api::records(&self.store, &query, true),
                "/api/stats" => lock(&self.charts).get(&self.store, query.get("range").unwrap_or("day")),
                _ => Err(Refusal(404, "there is nothing here".into())),
            },
            _ => Err(Refusal(405, "this method is not allowed here".into())),
        };
        Ok(json_response(&answer?))
    }
}

fn json_response(value: &Value) -> Response<Cursor<Vec<u8>>> {
    response("application/json", &audit::chain::escape_hidden(value.to_string()))
}

fn response(kind: &str, body: &str) -> Response<Cursor<Vec<u8>>> {
    let headers = [
        ("Content-Type", format!("{kind}; charset=utf-8")),
        ("Content-Security-Policy", POLICY.into()),
        ("X-Content-Type-Options", "nosniff".into()),
        ("Cross-Origin-Opener-Policy", "same-origin".into()),
        ("Cross-Origin-Resource-Policy", "same-origin".into()),
        ("Referrer-Policy", "same-origin".into()),
        ("Cache-Control", "no-store".into()),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(body), Response::with_header)
}
