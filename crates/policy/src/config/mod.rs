//! From policy files to the policies in force.
//!
//! A file's text is checked against [`Settings`](crate::settings::Settings) and becomes a [`Layer`]. The
//! [`Layers`] yield one or more whole policies for a seat, a call is judged under each, and the strictest
//! answer wins. That is why an edit that nobody approved can tighten and cannot loosen: the approved
//! copy is still one of them. [`loosenings`] tells whether approving an edit takes a factor.

mod in_force;
mod layer;
mod layers;
mod loosening;
mod problem;
mod validate;

pub use in_force::InForce;
pub use layer::Layer;
pub use layers::Layers;
pub use loosening::{loosenings, loosenings_from};
pub use problem::{Problem, suggestion};
pub use validate::Analyze;
