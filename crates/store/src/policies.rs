//! Approved policies and their history.
