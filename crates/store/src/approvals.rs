//! Requests for a person, and their answers.
