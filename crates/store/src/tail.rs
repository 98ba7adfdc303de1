//! Reads a file from its end, at a cost that does not depend on its size.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const BLOCK: u64 = 16 << 10;

/// A file's lines from the last to the first, each with its offset and without its line break.
pub struct ReverseLines {
    file: File,
    /// The bytes from `start` up to the line that was returned last.
    buffer: Vec<u8>,
    start: u64,
    /// Nothing before this offset is read.
    floor: u64,
}

impl ReverseLines {
    pub fn new(file: File, size: u64) -> Self {
        Self { file, buffer: Vec::new(), start: size, floor: 0 }
    }

    fn read_earlier(&mut self) -> io::Result<()> {
        // Doubling keeps a very long line linear.
        let length = BLOCK.max(self.buffer.len() as u64).min(self.start - self.floor);
        self.start -= length;
        let mut earlier = vec![0; length as usize];
        self.file.read_exact_at(&mut earlier, self.start)?;
        earlier.append(&mut self.buffer);
        self.buffer = earlier;
        Ok(())
    }
}

impl Iterator for ReverseLines {
    type Item = io::Result<(u64, Vec<u8>)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let body = self.buffer.strip_suffix(b"\n").unwrap_or(&self.buffer);
            let begins = memchr::memrchr(b'\n', body).map(|at| at + 1);
            if let Some(begins) = begins.or((self.start == 0 && !self.buffer.is_empty()).then_some(0)) {
                let line = body[begins..].to_vec();
                self.buffer.truncate(begins);
                return Some(Ok((self.start + begins as u64, line)));
            }
            if self.start == self.floor {
                return None;
            }
            if let Err(error) = self.read_earlier() {
                (self.start, self.buffer) = (self.floor, Vec::new());
                return Some(Err(error));
            }
        }
    }
}

/// What `find` makes of the last line that it accepts, among the whole lines in the last `limit` bytes.
pub fn find_from_end<T>(
    file: &File,
    limit: u64,
    mut find: impl FnMut(&[u8]) -> Option<T>,
) -> io::Result<Option<T>> {
    let size = file.metadata()?.len();
    let mut lines =
        ReverseLines { floor: size.saturating_sub(limit), ..ReverseLines::new(file.try_clone()?, size) };
    lines.find_map(|line| line.map(|(_, line)| find(&line)).transpose()).transpose()
}
