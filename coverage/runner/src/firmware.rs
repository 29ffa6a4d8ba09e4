//! Makes a copy of firmware build with plain Cargo: the runtime becomes a path dependency.

use crate::disk::{self, folder_of, name_of};
use crate::error::Result;
use crate::layout::{Layout, cargo_configurations};
use crate::mirror::Mirror;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::{env, fs};
use threadchart_ir::Workspace;
use threadchart_probe::firmware::{CRITICAL_SECTION, Runtime};
use threadchart_probe::rust::RUNTIME;
use threadchart_session::decode;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

/// Below the stage's own folder.
pub const FOLDER: &str = "firmware";

/// Commands that run nothing on the host.
const TARGET_TOOLS: [&str; 4] = ["qemu-system", "probe-rs", "openocd", "renode"];

/// Writes the runtime, and gives the new text of each manifest and lock file, by its original.
pub fn prepare(
    mirror: &Mirror,
    own: &Path,
    workspace: &Workspace,
    runtime: &Runtime,
) -> Result<FxHashMap<PathBuf, String>> {
    let folder = own.join(FOLDER);
    disk::make_folder(&folder, None)?;
    for (name, text) in &runtime.files {
        disk::write_if_changed(&folder.join(name), text.as_bytes())?;
    }
    // A package without probes may still take in a file that has some.
    let packages = workspace.packages.iter().filter(|it| !it.crates.is_empty());
    let with_script =
        |it: &threadchart_ir::Package| it.crates.iter().any(|it| it.name == "build_script_build");
    let packages: FxHashMap<_, _> = packages.map(|it| (&*it.name, with_script(it))).collect();
    let (mut texts, mut edited) = (FxHashMap::default(), FxHashSet::default());
    for (path, mut manifest) in documents(mirror.layout, "Cargo.toml") {
        let name = manifest
            .get("package")
            .and_then(|it| it.get("name")?.as_str());
        let is_vendored = path.with_file_name(".cargo-checksum.json").exists();
        let copy = mirror.counterpart(folder_of(path));
        if let Some((&name, &has_script)) = name.and_then(|it| packages.get_key_value(it))
            && let Some(way) = copy.and_then(|it| pathdiff::diff_paths(&folder, it))
            && !is_vendored
        {
            depend(&mut manifest, &way, has_script);
            edited.insert(name);
        } else if is_vendored || !manifest.contains_key("workspace") {
            continue;
        }
        if manifest.contains_key("workspace")
            || path.with_file_name("Cargo.lock").exists()
            || folder_of(path) == mirror.layout.project
        {
            optimize_runtime(&mut manifest);
        }
        texts.insert(path.to_owned(), manifest.to_string());
    }
    for (path, mut lock) in documents(mirror.layout, "Cargo.lock") {
        if record(&mut lock, &edited, runtime).is_some() {
            texts.insert(path.to_owned(), lock.to_string());
        }
    }
    texts.extend(without_inherited_flags(mirror));
    Ok(texts)
}

/// Cargo joins the flags of each configuration above a build. A copy inside the project has the
/// original above it, and a linker script that is named twice is an error.
fn without_inherited_flags<'a>(mirror: &'a Mirror) -> impl Iterator<Item = (PathBuf, String)> + 'a {
    let above = cargo_configurations(folder_of(&mirror.root));
    let copied = above.filter(|it| mirror.layout.entries.contains_key(it));
    copied.filter_map(|path| {
        let mut settings = document(&path)?;
        let drop_flags = |section: &mut Item| {
            if let Some(section) = section.as_table_like_mut()
                && section.get("rustflags").is_some_and(Item::is_array)
            {
                section.remove("rustflags");
            }
        };
        settings.get_mut("build").into_iter().for_each(drop_flags);
        let targets = settings.get_mut("target").and_then(Item::as_table_like_mut);
        for (_, target) in targets.into_iter().flat_map(|it| it.iter_mut()) {
            drop_flags(target);
        }
        Some((path, settings.to_string()))
    })
}

/// One that does not parse is left for Cargo to report.
fn document(path: &Path) -> Option<DocumentMut> {
    decode(fs::read(path).ok()?).parse().ok()
}

