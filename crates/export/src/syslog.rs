//! RFC 5424 messages: counted frames over TLS (RFC 5425) or TCP (RFC 6587), or datagrams (RFC 5426).

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::sync::Arc;

use anyhow::{Context, bail};
use audit::search::Found;
use audit::{Severity, describe};
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use rustls_platform_verifier::BuilderVerifierExt;
use ureq::http::Uri;

use crate::sink::{Failure, Sink, TIMEOUT};

/// The facility that the RFC calls "log audit".
const FACILITY: u8 = 13;
/// What common receivers take, and every system sends.
const MAX_DATAGRAM_BYTES: usize = 8000;

enum Transport {
    Tls(Arc<ClientConfig>),
    Tcp,
    Udp,
}

pub struct Syslog {
    transport: Transport,
    host: String,
    port: u16,
}

impl Syslog {
    pub fn new(url: &str) -> anyhow::Result<Self> {
        let url: Uri = url.parse().context("the address is not a URL")?;
        let (transport, port) = match url.scheme_str() {
            Some("tls") => {
                let config = ClientConfig::builder_with_provider(https::crypto())
                    .with_safe_default_protocol_versions()?;
                (Transport::Tls(config.with_platform_verifier()?.with_no_client_auth().into()), 6514)
            }
            Some("tcp") => (Transport::Tcp, 514),
            Some("udp") => (Transport::Udp, 514),
            _ => bail!("the address must begin with tls://, tcp:// or udp://"),
        };
        let host = url.host().context("the address names no host")?.trim_matches(['[', ']']).to_owned();
        Ok(Self { transport, host, port: url.port_u16().unwrap_or(port) })
    }

    fn connect<T>(&self, open: impl Fn(SocketAddr) -> io::Result<T>) -> io::Result<T> {
        let mut result = Err(io::Error::other("the name has no address"));
        for address in (self.host.as_str(), self.port).to_socket_addrs()? {
            result = result.or_else(|_| open(address));
        }
        result
    }

    fn send_datagrams(&self, messages: impl Iterator<Item = String>) -> io::Result<()> {
        let socket = self.connect(|address| {
            let any =
                if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
            let socket = UdpSocket::bind(SocketAddr::new(any, 0))?;
            socket.connect(address).map(|()| socket)
        })?;
        for message in messages {
            socket.send(&message.as_bytes()[..message.floor_char_boundary(MAX_DATAGRAM_BYTES)])?;
        }
        socket.take_error()?.map_or(Ok(()), Err)
    }

    /// Syslog has no receipt. The nearest thing is that the receiver reads to the end and closes cleanly.
    fn send_frames(&self, messages: impl Iterator<Item = String>) -> io::Result<()> {
        let frames: String = messages.map(|message| format!("{} {message}", message.len())).collect();
        let mut socket = self.connect(|address| TcpStream::connect_timeout(&address, TIMEOUT))?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        let Transport::Tls(config) = &self.transport else {
            socket.write_all(frames.as_bytes())?;
            socket.shutdown(Shutdown::Write)?;
            return wait_for_close(socket);
        };
        let name = self.host.clone().try_into().map_err(io::Error::other)?;
        let mut stream =
            StreamOwned::new(ClientConnection::new(config.clone(), name).map_err(io::Error::other)?, socket);
        stream.write_all(frames.as_bytes())?;
        stream.conn.send_close_notify();
        stream.flush()?;
        wait_for_close(stream)
    }
}

fn wait_for_close(mut stream: impl Read) -> io::Result<()> {
    match stream.read(&mut [0]) {
        Ok(0) => Ok(()),
        Ok(_) => Err(io::Error::other("the server answered, which a syslog receiver never does")),
        // Closed without TLS's own goodbye, which loses nothing.
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(()),
        Err(error) => Err(error),
    }
}

impl Sink for Syslog {
    fn send(&self, batch: &[Found]) -> Result<Option<String>, Failure> {
        let machine: String = describe::machine().chars().filter(char::is_ascii_graphic).take(255).collect();
        let messages =
            batch.iter().map(|found| message(found, if machine.is_empty() { "-" } else { &machine }));
        let sent = match self.transport {
            Transport::Udp => self.send_datagrams(messages),
            Transport::Tcp | Transport::Tls(_) => self.send_frames(messages),
        };
        let place = || format!("{}:{}", self.host, self.port);
        sent.with_context(place).map(|()| None).map_err(|error| Failure::Transient(error, None))
    }
}

/// Nothing that a call held reaches the header: it is all inside the JSON line.
fn message(Found { record, line }: &Found, machine: &str) -> String {
    let severity = match describe::severity(record) {
        Severity::Info => 6,
        Severity::Warning => 4,
        Severity::Error => 3,
    };
    format!(
        "<{}>1 {:.6} {machine} shutgate - {} - {line}",
        FACILITY * 8 + severity,
        record.time,
        describe::kind(record)
    )
}
