//! Exactly which columns a statement projects, groups by or writes, and which tables it joins.

use super::vocabulary::{Presence, tables};
use crate::decide::{Meaning, Status};
use crate::lower::Builder;
use crate::parts::Part;
use crate::program::{Action, Expr, Form, From, Program, Query, SourceId, is_same_name};
use crate::syntax::Verb;
use crate::values::Value;
use crate::workspace::is_meant;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use threadchart_explore::ctl::Word;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clause {
    Projection,
    Grouping,
    Writing,
    Joining,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    table: String,
    /// Empty for a whole table.
    column: String,
    alias: String,
}

struct Statement<'a> {
    program: &'a Program,
    action: &'a Action,
}

pub(super) fn exactly(builder: &Builder, clause: Clause, words: &[Word]) -> (Meaning, Presence) {
    let words = if matches!(words, [only] if only.text.eq_ignore_ascii_case("none")) {
        &[]
    } else {
        words
    };
    let (program, mut reasons, mut is_met) =
        (&builder.program, FxHashMap::default(), words.is_empty());
    let statuses = program.nodes.iter_enumerated().map(|(id, node)| {
        let Some(members) = (Statement {
            program,
            action: &node.action,
        })
        .members(clause) else {
            return if let Action::Unmodelled { gap, .. } = node.action {
                Status::Doubtful(gap)
            } else {
                Status::Undefined
            };
        };
        let missing = Vec::from_iter(
            words
                .iter()
                .filter(|word| !members.iter().any(|it| it.is(&word.text)))
                .map(|it| it.text.clone()),
        );
        let extra = Vec::from_iter(
            members
                .iter()
                .filter(|it| !words.iter().any(|word| it.is(&word.text)))
                .map(Member::shown),
        );
        let parts = [("it lacks", &missing), ("it also has", &extra)]
            .into_iter()
            .filter(|it| !it.1.is_empty());
        let reason =
            Vec::from_iter(parts.map(|(words, names)| format!("{words} {}", names.join(", "))))
                .join("; ");
        is_met |= missing.len() < words.len();
        reasons.extend((!reason.is_empty()).then_some((id, reason)));
        Status::Is(missing.is_empty() && extra.is_empty())
    });
    let meaning = Meaning::Steps(statuses.collect(), reasons);
    let presence = if is_met {
        Presence::Here
    } else {
        Presence::Elsewhere
    };
    let is_checked = clause == Clause::Joining && !is_met;
    (
        meaning,
        if is_checked {
            tables(builder, words)
        } else {
            presence
        },
    )
}

impl Member {
    fn is(&self, wanted: &str) -> bool {
        let is_table = |name: &str| is_meant(name, &self.table) || is_meant(name, &self.alias);
        match wanted.rsplit_once('.') {
            _ if self.column.is_empty() => is_table(wanted),
            Some((table, column)) => {
                is_table(table) && is_same_name(column.trim_matches(['[', ']']), &self.column)
            }
            None => is_same_name(wanted.trim_matches(['[', ']']), &self.column),
        }
    }

    fn shown(&self) -> String {
        Vec::from_iter(
            [&*self.table, &self.column]
                .into_iter()
                .filter(|it| !it.is_empty()),
        )
        .join(".")
    }
}

impl<'a> Statement<'a> {
    /// `None` if it is no statement that could have the clause.
    fn members(&self, clause: Clause) -> Option<BTreeSet<Member>> {
        if let (Clause::Writing, action) = (clause, self.action) {
            let Action::Write(write) = action else {
                return None;
            };
            let table = &self.program.tables[write.table];
            let member = |&it: &usize| Member {
                table: table.name.clone(),
                column: table.columns[it].name.clone(),
                alias: String::new(),
            };
            return (write.verb != Verb::Delete)
                .then(|| write.columns.iter().map(member).collect());
        }
        let selects = self.action.roots().into_iter().flat_map(outermost);
        let (mut members, mut has_any) = (BTreeSet::new(), false);
        for select in selects {
            has_any = true;
            match clause {
                Clause::Joining => select
                    .from
                    .iter()
                    .for_each(|it| self.joined(it, &mut members)),
                Clause::Grouping => select
                    .groups
                    .iter()
                    .flatten()
                    .for_each(|it| self.columns(it, &mut members)),
                _ => select.values[..self.width(select)]
                    .iter()
                    .for_each(|it| self.columns(it, &mut members)),
            }
        }
        has_any.then_some(members)
    }

    /// Without the values that only order its rows.
    fn width(&self, select: &crate::program::Select) -> usize {
        let is_own = |it: &&Query| {
            !it.order.is_empty() && it.select().is_some_and(|it| it.block == select.block)
        };
        let mut queries = self.action.parts().filter_map(|it| {
            if let Part::Query(query) = it {
                Some(query)
            } else {
                None
            }
        });
        queries
            .find(is_own)
            .map_or(select.values.len(), |it| it.outputs.len())
    }

    fn member(&self, source: SourceId, column: &str) -> Member {
        let source = &self.program.sources[source];
        Member {
            table: source.name.clone().unwrap_or_else(|| source.alias.clone()),
            column: column.to_owned(),
            alias: source.alias.clone(),
        }
    }

    /// A view counts as a table, and any other derived table as those that it reads.
    fn joined(&self, from: &From, members: &mut BTreeSet<Member>) {
        match from {
            From::Join(_, left, right, _) => [left, right]
                .into_iter()
                .for_each(|it| self.joined(it, members)),
            From::Derived(source, query) if self.program.sources[*source].name.is_none() => {
                outermost(Part::Query(query))
                    .into_iter()
                    .flat_map(|it| &it.from)
                    .for_each(|it| self.joined(it, members));
            }
            From::Table(source, ..) | From::Derived(source, _) => {
                _ = members.insert(self.member(*source, ""));
            }
        }
    }

    fn derived(&self, wanted: SourceId) -> Option<&'a Query> {
        self.action.parts().find_map(|it| match it {
            Part::From(From::Derived(source, query))
                if *source == wanted && self.program.sources[wanted].name.is_none() =>
            {
                Some(&**query)
            }
            _ => None,
        })
    }

    fn columns(&self, value: &Expr, members: &mut BTreeSet<Member>) {
        match &value.form {
            &Form::Column(source, index) if let Some(query) = self.derived(source) => query
                .column(index)
                .into_iter()
                .for_each(|it| self.columns(it, members)),
            &Form::Column(id, index) => {
                let source = &self.program.sources[id];
                let name = source.table.map_or_else(
                    || &source.outputs[index].name,
                    |it| &self.program.tables[it].columns[index].name,
                );
                members.insert(self.member(id, name));
            }
            Form::Constant(Value::Anything) => drop(members.insert(Member {
                column: "*".to_owned(),
                ..Member::default()
            })),
            Form::Scalar(query) => query
                .column(0)
                .into_iter()
                .for_each(|it| self.columns(it, members)),
            _ => Part::Expr(value).children().into_iter().for_each(|it| {
                if let Part::Expr(it) = it {
                    self.columns(it, members)
                }
            }),
        }
    }
}

/// The selects over tables that no other such select is around.
fn outermost(part: Part<'_>) -> Vec<&crate::program::Select> {
    match part {
        Part::Select(select) if select.from.is_some() => vec![select],
        _ => part.children().into_iter().flat_map(outermost).collect(),
    }
}
