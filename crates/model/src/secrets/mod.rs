//! How a secret is known: by the name of its file or its variable. Also, which patterns leave its value unseen.

mod files;
mod masking;
mod names;
mod regex;

pub use files::{could_be_secret_file, is_secret_directory, is_secret_file, is_settings_file};
pub use masking::{drops_values, matches_only_names};
pub use names::{hints_at_secret, is_label, is_secret_name, is_secret_setting, words};
pub use regex::{Dialect, Regex};
