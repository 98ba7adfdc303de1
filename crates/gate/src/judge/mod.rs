//! Judges calls under the policies in force.
