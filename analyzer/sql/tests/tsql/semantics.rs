//! One rule of the language in each case. Each property is named after the verdict that it must get.

use crate::{decisions, word};

const TABLES: &str = "
    CREATE TABLE account (id int PRIMARY KEY, balance int NOT NULL CHECK (balance >= 0), owner varchar(9))
    CREATE TABLE entry (id int IDENTITY PRIMARY KEY, account_id int NOT NULL REFERENCES account, amount int)";

#[track_caller]
fn expect(body: &str, cases: &[(&str, &str)]) {
    let code =
        format!("CREATE PROC p @a int, @b int, @s varchar(20), @d date, @r int OUT AS\n{body}");
    for (verdict, property) in cases {
        let decision = decisions(&[TABLES, &code], &format!("procedure p\n{property}")).remove(0);
        assert_eq!(word(&decision), *verdict, "{property}\n{decision:#?}");
        assert!(
            decision.witness.is_some() || decision.bounds.is_some() || decision.reason.is_some()
        );
    }
}

#[test]
fn null_takes_the_else_and_passes_no_filter() {
    expect(
        "IF @a > 0 SET @r = 1 ELSE IF NOT @a > 0 SET @r = 2 ELSE SET @r = 3",
        &[
            ("true", "always terminated -> (@r = 3 <-> @a is null)"),
            ("false", "always terminated -> @r in (1, 2)"),
        ],
    );
    expect(
        "SELECT id FROM account WHERE id NOT IN (SELECT amount FROM entry)",
        &[(
            "true",
            "always result.id > 0 -> not exists (select * from entry where amount is null)",
        )],
    );
}

#[test]
fn a_select_with_no_row_keeps_the_variable_and_a_subquery_does_not() {
    expect(
        "SET @r = 7 SELECT @r = balance FROM account WHERE 1 = 0",
        &[("true", "always terminated -> @r = 7")],
    );
    expect(
        "SET @r = 7 SET @r = (SELECT balance FROM account WHERE 1 = 0)",
        &[("true", "always terminated -> @r is null")],
    );
}

#[test]
fn arithmetic_is_exact() {
    expect(
        "SET @r = 0 IF @a * 2 = 50 SET @r = 1 IF (@a + 10) * 2 = 50 SET @r = 2",
        &[("true", "possibly terminated and @r = 2")],
    );
    expect(
        "SET @r = 0 IF @a > @b AND @b > 100 SET @r = 1",
        &[("false", "always terminated -> @r = 0")],
    );
    expect("SET @r = 7 / 2", &[("true", "always terminated -> @r = 3")]);
}

#[test]
fn tables_remember_what_was_read_and_written() {
    let transfer = "IF @a = @b OR NOT EXISTS (SELECT * FROM account WHERE id = @b) RETURN
        BEGIN TRAN
        UPDATE account SET balance = balance - 5 WHERE id = @a
        IF @@ROWCOUNT = 0 BEGIN ROLLBACK RETURN END
        UPDATE account SET balance = balance + 5 WHERE id = @b
        COMMIT";
    let kept = "always terminated -> (select sum(balance) from account) is old((select sum(balance) from account))";
    expect(
        transfer,
        &[("true", kept), ("true", "always account.balance >= 0")],
    );
    expect(
        &transfer.replace("IF @@ROWCOUNT = 0", "IF 1 = 0"),
        &[("false", kept)],
    );
    expect(
        "BEGIN TRAN DELETE entry ROLLBACK",
        &[(
            "true",
            "always terminated -> (select count(*) from entry) = old((select count(*) from entry))",
        )],
    );
}

#[test]
fn a_count_beyond_the_usual_rows_is_reached() {
    expect(
        "SELECT @r = COUNT(*) FROM account IF @r > 6 PRINT 'many'",
        &[("false", "never at(PRINT)")],
    );
    expect(
        "SELECT @r = COUNT(*) FROM account IF @r > 6000 PRINT 'many'",
        &[("unknown", "never at(PRINT)")],
    );
}

