//! Which processes use a TCP or UDP port.

use std::io;

use super::platform;
use super::process::End;

/// A snapshot of the sockets. Listing them takes the kernel milliseconds, so it is done once.
pub struct Sockets(platform::Sockets);

impl Sockets {
    pub fn read() -> io::Result<Self> {
        platform::Sockets::read().map(Self)
    }

    /// Lists the processes with a socket on this local port. A holder that cannot be seen is an error, and a
    /// connection that its process has closed, such as one in TIME_WAIT, has no holder.
    ///
    /// Where nothing holds the port, this lists the clients of that port on any host, since `lsof -i :PORT`
    /// names those too.
    pub fn holders(&self, port: u16) -> io::Result<Vec<u32>> {
        let holders = self.0.holders(End::Local, port)?;
        if holders.is_empty() { self.0.holders(End::Remote, port) } else { Ok(holders) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_leads_to_its_listener() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        assert!(Sockets::read().unwrap().holders(port).unwrap().contains(&std::process::id()));
    }
}
