//! Whether a workspace needs the table for firmware. Loading it would slow every small run.

use rustc_hash::FxHashSet;
use threadchart_ir::{Function, Language, Name, SourceFile, TypeRef, Workspace};

/// Each crate that the table has entries for.
const CRATES: [&str; 25] = [
    "atomic_polyfill",
    "avr_device",
    "bare_metal",
    "cortex_m",
    "cortex_m_rtic",
    "critical_section",
    "embassy_executor",
    "embassy_futures",
    "embassy_rp",
    "embassy_stm32",
    "embassy_sync",
    "embassy_time",
    "esp_hal_embassy",
    "esp_rtos",
    "heapless",
    "msp430",
    "portable_atomic",
    "riscv",
    "rtic",
    "rtic_common",
    "rtic_core",
    "rtic_sync",
    "spin",
    "static_cell",
    "xtensa_lx",
];

/// Whether any file names one of those crates, or has an entry point of firmware.
pub fn mentions_firmware(workspace: &Workspace) -> bool {
    let crates: FxHashSet<_> = CRATES.into_iter().map(Name::from).collect();
    let names_crate = |path: &[Name]| path.first().is_some_and(|it| crates.contains(it));
    let mentions = |file: &SourceFile| {
        let mut imports = file.ir.scopes.iter().flat_map(|it| &it.imports);
        imports.any(|it| names_crate(&it.path))
            || file
                .ir
                .type_refs
                .iter()
                .any(|it| matches!(it, TypeRef::Named { path, .. } if names_crate(path)))
            || file.ir.functions.iter().any(is_entry_point)
    };
    let packages = workspace.packages.iter();
    let mut renamed = packages.flat_map(|it| &it.renamed);
    let mut files = workspace
        .files
        .iter()
        .filter(|it| it.language == Language::Rust);
    renamed.any(|it| crates.contains(&it.1)) || files.any(mentions)
}

fn is_entry_point(function: &Function) -> bool {
    let takes_spawner = !function.body.parameters.is_empty();
    function
        .attributes
        .iter()
        .any(|it| *it == "entry" || *it == "rtic_init" || *it == "main" && takes_spawner)
}

#[cfg(test)]
mod tests {
    use crate::{Library, LibraryConfig};
    use threadchart_ir::{Language, Name};

    #[test]
    fn every_crate_of_the_table_brings_it_in() {
        let (languages, config) = ([Language::Rust], LibraryConfig::default());
        let crates = |library: Library| {
            library.types[library.builtins(Language::Rust).root]
                .children
                .clone()
        };
        let hosted = crates(Library::load_hosted(&languages, &config).unwrap());
        let all = crates(Library::load(&languages, &config).unwrap());
        let is_known =
            |name: &Name| hosted.contains_key(name) || super::CRATES.contains(&name.as_str());
        assert_eq!(all.keys().find(|it| !is_known(it)), None);
        assert!(!hosted.contains_key(&Name::from("rtic")));
    }
}
