//! Copies of what calls took away.
