//! The operations on files, one kind to a module.

mod deleting;
mod moving;
mod reading;
mod sockets;
mod writing;
