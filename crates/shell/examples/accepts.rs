//! Reads NUL-separated scripts and prints a line for each: `ok`, or why it does not parse.
#![allow(clippy::disallowed_macros, clippy::disallowed_methods)]

fn main() -> std::io::Result<()> {
    for script in std::io::read_to_string(std::io::stdin())?.split('\0') {
        match shutgate_shell::parse(script) {
            Ok(_) => println!("ok"),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
