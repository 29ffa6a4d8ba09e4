//! Headless Neovim, as a real client.

use crate::common::{Outcome, Tree, fixture};
use std::env;
use std::path::Path;
use std::process::Command;

#[test]
fn neovim_sees_a_deadlock_across_two_files_come_and_go() {
    let (tree, home) = (Tree::copy_of(&fixture("examples/obc-java")), Tree::new(&[]));
    let manual = include_str!("../../docs/editors.md");
    let set_up = manual
        .split("```lua\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    home.write("set_up.lua", set_up);
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lsp/deadlock.lua");
    let binaries = Path::new(env!("CARGO_BIN_EXE_threadchart"))
        .parent()
        .unwrap()
        .to_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    let mut neovim = Command::new("nvim");
    neovim
        .args(["--headless", "--clean", "-n", "-S"])
        .arg(script)
        .current_dir(tree.path(""))
        .env(
            "PATH",
            env::join_paths([binaries].into_iter().chain(env::split_paths(&path))).unwrap(),
        )
        .env("SET_UP", home.path("set_up.lua"))
        .envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].map(|it| (it, home.path(""))));
    Outcome::of(&mut neovim).exits(0).prints("all steps passed");
}
