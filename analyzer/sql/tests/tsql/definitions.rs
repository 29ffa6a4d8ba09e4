//! What the definition of a table, and the statements that alter it, say of its rows.

use crate::{built_in, decisions, word, workspace};
use threadchart_sql::inspect;

const TABLE: &str =
    "CREATE TABLE t (id int CONSTRAINT pk PRIMARY KEY, n int NOT NULL CONSTRAINT ck CHECK (n > 0))";

#[test]
fn alterations_apply_in_their_order() {
    let (negative, null) = (
        "SELECT * FROM t WHERE n < 0",
        "SELECT * FROM t WHERE n IS NULL",
    );
    let twins = "SELECT * FROM t a, t b WHERE a.id = b.id AND a.n <> b.n";
    for (changes, query, verdict) in [
        ("", negative, "true"),
        ("ALTER TABLE t DROP CONSTRAINT ck", negative, "false"),
        (
            "ALTER TABLE t DROP CONSTRAINT IF EXISTS other",
            negative,
            "true",
        ),
        ("ALTER TABLE t NOCHECK CONSTRAINT ck", negative, "false"),
        ("ALTER TABLE t NOCHECK CONSTRAINT ALL", twins, "true"),
        (
            "ALTER TABLE t NOCHECK CONSTRAINT ALL; ALTER TABLE t WITH CHECK CHECK CONSTRAINT ck",
            negative,
            "true",
        ),
        ("ALTER TABLE t ALTER COLUMN n int NULL", null, "false"),
        ("ALTER TABLE t ALTER COLUMN n bigint NOT NULL", null, "true"),
        ("ALTER TABLE t DROP pk", twins, "false"),
        (
            "ALTER TABLE t DROP pk; CREATE UNIQUE INDEX ix ON t (id)",
            twins,
            "true",
        ),
        (
            "ALTER TABLE t DROP pk; CREATE UNIQUE INDEX ix ON t (id); DROP INDEX ix ON t",
            twins,
            "false",
        ),
        (
            "ALTER TABLE t SET (LOCK_ESCALATION = AUTO)",
            negative,
            "true",
        ),
        (
            "ALTER TABLE t DROP PERIOD FOR SYSTEM_TIME",
            negative,
            "unknown",
        ),
        (
            "ALTER TABLE t ADD UNIQUE (n); ALTER TABLE t DROP UQ__t__1",
            negative,
            "unknown",
        ),
        (
            "CREATE PROC q AS ALTER TABLE t NOCHECK CONSTRAINT ck",
            negative,
            "unknown",
        ),
    ] {
        let code = format!("CREATE PROC p AS IF EXISTS ({query}) PRINT 1");
        let decision = decisions(&[TABLE, changes, &code], "never at(PRINT)").remove(0);
        assert_eq!(
            word(&decision).replace("vacuous", "true"),
            verdict,
            "{changes}"
        );
    }
}

#[test]
fn what_comes_before_a_definition_does_not_alter_it() {
    built_in::expect(&format!(
        "ALTER TABLE t ALTER COLUMN n int NULL\nGO\n{TABLE}\nGO\nSELECT * FROM t WHERE n IS NULL -- UnsatisfiableFilter"
    ));
}

#[test]
fn an_unknown_alteration_and_a_collation_are_gaps_and_no_findings() {
    let workspace = workspace(&[
        &format!("{TABLE} CREATE TABLE u (code char(2) COLLATE Latin1_General_CS_AS)"),
        "ALTER TABLE t DROP PERIOD FOR SYSTEM_TIME",
        "SELECT id FROM t WHERE n IS NULL; SELECT 1 FROM u WHERE code = 'a' AND code <> 'A'",
    ]);
    let inspection = inspect(&workspace, &workspace.subjects(), Some(1_000));
    assert_eq!(inspection.findings.len(), 0);
    let reasons = Vec::from_iter(inspection.gaps.iter().map(|it| &it.reason));
    assert_eq!(
        reasons[..2],
        [
            "the constraints of t after this change",
            "the collation of code"
        ]
    );
}

#[test]
fn a_filtered_index_is_a_key_of_the_rows_that_pass() {
    let table = "CREATE TABLE u (id int IDENTITY PRIMARY KEY, mail int NOT NULL, gone bit NOT NULL)
        CREATE UNIQUE INDEX ix ON u (mail) WHERE gone = 0";
    for (gone, verdicts) in [(0, ["true", "false"]), (1, ["false", "true"])] {
        let code = format!(
            "CREATE PROC p AS IF (SELECT COUNT(*) FROM u WHERE mail = 1 AND gone = {gone}) > 1 PRINT 1
            INSERT u VALUES (1, {gone})"
        );
        let decisions = decisions(&[table, &code], "never at(PRINT)\nnever failed");
        assert_eq!(Vec::from_iter(decisions.iter().map(word)), verdicts);
    }
}

#[test]
fn a_script_writes_binary_values_as_such_and_no_row_version() {
    let code = "CREATE TABLE u (id int, version rowversion NOT NULL, data varbinary(9) NOT NULL)
        CREATE PROC p @data varbinary(9) AS
        IF EXISTS (SELECT * FROM u WHERE data = @data) PRINT 1
        INSERT u (data) VALUES (ISNULL(@data, @data))";
    let mut decisions = decisions(&[code], "never at(PRINT)\nalways failed -> @data is null");
    assert_eq!(word(&decisions[1]), "true");
    assert_eq!(
        decisions.remove(0).witness.unwrap().script,
        "INSERT INTO [u] ([id], [data]) VALUES (1, 0x61);\nEXEC [p] @data = 0x61;\n"
    );
}
