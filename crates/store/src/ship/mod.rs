//! Ship checks and accepted risks.
