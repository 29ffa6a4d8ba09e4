//! Seeded random statements and rows, in what Transact-SQL and SQLite share.

use fastrand::Rng;
use threadchart_sql::{Rows, Value};

pub const TABLES: &str =
    "CREATE TABLE t (a int, b int, s varchar(5)); CREATE TABLE u (a int, b int, s varchar(5));";

pub struct Generator {
    pub random: Rng,
    aliases: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            aliases: 0,
        }
    }

    pub fn pick<'a, T: ?Sized>(&mut self, choices: &[&'a T]) -> &'a T {
        choices[self.random.usize(..choices.len())]
    }

    pub fn cell(&mut self, is_text: bool) -> Value {
        match self.random.u8(..5) {
            0 => Value::Null,
            _ if is_text => Value::text(self.pick(&["a", "b", "ab"])),
            _ => Value::Integer(self.random.i64(-1..4)),
        }
    }

    pub fn tables(&mut self, most: usize) -> Vec<Rows> {
        let tables = ["t", "u"].map(|table| Rows {
            table: table.to_owned(),
            columns: ["a", "b", "s"].map(str::to_owned).into(),
            values: (0..self.random.usize(..=most))
                .map(|_| [false, false, true].map(|it| self.cell(it)).into())
                .collect(),
        });
        tables.into()
    }

    fn column(&mut self, scope: &[String], names: &[&str]) -> String {
        format!(
            "{}.{}",
            scope[self.random.usize(..scope.len())],
            self.pick(names)
        )
    }

    fn source(&mut self, scope: &mut Vec<String>) -> String {
        self.aliases += 1;
        scope.push(format!("r{}", self.aliases));
        format!("{} r{}", self.pick(&["t", "u"]), self.aliases)
    }

    fn value(&mut self, scope: &[String], depth: u8) -> String {
        let kind = self.random.u8(..if depth == 0 { 5 } else { 10 });
        let inner = |it: &mut Self| it.value(scope, depth - 1);
        match kind {
            0..3 => self.column(scope, &["a", "b"]),
            3 => self.random.u8(..4).to_string(),
            4 => "@p".to_owned(),
            5 | 6 => format!(
                "({} {} {})",
                inner(self),
                self.pick(&["+", "-", "*"]),
                inner(self)
            ),
            7 => format!(
                "{}({}, {})",
                self.pick(&["COALESCE", "NULLIF"]),
                inner(self),
                inner(self)
            ),
            8 => format!(
                "CASE WHEN {} THEN {} ELSE {} END",
                self.condition(scope, depth - 1),
                inner(self),
                inner(self)
            ),
            _ => format!("(ABS({}) {} 2)", inner(self), self.pick(&["/", "%"])),
        }
    }

    fn subquery(&mut self, outer: &[String], function: &str) -> String {
        let mut scope = outer.to_vec();
        let (source, own) = (
            self.source(&mut scope),
            self.column(&scope[outer.len()..], &["a", "b"]),
        );
        format!(
            "(SELECT {function}({own}) FROM {source} WHERE {})",
            self.condition(&scope, 0)
        )
    }

    fn condition(&mut self, scope: &[String], depth: u8) -> String {
        let (left, not) = (
            self.value(scope, depth.saturating_sub(1)),
            self.pick(&["", "NOT "]),
        );
        let (sign, inner) = (
            self.pick(&["=", "=", "<>", "<", "<=", ">", ">="]),
            |it: &mut Self| it.condition(scope, depth - 1),
        );
        match self.random.u8(..if depth == 0 { 7 } else { 14 }) {
            0..3 => format!("{left} {sign} {}", self.value(scope, 0)),
            3 => format!("{left} IS {not}NULL"),
            4 => format!("{left} {not}IN (1, {})", self.value(scope, 0)),
            5 => format!("{left} {not}BETWEEN 1 AND {}", self.value(scope, 0)),
            6 => format!(
                "{} {}",
                self.column(scope, &["s"]),
                self.pick(&["= 'a'", "<> 'b'", "LIKE 'a%'", "> 'a'"])
            ),
            7..11 => format!(
                "{not}({} {} {})",
                inner(self),
                self.pick(&["AND", "OR"]),
                inner(self)
            ),
            11 => format!("{not}EXISTS {}", self.subquery(scope, "")),
            12 => format!("{left} {not}IN {}", self.subquery(scope, "")),
            _ => {
                let function = self.pick(&["COUNT", "SUM", "MIN", "MAX"]);
                format!("{left} {sign} {}", self.subquery(scope, function))
            }
        }
    }

    fn select(&mut self) -> String {
        let mut scope = Vec::new();
        let mut from = self.source(&mut scope);
        if self.random.bool() {
            let (kind, other) = (
                self.pick(&["", "LEFT ", "RIGHT ", "FULL "]),
                self.source(&mut scope),
            );
            from += &format!(" {kind}JOIN {other} ON {}.a = {}.b", scope[0], scope[1]);
        }
        let (filter, first, second) = (
            self.condition(&scope, 2),
            self.value(&scope, 1),
            self.value(&scope, 1),
        );
        let total = format!(
            "{}{second})",
            self.pick(&["COUNT(", "COUNT(DISTINCT ", "SUM(", "MIN(", "MAX("])
        );
        let (key, having) = (
            self.column(&scope, &["a", "b"]),
            self.pick(&["", " HAVING COUNT(*) > 1"]),
        );
        match self.random.u8(..5) {
            0 => format!("SELECT COUNT(*) AS x, {total} AS y FROM {from} WHERE {filter}"),
            1 => format!(
                "SELECT {key} AS x, {total} AS y FROM {from} WHERE {filter} GROUP BY {key}{having}"
            ),
            _ => format!(
                "SELECT {}{first} AS x, {second} AS y FROM {from} WHERE {filter}",
                self.pick(&["", "DISTINCT "])
            ),
        }
    }

    /// Its columns are `x` and `y`.
    pub fn query(&mut self) -> String {
        match self.random.u8(..5) {
            0 => format!(
                "{} {} {}",
                self.select(),
                self.pick(&["UNION", "UNION ALL", "EXCEPT", "INTERSECT"]),
                self.select()
            ),
            _ => self.select(),
        }
    }

    /// Often none.
    pub fn write(&mut self) -> String {
        let scope = ["t".to_owned()];
        match self.random.u8(..6) {
            0 => format!(
                "UPDATE t SET a = {}, b = t.a WHERE {};",
                self.value(&scope, 1),
                self.condition(&scope, 0)
            ),
            1 => format!("DELETE FROM t WHERE {};", self.condition(&scope, 0)),
            2 => format!(
                "INSERT INTO u (a, b) SELECT {}, t.b FROM t WHERE {};",
                self.value(&scope, 1),
                self.condition(&scope, 0)
            ),
            _ => String::new(),
        }
    }
}
