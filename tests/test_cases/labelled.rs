//! No edge that a case in `fixtures/cases/edges` lists is proved infeasible.

use crate::common::{Tree, fixture};
use crate::{line, list, text};
use serde_json::Value;

#[test]
fn no_marked_edge_is_proved_infeasible() {
    let cases = std::fs::read_dir(fixture("cases/edges")).unwrap();
    let mut wrong = Vec::new();
    for case in cases.map(|entry| entry.unwrap().path()) {
        let tree = Tree::copy_of(&case);
        let listed = tree.json(&["requirements", "--criteria", "all-edges-s", "--prove"]);
        let site = |location: &Value| {
            let source = tree.read(text(&location["file"]));
            let marked = source
                .lines()
                .nth(line(location) as usize - 1)?
                .split_once("// site: ")?;
            Some(marked.1.trim().to_owned())
        };
        // All other edges between named lines were infeasible before.
        let proved = list(&listed["requirements"]).iter().filter(|it| {
            it["reason"]
                .as_str()
                .is_some_and(|it| it.starts_with("proved"))
        });
        let name = case.file_name().unwrap().display();
        wrong.extend(proved.filter_map(|it| {
            Some(format!(
                "{name}: {}->{}",
                site(&it["from"])?,
                site(&it["to"])?
            ))
        }));
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}
