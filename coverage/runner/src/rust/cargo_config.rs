//! The tools that the user has told Cargo to use.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The value of `build.KEY`, from the environment or from Cargo's configuration files.
pub fn build_tool(key: &str, copy: &Path) -> Option<PathBuf> {
    let name = key.to_uppercase().replace('-', "_");
    let tool = match env::var_os(&name).or_else(|| env::var_os(format!("CARGO_BUILD_{name}"))) {
        Some(tool) => resolved(tool.into(), &env::current_dir().ok()?),
        None => folders(copy).iter().find_map(|it| configured(key, it))?,
    };
    Some(tool).filter(|tool| !tool.as_os_str().is_empty())
}

/// Nearest first.
fn folders(copy: &Path) -> Vec<PathBuf> {
    let here = env::current_dir().unwrap_or_default();
    let projects = copy.ancestors().chain(here.ancestors());
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    projects.map(|it| it.join(".cargo")).chain(home).collect()
}

fn configured(key: &str, folder: &Path) -> Option<PathBuf> {
    let read = |name| fs::read_to_string(folder.join(name));
    let text = read("config").or_else(|_| read("config.toml")).ok()?;
    let config: toml::Table = text.parse().ok()?;
    let tool = config.get("build")?.get(key)?.as_str()?;
    Some(resolved(tool.into(), folder.parent()?))
}

/// A bare name is left for the search path.
fn resolved(tool: PathBuf, base: &Path) -> PathBuf {
    match tool.components().count() > 1 {
        true => base.join(tool),
        false => tool,
    }
}
