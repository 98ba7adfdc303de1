//! What a session has done.
