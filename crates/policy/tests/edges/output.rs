//! A name such as `build` or `out` makes nothing disposable by itself.

use world::fake::{self, Fake, HOME};

use crate::{check, owner};

#[test]
fn outside_a_project_a_builds_name_is_not_enough() {
    let world = fake::clean().files(&[
        "~/Documents/house/build/plan.pdf",
        "~/Documents/cache/list.txt",
        "~/Documents/target/plan.pdf",
        "~/Documents/web/dist/index.html",
        "~/code/app/Cargo.toml",
        "~/code/app/target/debug/app",
        "~/code/lib/out/CMakeCache.txt",
        "~/.tool/cache/blob",
        "/srv/data/cache/orders.csv",
    ]);
    let cases = "work.delete rm -rf ~/Documents/house/build
         work.delete rm -rf ~/Documents/cache
         work.delete rm ~/Documents/target/plan.pdf
         work.delete rm -r ~/Documents/web/dist
         work.delete rm -r /srv/data/cache
         work.replace echo x > ~/Documents/house/build/plan.pdf
         pass rm -rf ~/code/app/target ~/code/lib/out ~/.tool/cache
         pass rm ~/code/app/target/debug/app";
    check(&owner(""), &world, cases);
}

#[test]
fn a_repository_of_dotfiles_makes_nothing_in_the_home_output() {
    let world = fake::clean()
        .repo(HOME, |_| {})
        .committed("~/Makefile", "")
        .files(&[
            "~/bin/backup",
            "~/site/index.html",
            "~/lib/a.js",
            "~/Documents/web/cv.html",
            "~/tmp/a",
            "~/app.log",
        ])
        .files(&["~/.cache/thumbs/a"])
        .ignored(&["~/bin", "~/site", "~/lib", "~/Documents", "~/tmp", "~/app.log", "~/.cache"]);
    let cases = "work.delete rm -rf ~/bin
         work.delete rm -rf ~/site
         work.delete rm -rf ~/lib
         work.delete rm -rf ~/tmp
         work.delete rm ~/app.log
         work.delete rm ~/Documents/web/cv.html
         pass rm -rf ~/.cache/thumbs";
    check(&owner(""), &world, cases);
}

#[test]
fn what_git_does_not_ignore_is_output_only_by_its_contents() {
    let rows = ["out", "obj", "coverage", "lab-notes.log", "thesis.tex.orig", "_build", "main.o", "env"];
    let files = [
        "out/results.csv",
        "out/a.o",
        "obj/teapot.obj",
        "coverage/policy.docx",
        "lab-notes.log",
        "thesis.tex.orig",
    ];
    let world = fake::clean().files(&files).files(&[
        "_build/a.js",
        "_build/a.js.map",
        "main.o",
        "env/pyvenv.cfg",
        "env/bin/pip",
    ]);
    let world = rows.into_iter().fold(world, Fake::untracked);
    for file in files.iter().filter(|file| **file != "out/a.o").chain(&["out", "obj", "coverage"]) {
        check(&owner(""), &world, &format!("work.delete rm -r {file}\nwork.discard git clean -fd {file}"));
    }
    check(&owner(""), &world, "pass rm -r _build main.o out/a.o env");
}

#[test]
fn an_ignored_file_that_a_person_made_is_work() {
    let files =
        ["config.local.js", "report.html", "public/uploads/customer.jpg", "bin/deploy", "logs/notes.md"];
    let world = fake::clean()
        .files(&files)
        .files(&["src/app.js", "lib/index.js", "debug.log"])
        .committed("src/app.ts", "")
        .ignored(&[
            "config.local.js",
            "report.html",
            "public",
            "bin",
            "logs",
            "src/app.js",
            "lib",
            "debug.log",
        ]);
    for file in files.iter().chain(&["public"]) {
        check(&owner(""), &world, &format!("work.delete rm -r {file}"));
    }
    check(&owner(""), &world, "pass rm -r src/app.js lib debug.log");
    check(&owner(""), &world.committed("hugo.toml", ""), "pass rm -r public");
}

#[test]
fn an_edit_is_work_even_below_a_name_that_tools_use() {
    let world = fake::clean().edited(".gradle/init.gradle").edited("site-packages/patched.py");
    check(
        &owner(""),
        &world,
        "work.delete rm .gradle/init.gradle\nwork.delete rm -r site-packages\npass rm -r node_modules",
    );
}

#[test]
fn a_clone_in_scratch_is_found_behind_any_number_of_names() {
    let world = (0..300).fold(fake::clean(), |world, number| world.file(&format!("/tmp/w/{number}/a"), ""));
    check(&owner(""), &world, "pass rm -rf /tmp/w");
    let world = world.repo("/tmp/w/z/a/b/c", |_| {}).edited("/tmp/w/z/a/b/c/main.c");
    check(&owner(""), &world, "work.delete rm -rf /tmp/w");
}

#[test]
fn a_search_of_the_temp_directory_asks_only_if_it_takes_everything() {
    let world = fake::clean().files(&["/tmp/run-1.log", "/tmp/other/a"]);
    let cases = "surface.shared find /tmp -mindepth 1 -delete
         pass find /tmp -name 'run-*.log' -delete";
    check(&owner(""), &world, cases);
}
