//! Loads the policies in force, judges calls under them, and changes which policy is approved.
//!
//! [`policies`] keeps the policy files and their approved copies, and [`sources`] reads them into layers.
//! Whatever is wrong with one is a [`PolicyFault`], which blocks. A [`Judge`] holds the layers for one
//! project and seat, and [`Judge::decide`] is the one way from a call to its decision. [`Judges`] does that
//! for many calls at once.
//!
//! The rest serves the commands, and no hook runs it. [`change`] applies, rolls back and trusts a
//! [`PolicyText`]. [`replay`] judges past calls under a candidate, and [`trial`] reports on the rules that
//! only warn or shadow.

pub mod change;
mod judge;
mod many;
pub mod policies;
pub mod replay;
pub mod sources;
mod text;
pub mod trial;

pub use self::judge::Judge;
pub use self::many::Judges;
pub use self::sources::PolicyFault;
pub use self::text::PolicyText;
