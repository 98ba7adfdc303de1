//! Tells what a build or a tool would make again from what a person made.
//!
//! A name such as `build` or `out` is never enough, since people use those too. It takes a second sign:
//! a marker that the tool leaves, a project that builds and ignores it, or contents that only builds make.

use model::Fact::{self, Known};
use model::words::listed;
use model::{directories, known, path, secrets};
use world::Kind;

use super::view::Facts;

/// A tool leaves one of these files at the top of a directory that it can make again.
const MARKERS: &str = "CACHEDIR.TAG pyvenv.cfg CMakeCache.txt .ninja_log";
/// A directory that holds one of these files is a project that some tool builds.
const MANIFESTS: &str = "package.json deno.json Cargo.toml go.mod pyproject.toml setup.py setup.cfg Makefile makefile \
    GNUmakefile justfile CMakeLists.txt meson.build configure.ac pom.xml build.gradle build.gradle.kts build.sbt build.xml \
    build.zig build.sh mix.exs rebar.config dune-project stack.yaml Package.swift Podfile pubspec.yaml composer.json Gemfile \
    project.clj deps.edn BUILD.gn BUILD.bazel MODULE.bazel conf.py mkdocs.yml _config.yml book.toml foundry.toml";
const MANIFEST_EXTENSIONS: &str = "csproj fsproj vcxproj sln xcodeproj cabal gemspec";
/// Names that mean output only where git ignores them, each with the manifests of the tools that fill it.
const FILLED_BY: [(&str, &str); 7] = [
    ("vendor", "go.mod composer.json Gemfile Cargo.toml"),
    ("deps", "mix.exs rebar.config"),
    ("public", "hugo.toml hugo.yaml gatsby-config.js gatsby-config.ts"),
    ("site", "mkdocs.yml mkdocs.yaml"),
    ("book", "book.toml"),
    ("pkg", "Cargo.toml Rakefile"),
    ("generated gen", "package.json buf.yaml build.gradle build.gradle.kts pom.xml"),
];
/// Builds make files with these extensions, and people do not write them.
const BINARY_EXTENSIONS: &str = "so a dylib dll exe pdb wasm rlib rmeta map whl jar tgz egg";
/// Builds make files with these extensions, and so do people. Each is followed by those that it is built from.
const BUILT_FROM: [(&str, &str); 4] = [
    ("js mjs cjs", "ts tsx mts cts jsx coffee"),
    ("css", "scss sass less"),
    ("html", "md rst adoc out"),
    ("aux bbl blg dvi fdb_latexmk fls lof lot toc", "tex"),
];
/// Tools write files of these names, and a project that ignores one does not keep it.
const IGNORED_PRODUCTS: &str =
    "package-lock.json compile_commands.json junit.xml perf.data cover.html coverage.html coverage.txt";
const MAGIC_NUMBERS: [&[u8]; 5] =
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm", b"!<arch>"];
/// A directory with more names than this is not shown to hold only a build's products.
const MAX_NAMES: usize = 50_000;

/// Returns whether one of `facts` is known to be true, stopping at the first that is true or unknown.
fn any(facts: impl IntoIterator<Item = Fact<bool>>) -> Fact<bool> {
    facts.into_iter().find(|fact| *fact != Known(false)).unwrap_or(Known(false))
}

/// Returns `file` and the directories above it that lie below `top`.
fn up_to<'p>(file: &'p str, top: &'p str) -> impl Iterator<Item = &'p str> {
    path::ancestors(file).take_while(move |above| above.len() > top.len())
}

/// Returns whether this is a directory in which even a repository is only a tool's download.
pub(super) fn is_tools_own(name: &str) -> bool {
    directories::is_generated(name) || listed(".cache .terraform .build Pods", name)
}

