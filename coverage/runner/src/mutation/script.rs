//! Finds the compilers at the start of a shell script.

use crate::disk::name_of;
use std::fs;
use std::path::Path;

const COMPILERS: [&str; 2] = ["javac", "rustc"];
/// What may come between them, and need not run again.
const PREPARERS: [&str; 5] = ["jar", "mkdir", "rm", "find", "echo"];
/// What changes the shell itself, and so must run again.
const SETTERS: [&str; 3] = ["cd", "set", "export"];
/// A script with one of these can tell one shell, or one job, from another.
const PERSONAL: [&str; 5] = ["TMP", "$$", "$?", "RANDOM", "BASH_SOURCE"];
const LONGEST_FILE: u64 = 1 << 16;

pub struct Script {
    /// The shell, with the options that make it run a text.
    shell: Vec<String>,
    pub text: String,
    /// Its own name, and its arguments.
    arguments: Vec<String>,
}

impl Script {
    /// The one that `command` runs in `folder`, from its own words or from a file.
    pub fn of(command: &[String], folder: &Path) -> Option<Self> {
        let read = |name: &str| {
            let path = folder.join(name);
            let is_small = path
                .metadata()
                .is_ok_and(|it| it.is_file() && it.len() < LONGEST_FILE);
            is_small.then(|| fs::read_to_string(path).ok())?
        };
        let (shell, option, text, arguments) = match command {
            [shell, option, text, rest @ ..]
                if is_shell(shell) && ["-c", "-ec"].contains(&&**option) =>
            {
                (shell.clone(), option.as_str(), text.clone(), rest)
            }
            [shell, name, ..] if is_shell(shell) => {
                (shell.clone(), "-c", read(name)?, &command[1..])
            }
            [name, ..] if name.contains('/') => {
                let text = read(name)?;
                let shell = text.lines().next()?.strip_prefix("#!")?.trim();
                let shell = shell.trim_start_matches("/usr/bin/env ").to_owned();
                (Some(shell).filter(|it| is_shell(it))?, "-c", text, command)
            }
            _ => return None,
        };
        Some(Self {
            shell: vec![shell, option.to_owned()],
            text,
            arguments: arguments.to_vec(),
        })
    }

    /// The commands that compile and that test, if the second needs only files from the first.
    pub fn parted(&self) -> Option<[Vec<String>; 2]> {
        if PERSONAL.iter().any(|it| self.text.contains(it)) {
            return None;
        }
        let (mut leading, mut rest, mut parts) = (Vec::new(), self.text.as_str(), None);
        while let Some((link, after)) = first_link(rest) {
            let first = link.split_whitespace().next().unwrap_or_default();
            let program = name_of(Path::new(first));
            let compiles =
                COMPILERS.contains(&program) || program == "find" && link.contains("xargs javac");
            let is_setting = program == "cd"
                || (SETTERS.contains(&program) || first.contains('=') && link == first)
                    && !link.contains("$(")
                    && !link.contains('`');
            if !(compiles || is_setting || PREPARERS.contains(&program) || link.is_empty()) {
                break;
            }
            leading.extend((!link.is_empty()).then_some((link, is_setting)));
            rest = after;
            if compiles {
                let settings = leading
                    .iter()
                    .filter(|it| it.1)
                    .map(|it| format!("{}\n", it.0));
                let build = Vec::from_iter(leading.iter().map(|it| it.0)).join(" && ");
                parts = Some([build, String::from_iter(settings) + rest])
                    .filter(|_| !rest.trim().is_empty());
            }
        }
        Some(parts?.map(|text| [&self.shell[..], &[text], &self.arguments].concat()))
    }
}

fn is_shell(program: &str) -> bool {
    matches!(name_of(Path::new(program)), "sh" | "bash" | "dash")
}

/// The first command, if `&&`, `;` or the end of its line follows it; and what comes after that.
fn first_link(script: &str) -> Option<(&str, &str)> {
    let (mut open, mut bytes) = (Vec::new(), script.bytes().enumerate().peekable());
    while let Some((at, byte)) = bytes.next() {
        let link = || script[..at].trim();
        match (open.last().copied(), byte) {
            (Some(closer), _) if closer == byte => drop(open.pop()),
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (Some(b'"'), _) => {}
            (_, b'\'' | b'"' | b'`') => open.push(byte),
            (_, b'(') => open.push(b')'),
            (None, b'&') if bytes.next_if(|it| it.1 == b'&').is_some() => {
                return Some((link(), &script[at + 2..]));
            }
            (None, b';' | b'\n') => return Some((link(), &script[at + 1..])),
            (None, b'#') if link().len() < at || at == 0 => {
                return Some((link(), script[at..].split_once('\n')?.1));
            }
            (None, b'>') => drop(bytes.next_if(|it| it.1 == b'&')),
            (None, b'|') if bytes.peek().is_some_and(|it| it.1 != b'|') => {}
            (None, b'&' | b'|' | b'<' | b'#') => return None,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Option<[String; 2]> {
        let script = Script::of(&["sh", "-c", text].map(str::to_owned), Path::new("."))?;
        Some(script.parted()?.map(|it| it[2].trim().to_owned()))
    }

    #[test]
    fn leading_compilers_are_run_once() {
        assert_eq!(
            parts("cd a && javac -d 'o&&' $(find . && true) && rm -f x && java M; :").unwrap(),
            [
                "cd a && javac -d 'o&&' $(find . && true)",
                "cd a\n rm -f x && java M; :"
            ]
        );
        assert_eq!(
            parts("#!/bin/sh\nset -e # it's strict\nT=t\n\nrustc a.rs -o $T\n./$T").unwrap(),
            ["set -e && T=t && rustc a.rs -o $T", "set -e\nT=t\n./$T"]
        );
    }

    #[test]
    fn what_cannot_be_parted_safely_is_run_whole() {
        for script in [
            "D=$(mktemp) && javac -d $D A.java && java -cp $D A",
            "rustc a.rs & ./a",
            "rustc a.rs || true && ./a",
            "rustc a.rs -o /tmp/a$$ && /tmp/a$$",
            "./generate && javac A.java && java A",
            "rustc a.rs\n",
        ] {
            assert_eq!(parts(script), None, "{script}");
        }
    }
}
