//! Evaluation and verdicts, held against the `sqlite3` program.

use crate::queries::{Generator, TABLES};
use crate::{decisions, workspace};
use std::io::Write;
use std::process::{Command, Stdio};
use threadchart_explore::ctl::Truth;
use threadchart_sql::{Rows, Value, evaluate};

/// `THREADCHART_SQL_CASES=10` runs ten times as many.
fn cases(usual: u64) -> u64 {
    usual * std::env::var("THREADCHART_SQL_CASES").map_or(1, |it| it.parse().unwrap())
}

fn listed(row: &[Value]) -> String {
    Vec::from_iter(row.iter().map(Value::to_string)).join(",")
}

fn script(tables: &[Rows], argument: &Value, code: &str) -> String {
    let rows = tables.iter().flat_map(|table| {
        table
            .values
            .iter()
            .map(|it| format!("INSERT INTO {} VALUES ({});", table.table, listed(it)))
    });
    format!(
        "DELETE FROM t; DELETE FROM u; {} {};",
        String::from_iter(rows),
        code.replace("@p", &format!("({argument} + 0)"))
    )
}

/// The sorted rows that each script prints.
fn sqlite(scripts: &[String]) -> Vec<Vec<String>> {
    let mut child = Command::new("sqlite3")
        .args(["-bail", "-csv", "-nullvalue", "NULL"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("sqlite3 is installed");
    let (mut input, text) = (
        child.stdin.take().unwrap(),
        format!("{TABLES}\n{}\n.print end\n", scripts.join("\n.print end\n")),
    );
    let writer = std::thread::spawn(move || input.write_all(text.as_bytes()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && writer.join().unwrap().is_ok());
    let text = String::from_utf8(output.stdout).unwrap().replace('\r', "");
    let results = Vec::from_iter(
        text.split_terminator("end\n")
            .map(|it| sorted(it.lines().map(str::to_owned))),
    );
    assert_eq!(results.len(), scripts.len());
    results
}

fn sorted(rows: impl Iterator<Item = String>) -> Vec<String> {
    let mut rows = Vec::from_iter(rows);
    rows.sort();
    rows
}

#[test]
fn queries_give_the_rows_that_sqlite_gives() {
    let (mut scripts, mut ours) = (Vec::new(), Vec::new());
    for seed in 0..cases(600) {
        let mut generator = Generator::new(seed);
        let (code, tables, argument) = (
            generator.write() + &generator.query(),
            generator.tables(4),
            generator.cell(false),
        );
        let workspace = workspace(&[TABLES, &code]);
        let results = evaluate(
            &workspace,
            workspace.subjects()[0],
            &[("@p".to_owned(), argument.clone())],
            &tables,
        )
        .expect(&code);
        ours.push(sorted(results[0].iter().map(|it| listed(it))));
        scripts.push(script(&tables, &argument, &code));
    }
    let theirs = sqlite(&scripts);
    for (index, script) in scripts.iter().enumerate() {
        assert_eq!(ours[index], theirs[index], "{script}");
    }
    let filled = ours.iter().filter(|it| !it.is_empty()).count();
    println!("{} queries agree; {filled} have rows", ours.len());
    assert!(filled > ours.len() / 3);
}

#[test]
fn counter_examples_replay_in_sqlite_and_what_holds_is_not_refuted_there() {
    let (mut scripts, mut expected, mut counts) = (Vec::new(), Vec::new(), [0; 3]);
    for seed in 0..cases(100) {
        let mut generator = Generator::new(seed);
        let (write, query) = (generator.write(), generator.query());
        let bad = generator.pick(&[
            "result.x = 2",
            "result.x is null",
            "result.x < result.y",
            "result.y < 0",
            "result.x <> result.y",
        ]);
        let decision = decisions(
            &[TABLES, &format!("{write}{query}")],
            &format!("never {bad}"),
        )
        .remove(0);
        let probe = format!("{write} SELECT COUNT(*) > 0 FROM ({query}) result WHERE {bad}");
        counts[decision.truth as usize] += 1;
        if let Some(witness) = decision.witness {
            scripts.push(script(
                &witness.rows,
                witness.arguments.first().map_or(&Value::Null, |it| &it.1),
                &probe,
            ));
        }
        let rows = decision.bounds.map(|it| it.rows.unwrap_or(4));
        scripts.extend(
            rows.into_iter()
                .flat_map(|it| [it; 30])
                .map(|it| script(&generator.tables(it), &generator.cell(false), &probe)),
        );
        expected.resize(
            scripts.len(),
            if decision.truth == Truth::False {
                "1"
            } else {
                "0"
            },
        );
    }
    for ((script, expected), found) in scripts.iter().zip(expected).zip(sqlite(&scripts)) {
        assert_eq!(found, [expected], "{script}");
    }
    let [violated, unknown, held] = counts;
    println!("{violated} violated, {held} held, {unknown} unknown");
    assert!(violated > 30 && held > 5 && unknown * 8 < violated);
}