#[test]
fn loops_and_cursors_run() {
    expect(
        "SET @r = 0 WHILE @r < 30 SET @r += 1",
        &[("true", "eventually terminated and @r = 30")],
    );
    expect(
        "SET @r = 0 WHILE @r < @a BEGIN SET @r += 1 IF @r = 9 PRINT 'x' END",
        &[("false", "never at(PRINT)")],
    );
    expect(
        "WHILE @a > 0 SET @r = 1",
        &[("false", "eventually terminated")],
    );
    let cursor =
        "DECLARE c CURSOR FOR SELECT balance FROM account SET @r = 0 OPEN c FETCH c INTO @b
        WHILE @@FETCH_STATUS = 0 BEGIN SET @r += @b FETCH NEXT FROM c INTO @b END CLOSE c";
    expect(
        cursor,
        &[
            (
                "true",
                "always terminated -> @r = isnull((select sum(balance) from account), 0)",
            ),
            ("true", "eventually terminated"),
        ],
    );
    expect(
        &cursor
            .replace("FETCH NEXT FROM c INTO @b", "")
            .replace("+=", "="),
        &[("false", "eventually terminated")],
    );
}

#[test]
fn errors_go_to_the_catch_or_end_their_statement() {
    expect(
        "BEGIN TRY SET @r = @a / @b END TRY BEGIN CATCH SET @r = -9 END CATCH",
        &[
            ("true", "always at(catch) -> @b = 0"),
            ("true", "possibly at(catch)"),
        ],
    );
    expect(
        "RAISERROR('x', 16, 1) SET @r = 1",
        &[("true", "always terminated -> @r = 1")],
    );
    expect(
        "BEGIN TRAN; THROW 50000, 'x', 1",
        &[("true", "eventually failed and @@trancount = 1")],
    );
    expect(
        "SET XACT_ABORT ON BEGIN TRAN; THROW 50000, 'x', 1",
        &[("true", "eventually failed and @@trancount = 0")],
    );
    expect(
        "INSERT entry (account_id) VALUES (@a) SET @r = @@ERROR",
        &[(
            "true",
            "always terminated and @r = 0 -> exists (select * from account where id = @a)",
        )],
    );
}

#[test]
fn a_call_is_followed() {
    let code = "DECLARE @rc int EXEC @rc = twice @a, @y = @r OUTPUT\nGO\nCREATE PROC twice @x int, @y int OUT, @z int = 2 AS SET @y = @x * @z RETURN 4";
    expect(
        code,
        &[
            ("true", "always terminated -> @r is @a + @a and @rc = 4"),
            ("true", "eventually in(twice)"),
        ],
    );
}

#[test]
fn what_is_not_modelled_is_unknown_only_where_it_matters() {
    expect(
        "SET @r = 1 EXEC (@s)",
        &[
            ("unknown", "never deletes(account)"),
            ("true", "always terminated -> @r = 1"),
            ("false", "always terminated -> @r = 2"),
        ],
    );
    expect(
        "SET @r = dbo.f(@a) IF @r IS NULL OR @r < 0 SET @r = 0",
        &[
            ("true", "always terminated -> @r >= 0"),
            ("unknown", "always terminated -> @r < 9"),
        ],
    );
}

#[test]
fn functions_on_texts_and_dates_never_give_a_false_proof() {
    expect(
        "IF LEN(@s) > 12 PRINT 1",
        &[
            ("false", "never at(PRINT)"),
            ("true", "always at(PRINT) -> len(@s) > 3"),
        ],
    );
    expect("IF @s LIKE 'ab%z' PRINT 1", &[("false", "never at(PRINT)")]);
    expect(
        "IF YEAR(@d) = 2021 PRINT 1",
        &[("false", "never at(PRINT)")],
    );
    expect(
        "IF SUBSTRING(@s, 7, 2) = 'xy' PRINT 1",
        &[("unknown", "never at(PRINT)")],
    );
}

#[test]
fn a_property_with_nothing_to_say_is_vacuous() {
    expect(
        "SELECT * FROM account WHERE id = 1 AND id = 2",
        &[("vacuous", "always account.balance = 5")],
    );
    let twice = "IF EXISTS (SELECT * FROM account) IF NOT EXISTS (SELECT * FROM account) BEGIN SET @r = 1 PRINT 1 END";
    expect(twice, &[("vacuous", "always at(PRINT) -> @r = 1")]);
}

