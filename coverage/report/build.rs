//! Has the crate built again when a file is added to the page, or changes.

fn main() {
    println!("cargo::rerun-if-changed=page");
}