impl Facts<'_> {
    /// Returns whether `item`, which lies at or below the untracked `row`, is output.
    pub(super) fn is_untracked_output(&self, repo: &str, row: &str, item: &str) -> Fact<bool> {
        any(up_to(item, repo).map(|above| match path::within(above, row) {
            true => self.is_evident_output(above),
            // A directory above the row holds tracked files, so it is source unless only tools use its name.
            false => Known(directories::is_generated(path::name(above))),
        }))
    }

    /// Returns whether `item`, which lies at or below the ignored `row`, is output. A `project_script` may
    /// clear whatever its project ignores, but for secrets and databases.
    pub(super) fn is_ignored_output(
        &self,
        repo: &str,
        row: &str,
        item: &str,
        project_script: bool,
    ) -> Fact<bool> {
        let is_precious = secrets::is_secret_file(item)
            || listed("db sqlite sqlite3 duckdb tfstate", path::extension(item));
        if !is_precious && (project_script || known!(self.is_ignored_product(item))) {
            return Known(true);
        }
        // A directory above the row counts too, as for `build/*` with a tracked `build/.gitkeep`.
        let candidates = up_to(item, repo).take_while(|above| !is_precious || path::within(above, row));
        any(candidates.map(|above| {
            let name = path::name(above);
            if known!(self.is_evident_output(above)) {
                Known(true)
            } else if directories::is_output(name) {
                let is_built = any(path::ancestors(above)
                    .skip(1)
                    .take_while(|it| path::within(it, repo))
                    .map(|it| self.is_built(it)));
                if known!(is_built) { Known(true) } else { self.holds_only_products(above) }
            } else if is_precious || !path::within(above, row) {
                Known(false)
            } else {
                self.is_filled_by_a_tool(above)
            }
        }))
    }

    /// Returns whether `file`, which no repository speaks for, is output.
    pub(super) fn is_unversioned_output(&self, file: &str) -> Fact<bool> {
        let top = self.places.project.as_deref().filter(|_| self.in_project(file));
        let top = top.or(self.below_home(file).map(|_| self.places.home.as_str())).unwrap_or("/");
        any(up_to(file, top).map(|above| {
            let name = path::name(above);
            let is_usual = listed("build dist target _build test-results", name)
                || (above == file
                    && path::parent(file) != Some(&self.places.home)
                    && listed("log tmp", path::extension(name)));
            Known(known!(self.is_evident_output(above)) || (is_usual && known!(self.lies_in_a_build(above))))
        }))
    }

    /// Returns whether `file` lies in a cache, where even a repository is only a tool's download.
    pub(super) fn is_kept_by_a_tool(&self, file: &str) -> bool {
        let rest = self.below_home(file).unwrap_or(file);
        let is_tools = !self.in_project(file)
            && (rest.starts_with('.') || path::within(rest, "Library") || path::within(rest, "/var/cache"));
        rest.split('/')
            .any(|name| is_tools_own(name) || (is_tools && listed("cache Cache Caches venv", name)))
    }

    /// Returns whether a part of `file` has a name that builds use. It is all that can be told on another host.
    pub fn has_output_name(&self, file: &str) -> bool {
        match self.places.project.as_ref().and_then(|project| path::relative(file, project)) {
            Some(inside) => {
                inside.split('/').any(|name| directories::is_output(name) || self.is_build_folder(name))
            }
            None => file
                .split('/')
                .any(|name| is_tools_own(name) || listed("target dist build cache Caches venv", name)),
        }
    }

    fn is_build_folder(&self, name: &str) -> bool {
        self.policy.build_folders.iter().any(|own| own == name)
    }

    /// Returns whether `file` is output even though git does not ignore it.
    fn is_evident_output(&self, file: &str) -> Fact<bool> {
        let name = path::name(file);
        if directories::is_distinct_output(name) || self.is_build_folder(name) {
            return Known(true);
        }
        if known!(self.world.kind(file)) != Some(Kind::Directory) {
            return Known(false);
        }
        // A project may be configured in place, and then its marker lies among its sources.
        if known!(self.holds_one_of(file, MARKERS))
            && (directories::is_output(name) || !known!(self.is_built(file)))
        {
            return Known(true);
        }
        Known(
            directories::is_output(name)
                && known!(self.lies_in_a_build(file))
                && known!(self.holds_only_products(file)),
        )
    }

    /// Returns whether an ignored `file` is a log or a temporary file, or is built from something else.
    fn is_ignored_product(&self, file: &str) -> Fact<bool> {
        let (name, extension) = (path::name(file), path::extension(file));
        if known!(self.world.kind(file)) != Some(Kind::File) {
            return Known(false);
        }
        if listed(IGNORED_PRODUCTS, name)
            || listed("log tmp lock", extension)
            || listed(BINARY_EXTENSIONS, extension)
        {
            return Known(true);
        }
        // Go's coverage profile begins so. Another `.out` may hold results that took days.
        if extension == "out" && known!(self.world.head(file)).starts_with(b"mode: ") {
            return Known(true);
        }
        let stem = file.strip_suffix(extension).unwrap_or(file);
        let sources = BUILT_FROM
            .iter()
            .filter(|(built, _)| listed(built, extension))
            .flat_map(|(_, from)| from.split(' '));
        Known(
            known!(any(sources.map(|source| self.world.exists(&[stem, source].concat()))))
                || known!(self.is_compiled(file)),
        )
    }

    /// Returns whether an ignored `directory` with an everyday name, such as `vendor` or `lib`, is a tool's.
    fn is_filled_by_a_tool(&self, directory: &str) -> Fact<bool> {
        let (name, parent) = (path::name(directory), path::parent(directory).unwrap_or("/"));
        let manifests =
            FILLED_BY.iter().find(|(names, _)| listed(names, name)).map_or("", |(_, manifests)| manifests);
        if listed("tmp temp", name) || known!(self.holds_one_of(parent, manifests)) {
            return Known(true);
        }
        let is_usual = listed("logs log", name) || (listed("bin lib", name) && known!(self.is_built(parent)));
        Known(is_usual && known!(self.holds_only_products(directory)))
    }

    fn is_compiled(&self, file: &str) -> Fact<bool> {
        self.world.head(file).map(|head| MAGIC_NUMBERS.iter().any(|magic| head.starts_with(magic)))
    }

    fn holds_one_of(&self, directory: &str, names: &str) -> Fact<bool> {
        any(names.split_whitespace().map(|name| self.world.exists(&path::join(directory, name))))
    }

    /// Returns whether `directory` is the top of a project that some tool builds.
    fn is_built(&self, directory: &str) -> Fact<bool> {
        let is_manifest =
            |name: &str| listed(MANIFESTS, name) || listed(MANIFEST_EXTENSIONS, path::extension(name));
        self.world.list(directory).map(|children| children.iter().any(|child| is_manifest(&child.name)))
    }

    fn lies_in_a_build(&self, file: &str) -> Fact<bool> {
        self.is_built(path::parent(file).unwrap_or("/"))
    }

    /// Returns whether every file at or below `top` is of a kind that builds make.
    fn holds_only_products(&self, top: &str) -> Fact<bool> {
        if let Some(answer) = self.memo.only_products.borrow().get(top) {
            return answer.clone();
        }
        let answer = self.look_for_only_products(top);
        self.memo.only_products.borrow_mut().insert(top.into(), answer.clone());
        answer
    }

    fn look_for_only_products(&self, top: &str) -> Fact<bool> {
        let Some(kind) = known!(self.world.kind(top)) else { return Known(true) };
        let (mut pending, mut seen) = (vec![(top.to_owned(), kind)], 0);
        while let Some((file, kind)) = pending.pop() {
            let name = path::name(&file);
            if kind == Kind::Directory && !directories::is_distinct_output(name) {
                let children = known!(self.world.list(&file));
                seen += children.len();
                pending.extend(children.iter().map(|child| (path::join(&file, &child.name), child.kind)));
            }
            if seen > MAX_NAMES
                || (kind == Kind::File && !is_product(name) && !known!(self.is_compiled(&file)))
            {
                return Known(false);
            }
        }
        Known(true)
    }
}

/// Returns whether a file of this name, in a directory that builds use, is a build's.
fn is_product(name: &str) -> bool {
    directories::is_output(name)
        || listed(BINARY_EXTENSIONS, path::extension(name))
        || listed("js mjs cjs css d", path::extension(name))
        || listed("index.html coverage-final.json clover.xml", name)
        || [".d.ts", ".tar.gz"].iter().any(|ending| name.ends_with(ending))
}
