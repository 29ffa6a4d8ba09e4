//! Builds the Java runtime, and puts it into every JVM that a command starts.

use crate::disk::make_once;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};
use threadchart_probe::java::runtime;

/// Every JVM reads this, however it is started.
const OPTIONS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";

/// Gives the environment in which instrumented classes write their logs to `log_folder`. The
/// runtime is compiled into `runtime_folder`, unless it is there already.
pub fn prepare(runtime_folder: &Path, log_folder: &Path) -> io::Result<Vec<(OsString, OsString)>> {
    let classes = std::path::absolute(runtime_folder)?.join(runtime::version());
    make_once(&classes, build)?;
    let options = with_boot_classes(env::var_os(OPTIONS_VARIABLE), &classes);
    let logs = std::path::absolute(log_folder)?;
    Ok(vec![
        (OPTIONS_VARIABLE.into(), options),
        (runtime::LOG_VARIABLE.into(), logs.into()),
    ])
}

/// On the boot class path, one copy serves all class loaders and modules.
fn with_boot_classes(own: Option<OsString>, classes: &Path) -> OsString {
    let has_double_quote = classes.to_string_lossy().contains('"');
    let quote = if has_double_quote { "'" } else { "\"" };
    let mut options = own.unwrap_or_default();
    if !options.is_empty() {
        options.push(" ");
    }
    options.push(format!("-Xbootclasspath/a:{quote}"));
    options.push(classes);
    options.push(quote);
    options
}

/// The sources stay beside their classes.
fn build(folder: &Path) -> io::Result<()> {
    let sources = runtime::sources();
    for (name, text) in &sources {
        fs::write(folder.join(name), text)?;
    }
    let compile = |options: &[&str]| {
        let mut javac = Command::new(compiler());
        javac.current_dir(folder).env_remove(OPTIONS_VARIABLE);
        javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none"]);
        javac.args(["-cp", ".", "-d", "."]).args(options);
        javac.args(sources.iter().map(|(name, _)| name));
        javac.stdin(Stdio::null()).output().map_err(|error| {
            let advice = "put a JDK on the PATH, or set JAVA_HOME";
            io::Error::new(
                error.kind(),
                format!("cannot run javac ({error}): {advice}"),
            )
        })
    };
    let first = compile(&["--release", "8"])?;
    // JDK 8 has no such option, and needs none.
    if !first.status.success() && !compile(&[])?.status.success() {
        let complaint = String::from_utf8_lossy(&first.stderr);
        let message = format!("javac cannot compile the Java runtime:\n{complaint}");
        return Err(io::Error::other(message));
    }
    Ok(())
}

fn compiler() -> PathBuf {
    let name = format!("javac{}", env::consts::EXE_SUFFIX);
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(&name));
    in_home.filter(|it| it.is_file()).unwrap_or(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_options_are_kept() {
        let options = with_boot_classes(Some("-Xmx1g".into()), Path::new("/a b/classes"));
        assert_eq!(options, "-Xmx1g -Xbootclasspath/a:\"/a b/classes\"");
    }
}
