//! Which files a run reads, and what it makes of their manifests.

use std::fs;
use tempfile::TempDir;
use threadchart_ir::{FileId, Flags, Package, Workspace};
use threadchart_session::{Error, Input, Sources};

/// A tree on disk. A file is `path` or `path => contents`.
struct Tree(TempDir);

impl Tree {
    fn new(files: &[&str]) -> Self {
        let root = TempDir::new().unwrap();
        for file in files {
            let (path, contents) = file.split_once(" => ").unwrap_or((file, ""));
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        Self(root)
    }

    fn load_with(&self, paths: &[&str], input: Input) -> Result<Sources, Error> {
        let paths = paths.iter().map(|path| self.0.path().join(path)).collect();
        Sources::load(&Input { paths, ..input })
    }

    fn load(&self, paths: &[&str]) -> Workspace {
        let sources = self.load_with(paths, Input::default()).unwrap();
        assert_eq!(sources.problems, []);
        sources.workspace
    }

    fn name(&self, workspace: &Workspace, file: FileId) -> String {
        let path = workspace.files[file]
            .path
            .strip_prefix(self.0.path())
            .unwrap();
        path.to_str().unwrap().replace('\\', "/")
    }

    /// Each file as `path [package]`, with `outside` and `test` where they hold.
    fn files(&self, paths: &[&str]) -> Vec<String> {
        let workspace = self.load(paths);
        let lines = workspace.files.iter_enumerated().map(|(id, file)| {
            let package = &workspace.packages[file.package].name;
            let outside = if file.in_scope { "" } else { " outside" };
            let test = if file.in_tests { " test" } else { "" };
            format!("{} [{package}]{outside}{test}", self.name(&workspace, id))
        });
        lines.collect()
    }

    fn crates(&self) -> Vec<String> {
        let workspace = self.load(&["."]);
        let crates = workspace
            .packages
            .iter()
            .flat_map(|package| &package.crates);
        let lines = crates.map(|root| {
            format!(
                "{} {} {:?}",
                self.name(&workspace, root.file),
                root.name,
                root.kind
            )
        });
        lines.collect()
    }

    /// The functions that are not switched off.
    fn built(&self, path: &str, input: Input) -> Vec<String> {
        let workspace = self.load_with(&[path], input).unwrap().workspace;
        let functions = workspace.files.iter().flat_map(|file| &file.ir.functions);
        let built = functions.filter(|function| !function.flags.contains(Flags::NOT_BUILT));
        built.map(|function| function.name.to_string()).collect()
    }
}

fn package<'a>(workspace: &'a Workspace, name: &str) -> &'a Package {
    workspace
        .packages
        .iter()
        .find(|package| package.name == name)
        .unwrap()
}

/// Each as `name in code=package`.
fn dependencies(workspace: &Workspace, name: &str) -> Vec<String> {
    let dependencies = package(workspace, name).dependencies.iter();
    dependencies
        .map(|(name, id)| format!("{name}={}", workspace.packages[*id].name))
        .collect()
}

fn features(names: &[&str]) -> Input {
    Input {
        features: Some(names.iter().map(|name| name.to_string()).collect()),
        ..Input::default()
    }
}

fn pom(path: &str, artifact: &str, rest: &str) -> String {
    let project = r#"<project xmlns="http://maven.apache.org/POM/4.0.0">"#;
    format!(
        "{path} => {project}<groupId>g</groupId><artifactId>{artifact}</artifactId>{rest}</project>"
    )
}

fn depends_on(group: &str, artifact: &str) -> String {
    let coordinates = format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId>");
    format!("<dependencies><dependency>{coordinates}</dependency></dependencies>")
}

