//! Compiles a private copy of each library that has a recipe, with hooks patched into it.
//!
//! Its types stay what they are, so they can pass through other dependencies. If anything goes
//! wrong the plain library is compiled, and a note tells the judge.

mod outline;
mod recipe;

use super::invocation::Invocation;
use super::setup::{Service, Setup};
use crate::disk::make_once;
use recipe::Recipe;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output};
use std::{env, fs, io};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

/// Holds a line of the log for each build of a library. The notes last, as those builds do.
pub const LIBRARY_NOTES: &str = "rust-libraries";
/// What no library's build reads.
const LEFT_OUT: [&str; 5] = ["benches", "examples", "target", "tests", ".git"];
const LOCK_FILE_DEPTH: usize = 4;

pub struct Library<'a> {
    setup: &'a Setup,
    invocation: &'a Invocation,
    package: String,
    version: String,
    folder: PathBuf,
    /// Its first file, as `command` names it.
    root: &'a Path,
    recipe: Recipe,
}

impl<'a> Library<'a> {
    /// `None` for any other crate, and for a library that is itself a part of the project.
    pub fn of(setup: &'a Setup, invocation: &'a Invocation) -> Option<Self> {
        let package = env::var("CARGO_PKG_NAME").ok()?;
        let name = invocation.values("--crate-name").next()?;
        if setup.service != Service::Threads || name != package.replace('-', "_") {
            return None;
        }
        let recipe = Recipe::of(&package)?;
        let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
        let root = invocation.crate_root()?;
        // Cargo names the project's own crates by relative paths, and silences only the others.
        let is_dependency = root == folder.join("src/lib.rs") && invocation.has("--cap-lints");
        let can_be_replaced = invocation.arguments.iter().any(|it| it == root);
        let is_needed = (recipe.serves.as_ref()).is_none_or(|it| may_depend_on(&setup.copy, it));
        (is_dependency && can_be_replaced && is_needed).then_some(Self {
            version: env::var("CARGO_PKG_VERSION").ok()?,
            setup,
            invocation,
            package,
            folder,
            root,
            recipe,
        })
    }

    /// Runs `command` on a patched copy. `None` if it is still to be run as it is.
    pub fn compile(&self, command: &Command) -> io::Result<Option<ExitStatus>> {
        let outcome = self.compile_patched(command);
        self.note(outcome.as_ref().err())?;
        let Ok(output) = outcome else {
            return Ok(None);
        };
        io::stdout().write_all(&output.stdout)?;
        io::stderr().write_all(&output.stderr)?;
        Ok(Some(output.status))
    }

    /// An error is the reason why it is not watched.
    fn compile_patched(&self, command: &Command) -> Result<Output, String> {
        if !self.recipe.knows(&self.version) {
            let [first, last] = &self.recipe.versions;
            return Err(format!("only {first} to {last} are"));
        }
        let copy = self.patched_copy().map_err(|error| error.to_string())?;
        let root = copy.join("src/lib.rs");
        let arguments = command.get_args();
        let arguments = arguments.map(|it| if it == self.root { root.as_ref() } else { it });
        let output = Command::new(command.get_program()).args(arguments).output();
        let output = output.map_err(|error| error.to_string())?;
        // A compiler that was killed says nothing of the patch.
        if output.status.code().is_some_and(|code| code != 0) {
            let _ = fs::write(copy.join("errors"), &output.stderr);
            return Err("it does not compile with hooks".into());
        }
        Ok(output)
    }

    fn patched_copy(&self) -> io::Result<PathBuf> {
        let key = xxh3_64(self.folder.as_os_str().as_encoded_bytes());
        let name = format!("{}-{}-{key:016x}", self.package, self.version);
        let copy = self.setup.home().join(name);
        make_once(&copy, |draft| self.copy_into(draft))?;
        Ok(copy)
    }

    fn copy_into(&self, draft: &Path) -> io::Result<()> {
        let texts = self.recipe.apply(&self.folder.join("src"), &self.version)?;
        let entries = WalkDir::new(&self.folder).min_depth(1).into_iter();
        let is_needed = |it: &walkdir::DirEntry| {
            it.depth() > 1 || !LEFT_OUT.iter().any(|&name| it.file_name() == name)
        };
        for entry in entries.filter_entry(is_needed) {
            let entry = entry?;
            let path = entry.path().strip_prefix(&self.folder);
            let path = path.map_err(io::Error::other)?;
            if entry.path().is_dir() {
                fs::create_dir(draft.join(path))?;
                continue;
            }
            let is_this = |file| path == Path::new("src").join(file);
            let mut file = fs::File::create(draft.join(path))?;
            match texts.iter().find(|it| is_this(it.0)) {
                Some((_, text)) => file.write_all(text.as_bytes())?,
                None => file.write_all(&fs::read(entry.path())?)?,
            }
            // Cargo would take a file that is newer than the start of its build for an edit.
            file.set_modified(entry.metadata()?.modified()?)?;
        }
        Ok(())
    }

    fn note(&self, obstacle: Option<&String>) -> io::Result<()> {
        let (package, version) = (&self.package, &self.version);
        let reason = obstacle.map(|it| format!("{package} {version} is not watched: {it}"));
        let reason = reason.unwrap_or_default().replace('\n', " ");
        let build = self.invocation.options(&["--cfg", "--target"]).join(" ");
        let build = xxh3_64(build.as_bytes());
        let folder = self.setup.folder.join(LIBRARY_NOTES);
        fs::create_dir_all(&folder)?;
        let note = folder.join(format!("{package}-{version}-{build:016x}"));
        fs::write(note, format!("library 0 {package} {reason}\n"))
    }
}

/// False if the project's lock files rule it out.
fn may_depend_on(project: &Path, package: &str) -> bool {
    let entries = WalkDir::new(project).max_depth(LOCK_FILE_DEPTH).into_iter();
    let locks = entries
        .flatten()
        .filter(|it| it.file_name() == "Cargo.lock");
    let texts: Vec<_> = locks.flat_map(|it| fs::read_to_string(it.path())).collect();
    let entry = format!("name = \"{package}\"");
    texts.is_empty() || texts.iter().any(|text| text.contains(&entry))
}
