//! What paid calls have cost.
//!
//! `shutgate spend add` appends an [`Entry`] to the ledger with [`add`]. Its cost is an [`Amount`], an exact
//! decimal that is never negative. The gate reads the [`Totals`] to enforce the policy's limit, and
//! `shutgate spend report` visits [`each`] entry.

mod amount;
mod ledger;

pub use rust_decimal::Decimal;

pub use self::amount::Amount;
pub use self::ledger::{Entry, Output, Totals, add, each, totals};
