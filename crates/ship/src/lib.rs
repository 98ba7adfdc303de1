//! The ship gate's checks, and the chain to production.
//!
//! A check is bound to the [`tree_hash`] of all that it saw, and its verdict is kept among the [`reports`].
//! The hook reads those two to decide whether a deploy may run.
//!
//! The rest serves `shutgate ship`. A [`Tree`] is a project with the checks that its policies set.
//! [`check`] runs them or has a person accept the risk, and [`chain`] goes on to the preview, the promotion
//! and a probe of production. Printing and HTTP are left to the caller's [`Operator`], so that the hook
//! links no TLS library.

pub mod chain;
pub mod check;
mod operator;
mod probe;
pub mod reports;
mod tree;
pub mod tree_hash;

pub use operator::{Operator, Page, Progress};
pub use tree::Tree;
