//! One call from payload to answer.

pub mod host;
pub mod judge;
pub mod machine;
