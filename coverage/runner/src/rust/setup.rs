//! The folder of links to this program, and the settings that lie beside them.

use serde::{Deserialize, Serialize};
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs, io};
use threadchart_probe::rust::RUNTIME_SOURCES;
use xxhash_rust::xxh3::Xxh3;

const SETTINGS: &str = "threadchart-settings.json";

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub folder: PathBuf,
    pub copy: PathBuf,
    pub service: Service,
    /// The user's own.
    pub wrapper: Option<PathBuf>,
    pub rustdoc: Option<PathBuf>,
}

/// What the compilers get from us.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    /// The runtime, for criteria within functions.
    Flow,
    /// Also the stand-ins for locks and channels.
    Threads,
    /// Nothing, since firmware has its runtime as a dependency. Only its settings are noted.
    Notes,
}

/// What this program was started as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its first argument is the compiler.
    Wrapper,
    Rustc,
    Rustdoc,
}

impl Role {
    const ALL: [Self; 3] = [Self::Wrapper, Self::Rustc, Self::Rustdoc];

    pub fn of(program: &Path) -> Option<Self> {
        let name = program.file_stem()?;
        Self::ALL.into_iter().find(|role| role.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wrapper => "threadchart-wrapper",
            Self::Rustc => "rustc",
            Self::Rustdoc => "rustdoc",
        }
    }
}

impl Setup {
    /// That of the link by which this program was started.
    pub fn find(program: &Path) -> io::Result<Self> {
        let mut links = candidates(program).into_iter();
        let link = links.find(|link| Self::is_ours(link));
        let link = link.ok_or_else(|| io::Error::other("the compiler's settings are gone"))?;
        let settings = fs::read(link.with_file_name(SETTINGS))?;
        Ok(serde_json::from_slice(&settings)?)
    }

    pub fn is_ours(tool: &Path) -> bool {
        tool.with_file_name(SETTINGS).exists()
    }

    /// The program that `tool` would be without our links.
    pub fn real(tool: &Path) -> PathBuf {
        let is_ours = tool.components().count() > 1 && Self::is_ours(tool);
        let tool = (tool.file_name().filter(|_| is_ours)).map_or(tool, Path::new);
        let mut all = candidates(tool).into_iter();
        let real = all.find(|it| it.is_file() && !Self::is_ours(it));
        // A bare name would lead back to us.
        real.unwrap_or_else(|| Path::new("/").join(tool))
    }

    /// It changes with whatever the compiled runtime depends on, but for the compiler.
    pub fn fingerprint(&self) -> String {
        let mut hash = Xxh3::with_seed(self.service as u64);
        hash.update(self.folder.as_os_str().as_encoded_bytes());
        hash.update(self.copy.as_os_str().as_encoded_bytes());
        for (_, text) in RUNTIME_SOURCES {
            hash.update(text.as_bytes());
        }
        format!("{:016x}", hash.digest())
    }

    /// Cargo remembers what a wrapper said by its path, so each fingerprint has its own.
    pub fn home(&self) -> PathBuf {
        self.folder.join(format!("rust-{}", self.fingerprint()))
    }

    pub fn tools(&self) -> PathBuf {
        self.home().join("bin")
    }

    pub fn tool(&self, role: Role) -> PathBuf {
        self.tools().join(format!("{}{EXE_SUFFIX}", role.name()))
    }

    /// It names the log folder, for a program that is started without our environment.
    pub fn logs_note(&self) -> PathBuf {
        self.folder.join("rust-log-folder")
    }

    pub fn install(&self) -> io::Result<()> {
        fs::create_dir_all(self.tools())?;
        fs::write(self.tools().join(SETTINGS), serde_json::to_vec(self)?)?;
        let program = env::current_exe()?;
        for link in Role::ALL.map(|role| self.tool(role)) {
            if fs::read_link(&link).is_ok_and(|target| target == program) {
                continue;
            }
            let _ = fs::remove_file(&link);
            #[cfg(unix)]
            std::os::unix::fs::symlink(&program, link)?;
            #[cfg(not(unix))]
            fs::copy(&program, link)?;
        }
        Ok(())
    }
}

/// Where the system would look for a program.
fn candidates(program: &Path) -> Vec<PathBuf> {
    if program.components().count() > 1 {
        return vec![program.to_owned()];
    }
    let program = match EXE_SUFFIX {
        "" => program.to_owned(),
        _ => program.with_extension(env::consts::EXE_EXTENSION),
    };
    let search_path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&search_path);
    folders.map(|folder| folder.join(&program)).collect()
}
