//! SELECT, with its tables and joins.

use super::lexer::Class;
use super::parser::{Parsed, Parser};
use super::{Body, Common, Expr, Form, From, Item, Join, Query, Select, SetOp};

impl Parser<'_> {
    pub fn query(&mut self) -> Parsed<Query> {
        let with = self.commons()?;
        self.query_with(with)
    }

    pub fn commons(&mut self) -> Parsed<Vec<Common>> {
        if !self.take("WITH") {
            return Ok(Vec::new());
        }
        if self.take("XMLNAMESPACES") {
            self.skip();
            if !self.take(",") {
                return Ok(Vec::new());
            }
        }
        self.list(|it| {
            let (name, columns) = (it.word()?, it.column_list()?);
            it.expect("AS")?;
            let query = it.bracketed(Self::query)?;
            Ok(Common {
                name,
                columns,
                query,
            })
        })
    }

    pub fn query_with(&mut self, with: Vec<Common>) -> Parsed<Query> {
        let first = self.at;
        let ops = [
            ("UNION ALL", SetOp::UnionAll),
            ("UNION", SetOp::Union),
            ("EXCEPT", SetOp::Except),
        ];
        let mut query = self.combined(&ops, |it| {
            it.combined(&[("INTERSECT", SetOp::Intersect)], Self::simple_query)
        })?;
        if self.take("ORDER BY") {
            query.order = self.list(|it| Ok((it.value()?, !it.take("ASC") && it.take("DESC"))))?;
        }
        if self.take("OFFSET") {
            query.unmodelled = Some("OFFSET");
            self.value()?;
            self.take_any("ROW ROWS");
            if self.take("FETCH FIRST")
                || self.sees("FETCH NEXT") && !self.ahead(2).is("FROM") && self.take("FETCH NEXT")
            {
                self.value()?;
                self.take_any("ROW ROWS");
                self.expect("ONLY")?;
            }
        }
        if self.take("FOR XML") || self.take("FOR JSON") {
            query.unmodelled = Some("FOR XML or JSON");
            self.list(|it| {
                it.advance();
                it.take_any("XSINIL ABSENT BASE64");
                it.skip_brackets();
                Ok(())
            })?;
        }
        self.hints();
        query.with.splice(0..0, with);
        query.span = self.since(first);
        Ok(query)
    }

    pub fn hints(&mut self) {
        if self.take("OPTION") {
            self.skip_brackets();
        }
    }

    /// `None`, with nothing taken, if what follows is no query in brackets.
    pub fn subquery(&mut self) -> Parsed<Option<Query>> {
        let brackets = (0..).take_while(|&it| self.ahead(it).is("(")).count();
        if brackets == 0 || !self.ahead(brackets).is_any("SELECT WITH VALUES") {
            return Ok(None);
        }
        // In `((SELECT …) + 1)` the outer bracket is a value's.
        let first = self.at;
        let is_query = (1..brackets).all(|inner| {
            self.at = first + inner;
            self.skip();
            self.peek().is_any(") UNION EXCEPT INTERSECT ORDER")
        });
        self.at = first;
        is_query.then(|| self.bracketed(Self::query)).transpose()
    }

    fn plain(&self, first: usize, body: Body) -> Query {
        Query {
            with: Vec::new(),
            body,
            order: Vec::new(),
            unmodelled: None,
            span: self.since(first),
        }
    }

    fn combined(
        &mut self,
        ops: &[(&str, SetOp)],
        item: fn(&mut Self) -> Parsed<Query>,
    ) -> Parsed<Query> {
        let (first, depth, mut left) = (self.at, self.depth, item(self)?);
        while let Some(&(_, op)) = ops.iter().find(|it| self.take(it.0)) {
            self.descend()?;
            let right = item(self)?;
            left = self.plain(first, Body::Set(op, left.into(), right.into()));
        }
        self.depth = depth;
        Ok(left)
    }

    fn simple_query(&mut self) -> Parsed<Query> {
        let first = self.at;
        if self.sees("(") {
            return self.bracketed(Self::query);
        }
        if self.take("VALUES") {
            let rows = self.list(|it| it.bracketed(|it| it.list(Self::value)))?;
            return Ok(self.plain(first, Body::Values(rows)));
        }
        self.expect("SELECT")?;
        let mut unmodelled = None;
        let is_distinct = !self.take("ALL") && self.take("DISTINCT");
        let top = self.top()?;
        if self.take("PERCENT") | self.take("WITH TIES") {
            unmodelled = Some("TOP with PERCENT or TIES");
        }
        let items = self.list(Self::item)?;
        let into = self.take("INTO").then(|| self.name()).transpose()?;
        let (from, filter) = (self.from()?, self.clause("WHERE")?);
        let mut groups = Vec::new();
        if self.take("GROUP BY") {
            if self.take("GROUPING SETS") || self.ahead(1).is("(") && self.take_any("ROLLUP CUBE") {
                self.skip();
                unmodelled = Some("a grouping set");
            } else {
                groups = self.list(Self::value)?;
            }
            if self.take("WITH ROLLUP") || self.take("WITH CUBE") {
                unmodelled = Some("a grouping set");
            }
        }
        let having = self.clause("HAVING")?;
        let select = Select {
            is_distinct,
            top,
            items,
            into,
            from,
            filter,
            groups,
            having,
        };
        Ok(Query {
            unmodelled,
            ..self.plain(first, Body::Select(select.into()))
        })
    }

    pub fn clause(&mut self, word: &str) -> Parsed<Option<Expr>> {
        self.take(word).then(|| self.expression()).transpose()
    }

    pub fn top(&mut self) -> Parsed<Option<Expr>> {
        if !self.take("TOP") {
            return Ok(None);
        }
        // `TOP 1 * FROM` is no product.
        let first = self.at;
        self.skip();
        let next = self.tokens[self.at];
        self.tokens[self.at].class = Class::End;
        let end = std::mem::replace(&mut self.at, first);
        let count = self.value();
        self.tokens[end] = next;
        count.map(Some)
    }

    pub fn item(&mut self) -> Parsed<Item> {
        let (first, token) = (self.at, self.peek());
        if self.take("*") {
            return Ok(Item::All(None));
        }
        if let Ok(name) = self.name()
            && self.take(". *")
        {
            return Ok(Item::All(Some(name.last().to_owned())));
        }
        self.at = first;
        self.advance();
        match (token.class, self.take_assignment()) {
            (Class::Variable, Some(op)) => {
                let value = self.assigned(Form::Variable(token.content()), op)?;
                return Ok(Item::Assign(token.content(), value));
            }
            (_, Some(None)) => return Ok(Item::Value(self.value()?, Some(token.content()))),
            _ => self.at = first,
        }
        let value = self.value()?;
        let is_named = self.sees("AS") && self.ahead(1).class == Class::Text && self.take("AS");
        Ok(match is_named || self.peek().class == Class::Text {
            true => Item::Value(value, Some(self.advance().content())),
            false => Item::Value(value, self.alias()?),
        })
    }

    fn alias(&mut self) -> Parsed<Option<String>> {
        let is_other = self.sees_label() || self.peek().is_any("THROW OUTPUT OFFSET");
        let is_alias = self.take("AS") || self.sees_name() && !is_other;
        is_alias.then(|| self.word()).transpose()
    }

    pub fn from(&mut self) -> Parsed<Option<From>> {
        if !self.take("FROM") {
            return Ok(None);
        }
        let tables = self.list(Self::joined)?.into_iter();
        Ok(tables.reduce(|left, right| From::Join(Join::Inner, left.into(), right.into(), None)))
    }

    fn joined(&mut self) -> Parsed<From> {
        let (depth, mut left) = (self.depth, self.table()?);
        loop {
            self.descend()?;
            let bare = [
                ("CROSS JOIN", Join::Inner),
                ("CROSS APPLY", Join::Inner),
                ("OUTER APPLY", Join::Left),
            ];
            if let Some(&(_, kind)) = bare.iter().find(|it| self.take(it.0)) {
                left = From::Join(kind, left.into(), self.table()?.into(), None);
            } else if self.take_any("PIVOT UNPIVOT") {
                let first = self.at;
                self.skip();
                left =
                    From::Unmodelled("PIVOT".into(), self.alias()?, Vec::new(), self.since(first));
            } else if self.peek().is_any("JOIN INNER LEFT RIGHT FULL") {
                let sides = [
                    ("LEFT", Join::Left),
                    ("RIGHT", Join::Right),
                    ("FULL", Join::Full),
                ];
                let kind = sides
                    .iter()
                    .find(|it| self.take(it.0))
                    .map_or(Join::Inner, |it| it.1);
                while self.take_any("INNER OUTER LOOP HASH MERGE REMOTE") {}
                self.expect("JOIN")?;
                let right = self.joined()?;
                self.expect("ON")?;
                left = From::Join(kind, left.into(), right.into(), Some(self.expression()?));
            } else {
                self.depth = depth;
                return Ok(left);
            }
        }
    }

    fn table(&mut self) -> Parsed<From> {
        let first = self.at;
        if let Some(query) = self.subquery()? {
            let alias = self.alias()?.unwrap_or_default();
            return Ok(From::Derived(query.into(), alias, self.aliased_columns()?));
        }
        if self.sees("(") {
            return self.bracketed(Self::joined);
        }
        self.take("::");
        let name = self.name()?;
        if self.sees("(") && !self.sees_old_hint() && !self.ahead(1).is("SELECT") {
            let arguments = self.bracketed(|it| it.arguments(""))?;
            if self.sees("WITH (") {
                self.advance();
                self.skip();
            }
            let (alias, _) = (self.alias()?, self.aliased_columns()?);
            let alias = alias.or_else(|| Some(name.last().to_owned()));
            return Ok(From::Unmodelled(
                format!("the function {}", name.shown()),
                alias,
                arguments,
                self.since(first),
            ));
        }
        self.table_hints();
        let alias = self.alias()?;
        self.table_hints();
        Ok(From::Table(name, alias, self.since(first)))
    }

    fn aliased_columns(&mut self) -> Parsed<Vec<String>> {
        if self.ahead(1).is("SELECT") {
            Ok(Vec::new())
        } else {
            self.column_list()
        }
    }

    fn sees_old_hint(&self) -> bool {
        self.sees("(")
            && self.ahead(1).is_any(
                "NOLOCK READUNCOMMITTED UPDLOCK ROWLOCK HOLDLOCK TABLOCK TABLOCKX READPAST INDEX",
            )
    }

    pub fn table_hints(&mut self) {
        if self.sees("WITH (") && self.take("WITH") || self.sees_old_hint() || self.sees("HOLDLOCK")
        {
            self.skip();
        }
    }
}
