//! What shipping needs from the command that runs it.

use std::io::Read;
use std::time::Duration;

pub trait Operator {
    /// Tells the person what is happening. A failure to print must not stop a deploy half-way.
    fn report(&self, progress: Progress);

    /// Sends a GET to `url` and follows redirects. No status is an error.
    fn fetch(&self, url: &str) -> anyhow::Result<Page>;
}

pub enum Progress<'a> {
    /// This shell command is about to run.
    Running(&'a str),
    /// A command whose output was captured has printed this.
    Output(&'a [u8]),
    /// A check has ended on the tree with this hash.
    Checked { tree: &'a str, failure: Option<&'a str> },
    /// A site has this long to answer as it should.
    Probing(Duration),
}

/// A site's answer.
pub struct Page {
    pub is_success: bool,
    /// The status as it is shown, such as `404 Not Found`.
    pub status: String,
    /// The value of each `X-Robots-Tag` header.
    pub robots_tags: Vec<String>,
    pub body: Box<dyn Read>,
}
