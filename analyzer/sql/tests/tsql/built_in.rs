//! The checks that need no property. A comment on a line names the rule that must report it.

use crate::workspace;
use threadchart_sql::{DEFAULT_STATES, Workspace, inspect};

#[track_caller]
pub fn expect(code: &str) {
    let workspace = workspace(&[code]);
    let findings = inspect(&workspace, &workspace.subjects(), Some(DEFAULT_STATES)).findings;
    let mut found = Vec::from_iter(findings.iter().map(|it| {
        (
            it.location.line,
            format!("{:?}{}", it.rule, if it.doubt.is_some() { "?" } else { "" }),
        )
    }));
    found.sort();
    let marked = code
        .lines()
        .zip(1..)
        .filter_map(|(text, line)| Some((line, text.split_once("-- ")?.1.to_owned())));
    assert_eq!(found, Vec::from_iter(marked), "{findings:#?}");
}

#[test]
fn dead_branches() {
    expect(
        "CREATE PROC p @a int, @b int, @f bit, @m money AS
        IF @a > 5 AND @a < 6 PRINT 1 -- DeadBranch
        IF @m > 5 AND @m < 6 PRINT 1
        IF @a * 7 = 91 PRINT 1
        IF @f = 1 PRINT 1 ELSE IF @f = 0 PRINT 2 ELSE PRINT 3
        IF @a < @b
            IF @b < @a PRINT 1 -- DeadBranch
        IF @a IS NULL RETURN
        IF @a >= 0 OR @a < 0 PRINT 1 ELSE PRINT 2 -- DeadBranch
        WHILE 1 = 1 BEGIN SET @a += 1 IF @a > 9 BREAK END
        IF 1 = 0 PRINT 1",
    );
    expect(
        "CREATE PROC p AS
        RETURN
        PRINT 1 -- DeadBranch",
    );
}

#[test]
fn filters_and_null() {
    expect(
        "CREATE PROC p @a int AS
        SELECT * FROM t WHERE s = 'a' AND s = 'b' -- UnsatisfiableFilter
        SELECT * FROM t WHERE s = 'a' AND s = 'A '
        SELECT * FROM t WHERE x BETWEEN 9 AND 1 -- UnsatisfiableFilter
        SELECT * FROM t JOIN u ON u.k = t.k WHERE u.k IS NULL -- UnsatisfiableFilter
        SELECT * FROM t LEFT JOIN u ON u.k = t.k WHERE u.k IS NULL
        SELECT * FROM t WHERE 1 = 0
        DELETE t WHERE x <> NULL -- NullComparison
        UPDATE t SET x = NULL",
    );
    expect("SET ANSI_NULLS OFF\nGO\nCREATE PROC p AS SELECT * FROM t WHERE x = NULL");
}

#[test]
fn unassigned_variables() {
    expect(
        "CREATE PROC p @a int AS
        DECLARE @x int, @y int, @z int, @n int, @t int
        SELECT @x = v FROM t WHERE k = @a
        IF @x > 0 PRINT 1 -- UnassignedVariable
        IF @a > 0 SET @y = 1
        IF @a > 1 PRINT @y
        SELECT @z = v FROM t WHERE k = @a
        IF @@ROWCOUNT = 0 RETURN
        PRINT @z
        SELECT @n = COUNT(*), @z = @n + 1 FROM t
        SET @t += @n -- UnassignedVariable",
    );
}

#[test]
fn transactions() {
    expect(
        "CREATE PROC p @a int AS
        BEGIN TRAN -- OpenTransaction
        IF @a < 0 RETURN
        COMMIT
        GO
        CREATE PROC q @a int AS
        IF @a = 1 BEGIN TRAN
        UPDATE t SET x = 1
        IF @a = 1 COMMIT",
    );
    expect(
        "CREATE PROC p AS BEGIN TRAN
        UPDATE t SET x = 1 -- WriteOrder
        UPDATE u SET x = 1 COMMIT
        GO
        CREATE PROC q AS BEGIN TRAN DELETE u DELETE t COMMIT
        GO
        CREATE PROC outside AS DELETE u DELETE t
        GO
        CREATE PROC again AS BEGIN TRAN DELETE v DELETE w DELETE v COMMIT",
    );
}

