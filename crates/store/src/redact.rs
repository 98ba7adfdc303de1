//! Keeps secrets out of stored text.