#[test]
fn cargo_targets_are_discovered() {
    let tree = Tree::new(&[
        "Cargo.toml => [package]\nname = 'on-board'",
        "build.rs",
        "benches/load.rs",
        "examples/demo/main.rs",
        "examples/demo/part.rs",
        "src/bin/tool.rs",
        "src/lib.rs",
        "src/main.rs",
        "src/part.rs",
        "tests/common/mod.rs",
        "tests/pass.rs",
    ]);
    assert_eq!(
        tree.crates(),
        [
            "benches/load.rs load Test",
            "build.rs build_script_build Program",
            "examples/demo/main.rs demo Example",
            "src/bin/tool.rs tool Program",
            "src/lib.rs on_board Library",
            "src/main.rs on_board Program",
            "tests/pass.rs pass Test",
        ]
    );
    let mut tests = tree.files(&["."]);
    tests.retain(|file| file.ends_with(" test"));
    assert_eq!(
        tests,
        [
            "benches/load.rs [on-board] test",
            "tests/common/mod.rs [on-board] test",
            "tests/pass.rs [on-board] test"
        ]
    );
}

#[test]
fn declared_targets_replace_the_usual_ones() {
    let tree = Tree::new(&[
        "cargo/Cargo.toml => [package]\nname = 'p'\nautobins = false\nbuild = false\n\
         [lib]\nname = 'core_lib'\npath = '../code/root.rs'\n\
         [[bin]]\nname = 'kept'\n[[test]]\nname = 'it'\npath = './checks/all.rs'",
        "cargo/build.rs",
        "cargo/checks/all.rs",
        "cargo/src/bin/dropped.rs",
        "cargo/src/bin/kept.rs",
        "code/root.rs",
    ]);
    assert_eq!(
        tree.crates(),
        [
            "cargo/checks/all.rs it Test",
            "cargo/src/bin/kept.rs kept Program",
            "code/root.rs core_lib Library"
        ]
    );
}

#[test]
fn the_rest_of_a_cargo_package_is_read_outside_the_scope() {
    let tree = Tree::new(&[
        "Cargo.toml => [package]\nname = 'p'",
        "notes/sketch.rs",
        "src/bus/mod.rs",
        "src/main.rs",
        "tests/pass.rs",
    ]);
    assert_eq!(
        tree.files(&["src/bus"]),
        [
            "src/bus/mod.rs [p]",
            "src/main.rs [p] outside",
            "tests/pass.rs [p] outside test"
        ]
    );
}

#[test]
fn a_manifest_that_cannot_hold_the_given_program_is_unrelated() {
    let tree = Tree::new(&[
        "Cargo.toml => [package]\nname = 'p'",
        "pom.xml => <broken",
        "fixtures/Case.java",
        "fixtures/case.rs",
        "src/main.rs",
        "src/test/resources/sample/Main.java",
    ]);
    assert_eq!(
        tree.files(&["fixtures"]),
        ["fixtures/Case.java []", "fixtures/case.rs []"]
    );
    assert_eq!(
        tree.files(&["src/test/resources/sample"]),
        ["src/test/resources/sample/Main.java []"]
    );
}

#[test]
fn path_dependencies_are_followed_to_their_libraries() {
    let tree = Tree::new(&[
        "Cargo.toml => [workspace]\n[workspace.dependencies]\nbus = { path = 'bus' }\n\
         [patch.crates-io]\nclock = { path = 'clock' }",
        "app/Cargo.toml => [package]\nname = 'app'\n[dependencies]\nbus.workspace = true\n\
         chan = { package = 'crossbeam-channel', version = '0.5' }\n\
         [target.'cfg(unix)'.dev-dependencies]\nlow-level = { package = 'hal', path = '../hal' }",
        "app/src/main.rs",
        "bus/Cargo.toml => [package]\nname = 'bus'\n[lib]\nname = 'data_bus'\n[dependencies]\nclock = '1'\n\
         [dev-dependencies]\nunused = { path = '../unused' }",
        "bus/src/bin/tool/part.rs",
        "bus/src/lib.rs",
        "bus/src/main.rs",
        "bus/tests/pass.rs",
        "clock/Cargo.toml => [package]\nname = 'clock'\n[dependencies]\nbus.workspace = true",
        "clock/src/lib.rs",
        "hal/Cargo.toml => [package]\nname = 'hal'",
        "hal/src/lib.rs",
        "unused/Cargo.toml => [package]\nname = 'unused'",
        "unused/src/lib.rs",
    ]);
    assert_eq!(
        tree.files(&["app"]),
        [
            "app/src/main.rs [app]",
            "bus/src/lib.rs [bus] outside",
            "clock/src/lib.rs [clock] outside",
            "hal/src/lib.rs [hal] outside"
        ]
    );
    let workspace = tree.load(&["app"]);
    assert_eq!(
        dependencies(&workspace, "app"),
        ["data_bus=bus", "low_level=hal"]
    );
    assert_eq!(
        package(&workspace, "app").renamed,
        [("chan".into(), "crossbeam_channel".into())]
    );
}

