//! Links the hook as a static position-independent program on Linux, which spares every tool call the
//! dynamic loader.
//!
//! The usual switch, `+crt-static`, can only be set for a whole build, where it breaks procedural
//! macros and is ignored by `cargo install --git`. So the hook alone is given `-static-pie` and a search
//! directory in which each shared library of the C runtime is a linker script that names its archive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const ARCHIVES: [(&str, &str); 7] = [
    ("c", "-l:libc.a -l:libgcc.a -l:libgcc_eh.a"),
    ("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"),
    ("dl", "-l:libdl.a"),
    ("m", "-l:libm.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

/// Patterns for the functions, and the objects of the C library, that ordinary calls run, as `bench/order` finds
/// them. The kernel maps code in blocks, so keeping these together makes the hook start about a fifth sooner.
/// A list that is out of date only gains less.
const OFTEN_RUN: &str = include_str!("often_run.txt");

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    // In a cross build the trial could not be run.
    if !variable("TARGET").ends_with("-linux-gnu") || variable("TARGET") != variable("HOST") {
        return Ok(());
    }
    let directory = PathBuf::from(variable("OUT_DIR"));
    for (library, archives) in ARCHIVES {
        fs::write(directory.join(format!("lib{library}.so")), format!("GROUP ( {archives} )\n"))?;
    }
    let sections = |name: &str| match name.strip_suffix(".o") {
        Some(object) => format!("*{object}.o(.text .text.*)\n"),
        None => format!("*(.text.{name}* .text.unlikely.{name}*)\n"),
    };
    let patterns: String = OFTEN_RUN.lines().map(sections).collect();
    let layout = directory.join("layout.ld");
    fs::write(&layout, format!("SECTIONS {{ .text.often : {{ {patterns} }} }} INSERT AFTER .text;\n"))?;
    let arguments = [
        format!("-T{}", layout.display()),
        "-static-pie".into(),
        format!("-L{}", directory.display()),
        "-Wl,-z,pack-relative-relocs".into(),
    ];
    // Packed relocations are quicker to apply, but glibc reads them only from 2.36 on.
    for arguments in [&arguments[..], &arguments[..3]] {
        if links_and_runs(&directory, arguments)? {
            arguments
                .iter()
                .for_each(|argument| println!("cargo::rustc-link-arg-bin=shutgate-hook={argument}"));
            // `sys::start_at!` defines this entry point.
            if variable("CARGO_CFG_TARGET_ARCH") == "x86_64" {
                println!("cargo::rustc-link-arg-bin=shutgate-hook=-Wl,--entry=prefault_and_start");
            }
            return Ok(());
        }
    }
    println!("cargo::warning=no static C library was found, so the hook will start a little slower");
    Ok(())
}

/// Tries the arguments on an empty program, with the linker and flags of this build.
fn links_and_runs(directory: &Path, arguments: &[String]) -> io::Result<bool> {
    let (source, program) = (directory.join("trial.rs"), directory.join("trial"));
    fs::write(&source, "fn main() {}\n")?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(source).arg("-o").arg(&program);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(rustc.output()?.status.success()
        && Command::new(program).output().is_ok_and(|ran| ran.status.success()))
}