fn documents<'a>(
    layout: &'a Layout,
    name: &'a str,
) -> impl Iterator<Item = (&'a Path, DocumentMut)> {
    let paths = layout.entries.keys().filter(move |it| name_of(it) == name);
    paths.filter_map(|it| Some((&**it, document(it)?)))
}

fn depend(manifest: &mut DocumentMut, way: &Path, has_script: bool) {
    // They can forbid what probes do.
    manifest.remove("lints");
    let for_script = ["build_dependencies", "build-dependencies"];
    let for_script = for_script[usize::from(!manifest.contains_key(for_script[0]))];
    for section in std::iter::once("dependencies").chain(has_script.then_some(for_script)) {
        let section = manifest.entry(section).or_insert_with(toml_edit::table);
        if let Some(section) = section.as_table_like_mut() {
            let source = InlineTable::from_iter([("path", &*way.to_string_lossy())]);
            section.insert(RUNTIME, value(source));
        }
    }
}

/// Some of it runs with interrupts masked, so it should be short in a debug build too.
fn optimize_runtime(root: &mut DocumentMut) -> Option<()> {
    let mut table = root.as_table_mut() as &mut dyn TableLike;
    for key in ["profile", "dev", "package", RUNTIME] {
        let inner = table.entry(key).or_insert(value(InlineTable::new()));
        table = inner.as_table_like_mut()?;
    }
    table.insert("opt-level", value(2));
    table.insert("debug-assertions", value(false));
    table.insert("overflow-checks", value(false));
    Some(())
}

/// Adds what Cargo would, so that `--locked` holds. `None` if it has none of these packages.
fn record(lock: &mut DocumentMut, edited: &FxHashSet<&str>, runtime: &Runtime) -> Option<()> {
    let packages = lock.get_mut("package")?.as_array_of_tables_mut()?;
    let field = |package: &Table, key| {
        package
            .get(key)
            .and_then(Item::as_str)
            .unwrap_or("")
            .to_owned()
    };
    let is_edited = |it: &Table| !it.contains_key("source") && edited.contains(&*field(it, "name"));
    packages.iter().find(|it| is_edited(it))?;
    for package in packages.iter_mut().filter(|it| is_edited(it)) {
        let dependencies = package.entry("dependencies").or_insert(value(Array::new()));
        dependencies.as_array_mut()?.push(RUNTIME);
    }
    let needed = packages.iter().filter(|it| {
        let is_it = field(it, "name") == CRITICAL_SECTION && field(it, "version").starts_with("1.");
        is_it && runtime.needs_critical_section
    });
    let needed = needed.map(|it| format!("{CRITICAL_SECTION} {}", field(it, "version")));
    let own = Table::from_iter([
        ("name", value(RUNTIME)),
        ("version", value(&runtime.version)),
        ("dependencies", value(Array::from_iter(needed))),
    ]);
    packages.push(own);
    Some(())
}

impl Layout {
    /// Whether the command, or Cargo by default, builds for a target with no operating system.
    pub fn aims_at_bare_metal(&self, command: &[std::ffi::OsString]) -> bool {
        let is_bare = |target: &str| {
            target.ends_with(".json") || target.split('-').skip(1).any(|it| it == "none")
        };
        let words = command.iter().filter_map(|it| it.to_str());
        let words = Vec::from_iter(words.flat_map(|it| it.split([' ', '=', '"', '\''])));
        if let Some(pair) = words.windows(2).find(|it| it[0] == "--target") {
            return is_bare(pair[1]);
        }
        let configured = |file: PathBuf| {
            let settings: toml::Table = decode(fs::read(file).ok()?).parse().ok()?;
            let target = settings.get("build")?.get("target")?;
            let first = target.as_array().and_then(|it| it.first());
            Some(first.unwrap_or(target).as_str()?.to_owned())
        };
        let usual = env::var("CARGO_BUILD_TARGET").ok();
        let usual = usual.or_else(|| cargo_configurations(&self.start).find_map(configured));
        let is_tool = |word: &&str| TARGET_TOOLS.iter().any(|it| word.contains(it));
        usual.is_some_and(|it| is_bare(&it)) || words.iter().any(is_tool)
    }
}
