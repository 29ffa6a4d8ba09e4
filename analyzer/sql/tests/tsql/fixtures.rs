//! The examples in `fixtures/sql`.

use crate::{decisions, word};
use std::path::PathBuf;

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures/sql")
        .join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

fn words(schema: &str, code: &str, properties: &str) -> Vec<&'static str> {
    decisions(&[schema, &read(code)], &read(properties))
        .iter()
        .map(word)
        .collect()
}

#[test]
fn the_payment_example_has_its_verdicts_with_and_without_its_tables() {
    for schema in [&read("payment/schema.sql"), ""] {
        assert_eq!(
            words(schema, "payment/payment.sql", "payment/payment.ctl"),
            ["true", "true", "false"]
        );
        assert_eq!(
            words(schema, "payment/mended.sql", "payment/payment.ctl"),
            ["true"; 3]
        );
        let missing = decisions(
            &[schema, &read("payment/mended.sql")],
            &read("payment/missing-row.ctl"),
        )
        .remove(0);
        assert_eq!(word(&missing), "false");
        assert_eq!(missing.witness.unwrap().steps[1].remarks, ["0 rows"]);
    }
}

#[test]
fn each_class_of_defect_is_caught_and_its_twin_passes() {
    let folders = std::fs::read_dir(path("defects"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir());
    let (schema, names) = (
        read("defects/schema.sql"),
        Vec::from_iter(folders.map(|it| it.file_name().unwrap().display().to_string())),
    );
    assert_eq!(names.len(), 12);
    for name in names {
        let verdicts = |twin| {
            words(
                &schema,
                &format!("defects/{name}/{twin}.sql"),
                &format!("defects/{name}/rules.ctl"),
            )
        };
        assert_eq!(
            [verdicts("faulty"), verdicts("correct")],
            [["false"], ["true"]],
            "{name}"
        );
    }
}

#[test]
fn the_benchmark_holds_and_a_fault_at_its_end_is_found() {
    let (schema, code) = (read("billing/schema.sql"), read("billing/enrol.sql"));
    assert_eq!(
        words(&schema, "billing/enrol.sql", "billing/rules.ctl"),
        ["true"; 10]
    );
    let faulty = code.replace("IF @@TRANCOUNT > 0 ROLLBACK", "");
    assert_eq!(
        word(&decisions(&[&schema, &faulty], "always terminated -> @@trancount = 0")[0]),
        "false"
    );
}
