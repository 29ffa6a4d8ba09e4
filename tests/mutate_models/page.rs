//! Writes a page for `page.test.mjs`, which uses it in headless Chromium.

use crate::{models, mutate};

#[test]
fn the_page_works_in_a_browser() {
    let tree = models();
    let marked_up = |file| tree.read(file).replace("N_Rind", "<img src=x>");
    tree.write("m.dot", marked_up("iso_transport.dot"));
    tree.write("t.txt", marked_up("iso_transport.tour.txt"));
    mutate(
        &tree,
        "m.dot --tests t.txt --rank --measures --format html --out page.html",
    )
    .exits(0);

    tree.passes_node("mutate_models/page.test.mjs");
}