#[test]
fn the_edition_may_be_inherited_and_is_2021_without_a_package() {
    // The editions drop a tail expression's temporaries in different places.
    let code = "fn f(m: M) -> usize { let a = make(); m.lock().len() }";
    let tree = Tree::new(&[
        "w/Cargo.toml => [workspace.package]\nedition = '2024'",
        "w/inherits/Cargo.toml => [package]\nname = 'a'\nedition.workspace = true",
        "w/new/Cargo.toml => [package]\nname = 'b'\nedition = '2024'",
        "w/old/Cargo.toml => [package]\nname = 'c'\nedition = '2021'",
        &format!("w/inherits/src/lib.rs => {code}"),
        &format!("w/new/src/lib.rs => {code}"),
        &format!("w/old/src/lib.rs => {code}"),
        &format!("loose.rs => {code}"),
    ]);
    let [inherits, new, old, loose] = ["w/inherits", "w/new", "w/old", "loose.rs"]
        .map(|path| threadchart_ir::listing(&tree.load(&[path]).files[0].ir, code));
    assert_ne!(new, old);
    assert_eq!((inherits, loose), (new, old));
}

#[test]
fn features_are_closed_over_the_manifests() {
    let gated = |path: &str, features: &[&str]| {
        let functions = features
            .iter()
            .map(|name| format!("#[cfg(feature = \"{name}\")] fn {name}() {{}}\n"));
        format!("{path} => {}", functions.collect::<String>())
    };
    let tree = Tree::new(&[
        "app/Cargo.toml => [package]\nname = 'app'\n\
         [dependencies]\nbus = { path = '../bus', optional = true, features = ['can'] }\n\
         [features]\ndefault = ['log']\nlog = []\nflight = ['radio']\nradio = ['bus/uart']\nground = []",
        &gated(
            "app/src/lib.rs",
            &["log", "flight", "radio", "ground", "bus"],
        ),
        "bus/Cargo.toml => [package]\nname = 'bus'\n[features]\ncan = []\nuart = []\nspi = []",
        &gated("bus/src/lib.rs", &["can", "uart", "spi"]),
    ]);
    assert_eq!(tree.built("app", Input::default()).len(), 8);
    assert_eq!(
        tree.built("app", features(&["flight"])),
        ["log", "flight", "radio", "bus", "can", "uart"]
    );
    let without_defaults = Input {
        no_default_features: true,
        ..features(&["app/ground"])
    };
    assert_eq!(tree.built("app", without_defaults), ["ground"]);
    let unknown = tree.load_with(&["app"], features(&["fligth"]));
    assert!(matches!(unknown, Err(Error::UnknownFeature(name, _)) if name == "fligth"));
}

#[test]
fn a_macro_is_known_throughout_its_package() {
    let tree = Tree::new(&[
        "Cargo.toml => [package]\nname = 'p'",
        "src/a.rs => task!(beacon);",
        "src/lib.rs => macro_rules! task { ($name:ident) => { fn $name() {} }; }\nmod a;",
    ]);
    assert_eq!(tree.built(".", Input::default()), ["beacon"]);
}