#[test]
fn a_broken_statement_stops_nothing_else() {
    let code =
        "CREATE PROC p AS SELECT FROM WHERE\nGO\nCREATE PROC q AS SELECT * FROM t WHERE x = NULL";
    let workspace = Workspace::read(vec![("a.sql".into(), code.into())]);
    assert_eq!(
        Vec::from_iter(workspace.faults().iter().map(|it| it.location.line)),
        [1]
    );
    let inspection = inspect(&workspace, &workspace.subjects(), Some(DEFAULT_STATES));
    assert_eq!((inspection.findings.len(), inspection.skipped), (1, 1));
}

#[test]
fn code_that_is_cut_short_or_too_deep_is_a_fault() {
    let code = include_str!("../../../../fixtures/sql/billing/enrol.sql");
    let deep = format!("SELECT {}1{}", "(".repeat(9_000), ")".repeat(9_000));
    for text in (200..code.len() - 9)
        .step_by(211)
        .map(|it| &code[..it])
        .chain([&*deep])
    {
        let workspace = Workspace::read(vec![("a.sql".into(), text.into())]);
        assert_ne!(workspace.faults(), [], "{text}");
        inspect(&workspace, &workspace.subjects(), None);
    }
}

#[test]
fn a_write_uses_a_variable_unless_it_only_stores_it_where_null_is_allowed() {
    expect(
        "CREATE TABLE t (k int NOT NULL, note int)
        GO
        CREATE PROC p @a int AS
        DECLARE @w int, @x int, @y int, @z int
        IF @a = 1 SELECT @a = 2 ELSE BEGIN SET @w = 1 SET @x = 1 SET @y = 1 SET @z = 1 END
        DELETE t WHERE k = @w -- UnassignedVariable
        UPDATE t SET note = note * @x -- UnassignedVariable
        INSERT t VALUES (@y, 1) -- UnassignedVariable
        INSERT t VALUES (1, @z)",
    );
}

#[test]
fn flags_and_switches_are_meant() {
    expect(
        "CREATE PROC p @a int AS
        DECLARE @found bit, @missed bit, @verbose bit = 0, @limit int = 5
        SELECT @found = 1, @missed = 1 FROM t WHERE k = @a
        IF @found = 1 PRINT 1 ELSE PRINT 2
        UPDATE t SET n = CASE WHEN @found = 1 THEN 1 ELSE 2 END
        IF @missed <> 1 PRINT 3 -- UnassignedVariable
        IF @verbose = 1 PRINT 4
        IF @limit > 9 PRINT 5 -- DeadBranch",
    );
}

#[test]
fn one_dead_branch_hides_no_other() {
    expect(
        "CREATE PROC p @a int AS
        IF @a > 1 AND @a < 0 BEGIN -- DeadBranch
            PRINT 1 RETURN PRINT 2
        END
        RETURN
        PRINT 3 -- DeadBranch
        PRINT 4",
    );
}

#[test]
fn a_rollback_needs_the_name_of_the_outermost_transaction_or_of_a_savepoint() {
    for (rest, is_open) in [
        ("ROLLBACK TRAN whole", false),
        ("ROLLBACK TRAN Whole", true),
        ("ROLLBACK TRAN other", true),
        ("BEGIN TRAN part ROLLBACK TRAN part COMMIT", true),
        ("BEGIN TRAN part ROLLBACK TRAN whole", false),
        ("SAVE TRAN part ROLLBACK TRAN part COMMIT", false),
        ("ROLLBACK TRAN @name", false),
        (
            "BEGIN TRY DELETE t COMMIT END TRY BEGIN CATCH ROLLBACK TRAN\nTHROW END CATCH",
            true,
        ),
        (
            "BEGIN TRY DELETE t COMMIT END TRY BEGIN CATCH ROLLBACK TRAN;\nTHROW END CATCH",
            false,
        ),
    ] {
        let mark = if is_open { "-- OpenTransaction" } else { "" };
        expect(&format!(
            "CREATE PROC p @name sysname AS BEGIN TRAN whole {mark}\n{rest}"
        ));
    }
}
