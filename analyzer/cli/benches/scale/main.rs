//! Times every command and format on inputs of three sizes, each ten times the last, and on awkward
//! shapes of source. It prints tables in Markdown.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../cost.rs"]
mod cost;
mod template;
mod workloads;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cost::Cost;
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use workloads::{SHAPE, WORKLOADS};

#[derive(Parser)]
struct Arguments {
    /// Trees of real source, which get a table of their own
    paths: Vec<PathBuf>,
    /// Only the workloads whose names contain this; the trees are called `real`
    #[arg(long, default_value = "")]
    only: String,
    /// Only the commands that contain this
    #[arg(long, default_value = "")]
    command: String,
    /// Stop a process after so many CPU seconds
    #[arg(long, default_value_t = 60)]
    limit: u32,
    /// Write the inputs to this new folder and leave them there, to profile on
    #[arg(long)]
    keep: Option<PathBuf>,
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_threadchart"))]
    binary: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// A heading, and the folder that the commands run in. They may also write beside it.
struct Column(String, PathBuf);

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let root = std::path::absolute(arguments.keep.as_deref().unwrap_or(scratch.path()))?;
    let is_chosen = |name: &str| name.contains(&arguments.only);

    for workload in WORKLOADS.iter().filter(|it| is_chosen(it.name)) {
        let columns = workload.sizes.iter().map(|&size| {
            let folder = prepare(&root.join(format!("{}-{size}", workload.name)))?;
            template::write(workload.template, size, &folder)?;
            Ok(Column(format!("{size} {}", workload.unit), folder))
        });
        let columns: Vec<_> = columns.collect::<Result<_>>()?;
        print_table(workload.name, &columns, workload.commands, &arguments)?;
    }
    if is_chosen("real") && !arguments.paths.is_empty() {
        let columns = arguments.paths.iter().map(|path| {
            let name = path.file_name().context("a tree has no name")?;
            let folder = prepare(&root.join(name))?;
            let mut copy = Command::new("cp");
            copy.arg("-R").arg(path.join(".")).arg(&folder);
            ensure!(copy.status()?.success(), "{copy:?} failed");
            Ok(Column(name.display().to_string(), folder))
        });
        let columns: Vec<_> = columns.collect::<Result<_>>()?;
        print_table("real", &columns, SHAPE, &arguments)?;
    }
    Ok(())
}

/// Makes a folder for an input, and beside it what an editor says to get all its diagnostics.
fn prepare(place: &Path) -> Result<PathBuf> {
    let folder = place.join("input");
    fs::create_dir_all(&folder)?;
    let start = json!({"rootUri": format!("file://{}", folder.display()), "capabilities": {}});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": start}),
        json!({"method": "initialized", "params": {}}),
        json!({"id": 2, "method": "workspace/diagnostic", "params": {"previousResultIds": []}}),
        json!({"id": 3, "method": "shutdown"}),
        json!({"method": "exit"}),
    ];
    let framed = messages.map(|mut message| {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    });
    fs::write(place.join("editor"), framed.concat())?;
    Ok(folder)
}

fn print_table(
    name: &str,
    columns: &[Column],
    commands: &[&[&str]],
    arguments: &Arguments,
) -> Result<()> {
    let headings = String::from_iter(columns.iter().map(|it| format!(" {} |", it.0)));
    println!("\n| {name}: CPU s, peak MiB |{headings}");
    println!("|---|{}", "--:|".repeat(columns.len()));
    for line in commands.concat() {
        if line.contains(&arguments.command) {
            let cells = columns.iter().map(|it| cell(line, &it.1, arguments));
            let cells = cells.collect::<Result<Vec<_>>>()?.join(" | ");
            let title = line.trim_start_matches("threadchart ").replace('|', "\\|");
            println!("| `{title}` | {cells} |");
        }
    }
    Ok(())
}

fn cell(line: &str, folder: &Path, arguments: &Arguments) -> Result<String> {
    let script = format!(
        "ulimit -t {}; threadchart() {{ \"$0\" \"$@\"; }}; {line}",
        arguments.limit
    );
    let mut command = Command::new("sh");
    command.arg("-c").arg(script);
    command.arg(arguments.binary.canonicalize()?);
    command.current_dir(folder).stderr(Stdio::null());
    let (Cost { cpu, peak, .. }, status) = cost::run(&mut command)?;
    let remark = match status.code() {
        Some(0 | 1) => "",
        Some(2) => " (refused)",
        Some(3) => " (at a limit)",
        _ => " (stopped)",
    };
    Ok(format!("{cpu:.2}, {peak:.0}{remark}"))
}
