//! What the docs point to is there: pages, headings, files and crates.

use crate::pages::Page;
use crate::{assert_none, in_checkout};
use std::fs;

const TOP_FOLDERS: [&str; 9] = [
    ".ci/",
    "analyzer/",
    "cfg/",
    "coverage/",
    "docs/",
    "fixtures/",
    "schemas/",
    "scripts/",
    "tests/",
];

#[test]
fn each_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let folder = &page.path[..page.path.rfind('/').map_or(0, |it| it + 1)];
        for link in page.links.iter().filter(|it| !it.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                file => format!("{folder}{file}"),
            };
            let has_anchor = || Page::read(&target).anchors.iter().any(|it| it == anchor);
            if !(in_checkout(&target).exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.path));
            }
        }
    }
    assert_none(&broken);
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read("README.md").links;
    let mut missing = Vec::from_iter(Page::all().into_iter().map(|it| it.path));
    missing.retain(|it| it != "README.md" && !links.contains(it));
    assert_none(&missing);
}

#[test]
fn each_path_into_the_checkout_exists() {
    let mut missing = Vec::new();
    for page in Page::all() {
        let words = page.spans.iter().flat_map(|it| it.split(' '));
        let paths = words.filter(|it| TOP_FOLDERS.iter().any(|top| it.starts_with(top)));
        let gone = paths.filter(|it| !in_checkout(it).exists());
        missing.extend(gone.map(|it| format!("{}: {it}", page.path)));
    }
    assert_none(&missing);
}

#[test]
fn the_architecture_lists_each_crate_below_those_that_it_uses() {
    let manifest = |path: &str| -> toml::Table {
        toml::from_str(&fs::read_to_string(in_checkout(path)).unwrap()).unwrap()
    };
    let root = manifest("Cargo.toml");
    let shared = root["workspace"]["dependencies"].as_table().unwrap();
    let spans = Page::read("docs/architecture.md").spans;
    let row = |name: &str| {
        let folder = shared.get(name)?.get("path")?;
        let row = spans.iter().position(|it| Some(&**it) == folder.as_str());
        Some(row.unwrap_or_else(|| panic!("{folder} is not listed")))
    };
    let mut misplaced = Vec::new();
    for user in shared.keys() {
        let Some(own_row) = row(user) else { continue };
        let own = manifest(&format!("{}/Cargo.toml", spans[own_row]));
        let used = own["dependencies"].as_table().unwrap().keys();
        let later = used.filter(|it| row(it) > Some(own_row));
        misplaced.extend(later.map(|it| format!("{user} uses {it}")));
    }
    assert_none(&misplaced);
}
