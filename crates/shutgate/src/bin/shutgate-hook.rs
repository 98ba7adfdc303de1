//! What hosts run before every tool call. It is a binary of its own so that it starts quickly.
#![cfg_attr(not(test), no_main)]

sys::start_at!(gate::hook::run);
