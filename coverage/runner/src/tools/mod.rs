//! What each build tool must be told, so that it stays in the copy and accepts the probes.

mod cargo;
pub mod gradle;
mod maven;

use crate::Environment;
use crate::mirror::Mirror;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use threadchart_ir::Language;

/// Takes the output of a build that would put it outside the copy.
pub const BUILD_FOLDER: &str = "build";

/// Tools and their downloads are used where they are, even inside the project.
const TOOL_HOMES: [&str; 7] = [
    "HOME",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "JAVA_HOME",
    "GRADLE_USER_HOME",
    "XDG_CACHE_HOME",
    "TMPDIR",
];

/// `environment`, and the settings of the tools that the project may use.
pub fn environment(mirror: &Mirror, own: &Path, mut environment: Environment) -> Environment {
    if mirror.layout.languages.contains(&Language::Rust) {
        cargo::keep_output_in_copy(mirror, &own.join(BUILD_FOLDER), &mut environment);
    }
    if mirror.layout.languages.contains(&Language::Java) {
        append(mirror, &mut environment, "MAVEN_OPTS", &maven::options());
        append(mirror, &mut environment, "GRADLE_OPTS", gradle::OPTIONS);
    }
    environment
}

/// Those of our own variables that name a path in the project, leading into the copy instead.
pub fn relocated_variables(mirror: &Mirror) -> Environment {
    let variables = env::vars_os().filter(|(name, _)| TOOL_HOMES.iter().all(|it| name != it));
    let changed = variables.filter_map(|(name, value)| {
        let relocated = mirror.relocate_os(&value);
        (relocated != value).then_some((name, relocated))
    });
    changed.collect()
}

fn append(mirror: &Mirror, environment: &mut Environment, name: &str, options: &str) {
    let inherited = || Some(mirror.relocate_os(&env::var_os(name)?));
    let earlier = environment.remove(&OsString::from(name)).or_else(inherited);
    let parts: Vec<_> = earlier.into_iter().chain([options.into()]).collect();
    environment.insert(name.into(), parts.join(" ".as_ref()));
}
