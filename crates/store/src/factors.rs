//! Proof of a person.
