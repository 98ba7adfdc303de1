//! Databases, for clients and inline code alike: which one is meant, and what a statement does to it.

pub mod address;
pub mod cypher;
pub mod environment;
pub mod invocation;
pub mod location;
pub mod script;
mod sql;
mod sql_tokens;