#[test]
fn maven_siblings_are_read_without_their_tests() {
    let parent = "<parent><groupId>g</groupId><artifactId>all</artifactId></parent>";
    let modules = "<modules><module>app</module><module>libs/bus</module><module>log</module></modules>\
        <profiles><profile><modules><module>clock/pom.xml</module><module>other</module></modules></profile></profiles>";
    let tree = Tree::new(&[
        &pom(
            "pom.xml",
            "all",
            &format!("{modules}{}", depends_on("g", "log")),
        ),
        &pom(
            "app/pom.xml",
            "app",
            &format!(
                "{parent}{}{}",
                depends_on("${project.groupId}", "bus"),
                depends_on("foreign", "other")
            ),
        ),
        &pom("libs/bus/pom.xml", "bus", &depends_on("g", "clock")),
        &pom(
            "clock/pom.xml",
            "clock",
            "<build><sourceDirectory>${basedir}/code</sourceDirectory></build>",
        ),
        &pom("log/pom.xml", "log", parent),
        &pom("other/pom.xml", "other", ""),
        "app/src/main/java/module-info.java => module app {}",
        "app/src/test/java/AppTest.java",
        "clock/code/Clock.java",
        "libs/bus/src/main/java/Bus.java",
        "libs/bus/src/test/java/BusTest.java",
        "log/src/main/java/Log.java",
        "other/src/main/java/Other.java",
    ]);
    assert_eq!(
        tree.files(&["app/src/main"]),
        [
            "app/src/main/java/module-info.java [app]",
            "app/src/test/java/AppTest.java [app] outside test",
            "clock/code/Clock.java [clock] outside",
            "libs/bus/src/main/java/Bus.java [bus] outside",
            "log/src/main/java/Log.java [log] outside",
        ]
    );
    assert_eq!(
        dependencies(&tree.load(&["app"]), "app"),
        ["bus=bus", "log=log", "clock=clock"]
    );
}

#[test]
fn gradle_projects_are_followed() {
    let tree = Tree::new(&[
        "settings.gradle => include 'app', 'core:bus-api',\n  ':log'\ninclude(\"clock\")\n\
         project(':log').projectDir = file('third/log')",
        "app/build.gradle => url 'https://example.org'; implementation project(path: ':log')\n\
         // implementation project(':old')\nimplementation(projects.core.busApi)",
        "app/src/main/java/App.java",
        "clock/build.gradle",
        "core/bus-api/build.gradle.kts => api(project(\":clock\"))",
        "old/build.gradle",
        "third/log/build.gradle",
        "third/log/src/main/java/Log.java",
    ]);
    assert_eq!(
        tree.files(&["app"]),
        [
            "app/src/main/java/App.java [app]",
            "third/log/src/main/java/Log.java [log] outside"
        ]
    );
    assert_eq!(
        dependencies(&tree.load(&["app"]), "app"),
        ["log=log", "bus-api=bus-api", "clock=clock"]
    );
}

#[test]
fn java_modules_depend_on_what_they_require() {
    let tree = Tree::new(&[
        "a/module-info.java => /** requires obc.old; */\nopen module obc.app { requires static transitive obc.bus; }",
        "b/module-info.java => module obc.bus {}",
        "c/module-info.java => module obc.old {}",
    ]);
    assert_eq!(
        dependencies(&tree.load(&["."]), "obc.app"),
        ["obc.bus=obc.bus"]
    );
}

#[test]
fn java_tests_are_known_by_their_source_root() {
    let tree = Tree::new(&[
        "tests/p/src/it/java/A.java",
        "tests/p/src/it/unimi/B.java => package it.unimi;",
        "tests/p/src/jmh/java/C.java",
        "tests/p/src/main/java/obc/test/D.java => package obc.test;",
        "tests/p/src/testFixtures/java/E.java",
        "tests/p/test/F.java => package test;",
        "tests/p/test/obc/G.java => package obc;",
    ]);
    let in_tests = |paths: &[&str]| -> String {
        let files = tree
            .load(paths)
            .files
            .into_iter()
            .filter(|file| file.in_tests);
        files
            .map(|file| file.path.file_stem().unwrap().display().to_string())
            .collect()
    };
    assert_eq!(in_tests(&["tests/p"]), "ACEG");
    assert_eq!(in_tests(&["tests/p/src", "tests/p/test"]), "ACEG");
    assert_eq!(in_tests(&["tests/p/test"]), "");
}
