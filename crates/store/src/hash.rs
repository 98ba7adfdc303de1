//! SHA-256 in hex, as every format and name here has it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Hashes a file. It is read piece by piece, so that a large file does not leave the process large.
pub fn of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hash, mut piece) = (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
    while let count @ 1.. = file.read(&mut piece)? {
        hash.update(&piece[..count]);
    }
    Ok(hex::encode(hash.finalize()))
}
