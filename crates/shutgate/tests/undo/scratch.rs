use crate::support::{Sandbox, stderr};

#[test]
fn rm_deletes_scratch_and_nothing_that_resolves_outside_it() {
    let (sandbox, directory) = (Sandbox::new(), tempfile::tempdir().unwrap());
    let (scratch, home) = (directory.path().display(), sandbox.home.display());
    sandbox.sh(&format!(
        "cd {scratch}; mkdir -p junk/deep; echo a > junk/deep/a; ln -s {home}/Documents junk/inner; \
         ln -s {home}/Documents link; git init -q repo; echo work > repo/a"
    ));
    let at = |name: &str| format!("{scratch}/{name}");
    let outside = [
        at("link"),
        at("link/"),
        at("link/taxes.pdf"),
        at("link/../project"),
        at("repo"),
        "README.md".into(),
    ];
    for path in outside {
        let output = sandbox.cli(&["rm", &at("junk"), &path]);
        assert!(stderr(&output).contains("nothing was deleted"), "{path}: {output:?}");
    }
    assert!(directory.path().join("junk/deep/a").exists());
    assert!(sandbox.cli(&["rm", "-rf", &at("junk"), &at("missing")]).status.success());
    assert!(!directory.path().join("junk").exists());
    assert_eq!(sandbox.read("Documents/taxes.pdf"), "text\n");
}