#[test]
fn an_aggregate_sees_the_nulls_of_an_outer_join() {
    expect(
        "SELECT @r = COUNT(e.id) FROM account a LEFT JOIN entry e ON e.account_id = a.id",
        &[(
            "true",
            "always terminated -> @r <= (select count(*) from entry)",
        )],
    );
}

#[test]
fn default_stands_for_the_default_of_its_column() {
    expect(
        "INSERT entry VALUES (@a, DEFAULT)",
        &[("true", "always new.amount is null")],
    );
}

#[test]
fn a_text_is_cut_short_in_a_variable_and_refused_by_a_column() {
    let kept = "always terminated -> @t is @s";
    expect("DECLARE @t varchar(5) = @s", &[("false", kept)]);
    expect("DECLARE @t varchar(20) = @s", &[("true", kept)]);
    expect(
        "DECLARE @t varchar(20) EXEC q @s, @t OUT\nGO\nCREATE PROC q @x char(5), @y varchar(20) OUT AS SET @y = @x",
        &[("false", kept)],
    );
    expect(
        "UPDATE account SET owner = @s",
        &[
            ("false", "never failed"),
            ("true", "always new.owner is @s"),
        ],
    );
    expect(
        "UPDATE account SET owner = LEFT(@s, 9)",
        &[("true", "never failed")],
    );
}

#[test]
fn a_number_is_rounded_in_a_variable_and_in_a_column() {
    let code = "CREATE PROC p @a decimal(10, 4), @r decimal(10, 2) OUT, @w money OUT AS
        SET @r = @a SET @w = @a UPDATE entry SET amount = @a";
    let properties = "always terminated -> @r is @a
always terminated and @a > 100 -> @r > 100
always new.amount is @a
always terminated -> @w is @a";
    let words = Vec::from_iter(decisions(&[TABLES, code], properties).iter().map(word));
    assert_eq!(words, ["false", "false", "false", "true"]);
}

#[test]
fn the_error_of_a_statement_is_raised_and_fails_the_run_unless_it_is_caught() {
    let insert = "INSERT account (id, balance) VALUES (1, 0)";
    expect(
        &format!("{insert} PRINT 1"),
        &[
            ("false", "never failed"),
            ("false", "never raises"),
            ("true", "always failed -> terminated"),
            ("true", "always raises -> inserts(account)"),
        ],
    );
    expect(
        &format!("IF NOT EXISTS (SELECT * FROM account WHERE id = 1) {insert}"),
        &[("true", "never failed"), ("true", "never raises")],
    );
    expect(
        "BEGIN TRY SET @r = 1 / @a END TRY BEGIN CATCH END CATCH",
        &[("true", "never failed"), ("false", "never raises")],
    );
}

#[test]
fn the_reason_names_the_operator_for_which_the_values_are_too_few() {
    let code = "CREATE PROC p @a int AS IF @a % 1009 = 37 AND @a > 90000 PRINT 1";
    let reason = decisions(&[code], "never at(PRINT)").remove(0).reason;
    assert!(reason.unwrap().contains("`%`"));
}

#[test]
fn output_into_a_table_variable_gives_the_changed_rows() {
    expect(
        "DECLARE @o TABLE (was int, now int)
        UPDATE account SET balance += 5 OUTPUT deleted.balance, inserted.balance INTO @o WHERE id = @a
        SELECT @r = now - was FROM @o",
        &[
            ("true", "always terminated and exists (select * from account where id = @a) -> @r = 5"),
            ("false", "always terminated -> @r = 5"),
        ],
    );
    expect(
        "DECLARE @o TABLE (id int)
        INSERT entry (account_id) OUTPUT inserted.id INTO @o (id) VALUES (@a)
        SELECT @r = id FROM @o",
        &[(
            "true",
            "always terminated and not failed -> @r = scope_identity()",
        )],
    );
}
