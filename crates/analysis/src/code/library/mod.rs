//! What calls into libraries do. `table` names the functions and `functions` carries them out, with one file
//! for each kind of call. `methods` has the methods of plain values, and `names` says what a name stands for.

mod arguments;
mod commands;
mod connections;
mod data;
mod files;
mod functions;
mod imports;
mod known;
mod methods;
mod names;
mod network;
mod path_text;
mod paths;
mod processes;
mod settings;
mod table;

pub use known::KnownLibraries;
