//! What the propositions of a property mean in one routine.

use super::shapes::{self, Clause};
use crate::decide::{Atom, Meaning, Status};
use crate::lower::Builder;
use crate::parts::Part;
use crate::program::{Action, Expr, FAILED, Form, From, Node, NodeId, Program, Role};
use crate::syntax::{Transaction, Verb, parse_condition};
use crate::values::{Type, Value};
use crate::workspace::is_meant;
use rustc_hash::FxHashMap;
use threadchart_explore::ctl::{AtomId, FormulaError, Property, Term, Word};
use threadchart_ir::IndexVec;

const FUNCTIONS: [&str; 13] = [
    "at", "in", "calls", "reads", "inserts", "updates", "deletes", "changes", "projects", "groups",
    "writes", "joins", "old",
];
const WORDS: [&str; 9] = [
    "terminated",
    "failed",
    "begins",
    "commits",
    "rolls_back",
    "raises",
    "row",
    "selected",
    "deadlock",
];

pub(super) struct Bound {
    pub program: Program,
    pub atoms: IndexVec<AtomId, Atom>,
    pub presences: IndexVec<AtomId, Presence>,
}

pub(super) enum Presence {
    Here,
    /// The routine lacks the name, but the files define it.
    Elsewhere,
    /// An error, unless another routine has the name.
    Absent(FormulaError),
}

type Meant = Result<(Meaning, Presence), FormulaError>;

impl Bound {
    pub fn is_about_routine(&self) -> bool {
        self.presences.iter().all(|it| matches!(it, Presence::Here))
    }
}

pub(super) fn bind(mut builder: Builder, property: &Property) -> Result<Bound, FormulaError> {
    let (mut atoms, mut presences, blocks) = (
        IndexVec::new(),
        IndexVec::new(),
        builder.program.blocks.len(),
    );
    for atom in &property.atoms {
        let (meaning, presence) = match &atom.terms[..] {
            [(term, _)] if atom.comparison.is_none() && !term.name.is_quoted => {
                named(&builder, term)?
            }
            [(term, _)] if atom.comparison.is_none() => {
                condition(&mut builder, &term.name, blocks)?
            }
            terms => {
                return Err(FormulaError::new(
                    terms.first().map_or(0, |it| it.0.name.offset),
                    "this is no comparison of SQL",
                ));
            }
        };
        atoms.push(Atom {
            text: atom.text.clone(),
            meaning,
        });
        presences.push(presence);
    }
    Ok(Bound {
        program: builder.program,
        atoms,
        presences,
    })
}

fn condition(builder: &mut Builder, word: &Word, blocks: usize) -> Meant {
    let written = parse_condition(&word.text)
        .map_err(|it| FormulaError::new(word.offset + it.span.start, it.cause))?;
    let (plain, outcome) = builder.propose(&written, None);
    let Some((mut name, mut offset)) = outcome.missing else {
        let variables = &builder.program.variables;
        let locals = Part::Expr(&plain)
            .all()
            .filter_map(Part::variable)
            .filter(|&it| variables[it].role == Role::Local);
        let declared = locals
            .map(|it| variables[it].declared)
            .max()
            .unwrap_or_default();
        return Ok((Meaning::State(plain, declared), Presence::Here));
    };
    let mut conditions = FxHashMap::default();
    for block in builder.program.blocks.indices().take(blocks) {
        let (condition, outcome) = builder.propose(&written, Some(block));
        match (outcome.missing, outcome.ambiguous) {
            (_, Some(name)) => {
                return Err(FormulaError::new(
                    word.offset,
                    format!(
                        "`{name}` is in several tables of one statement; write the alias of one before it"
                    ),
                ));
            }
            (Some(own), _) if own.1 > offset => (name, offset) = own,
            (None, _) if outcome.is_about_block => drop(conditions.insert(block, condition)),
            _ => {}
        }
    }
    if !conditions.is_empty() {
        return Ok((Meaning::Rows(conditions), Presence::Here));
    }
    let (program, word) = (
        &builder.program,
        Word {
            text: name,
            offset: word.offset + offset,
            is_quoted: false,
        },
    );
    if word.text.starts_with('@') {
        let own = program
            .variables
            .iter()
            .filter(|it| it.role != Role::Hidden);
        return Err(FormulaError::unknown(
            "variable",
            &word,
            own.map(|it| &it.name),
        ));
    }
    let (table, column) = word.text.rsplit_once('.').unwrap_or(("", &word.text));
    let table = ["new", "old", "inserted", "deleted"]
        .iter()
        .fold(table, |table, it| {
            table
                .strip_prefix(it)
                .filter(|it| it.is_empty() || it.starts_with('.'))
                .unwrap_or(table)
        })
        .trim_start_matches('.');
    let mut defined = builder
        .workspace
        .tables
        .iter()
        .filter(|it| table.is_empty() || is_meant(table, it.0));
    let known = program.tables.iter().flat_map(|table| {
        table
            .columns
            .iter()
            .map(|it| format!("{}.{}", table.name, it.name))
    });
    let presence = match defined.any(|it| {
        it.1.layout
            .columns
            .iter()
            .any(|it| it.name.eq_ignore_ascii_case(column))
    }) {
        true => Presence::Elsewhere,
        false => Presence::Absent(FormulaError::unknown("column", &word, known)),
    };
    Ok((Meaning::Rows(conditions), presence))
}

fn steps(program: &Program, status: impl Fn(NodeId, &Node) -> Status) -> Meaning {
    Meaning::Steps(
        program
            .nodes
            .iter_enumerated()
            .map(|(id, it)| status(id, it))
            .collect(),
        FxHashMap::default(),
    )
}

pub(crate) fn at(program: &Program, is_meant: impl Fn(NodeId, &Node) -> bool) -> Meaning {
    steps(program, |id, node| Status::Is(is_meant(id, node)))
}

fn deed(program: &Program, does: impl Fn(&Node) -> bool) -> Meaning {
    Meaning::Steps(deeds(program, does), FxHashMap::default())
}

/// What each statement does. One that is not modelled may do it too.
fn deeds(program: &Program, does: impl Fn(&Node) -> bool) -> IndexVec<NodeId, Status> {
    let statuses = program.nodes.iter().map(|node| match node.action {
        Action::Unmodelled {
            gap, table: None, ..
        } if !does(node) => Status::Doubtful(gap),
        _ => Status::Is(does(node)),
    });
    statuses.collect()
}

fn named(builder: &Builder, term: &Term) -> Meant {
    let (program, name, words) = (
        &builder.program,
        term.name.text.to_lowercase(),
        &term.arguments[..],
    );
    let transacts = |wanted| {
        deed(
            program,
            |it| matches!(it.action, Action::Transaction(own, _) if own == wanted),
        )
    };
    let meaning = match (name.as_str(), words) {
        ("terminated", []) => at(program, |id, _| id == program.exit()),
        ("deadlock", []) => at(program, |_, _| false),
        ("failed", []) => Meaning::Final(
            Expr {
                form: Form::Variable(FAILED),
                kind: Type::Bit,
                site: program.sites.into(),
                span: Default::default(),
            },
            program.exit(),
        ),
        ("begins", []) => transacts(Transaction::Begin),
        ("commits", []) => transacts(Transaction::Commit),
        ("rolls_back", []) => transacts(Transaction::Rollback),
        ("raises", []) => Meaning::Error(deeds(program, |it| match &it.action {
            Action::Raise(severity, _) => {
                !matches!(severity.form, Form::Constant(Value::Integer(..=10)))
            }
            action => matches!(action, Action::Throw(_)),
        })),
        ("row", []) => Meaning::Row,
        ("selected", []) => Meaning::Selected,
        (_, []) => return Err(FormulaError::unknown("proposition", &term.name, WORDS)),
        ("at", _) => {
            let places: Result<Vec<_>, _> =
                words.iter().map(|it| statements(builder, it)).collect();
            let places = places?.concat();
            at(program, |id, _| places.contains(&id))
        }
        ("in" | "calls", _) => return routines(builder, &name, words),
        ("reads" | "inserts" | "updates" | "deletes" | "changes", _) => {
            let meaning = access(program, &name, words);
            let occurs = matches!(&meaning, Meaning::Steps(all, _) if all.iter().any(|&it| it == Status::Is(true)));
            return Ok(match tables(builder, words) {
                Presence::Here if !occurs => (meaning, Presence::Elsewhere),
                presence => (meaning, presence),
            });
        }
        ("projects", _) => return Ok(shapes::exactly(builder, Clause::Projection, words)),
        ("groups", _) => return Ok(shapes::exactly(builder, Clause::Grouping, words)),
        ("writes", _) => return Ok(shapes::exactly(builder, Clause::Writing, words)),
        ("joins", _) => return Ok(shapes::exactly(builder, Clause::Joining, words)),
        _ => return Err(FormulaError::unknown("function", &term.name, FUNCTIONS)),
    };
    Ok((meaning, Presence::Here))
}

/// Those of a line, of a label, or with this text.
fn statements(builder: &Builder, word: &Word) -> Result<Vec<NodeId>, FormulaError> {
    let (workspace, nodes) = (builder.workspace, &builder.program.nodes);
    let those = |fits: &dyn Fn(&Node) -> bool| {
        Some(Vec::from_iter(
            nodes.indices().filter(|&it| fits(&nodes[it])),
        ))
        .filter(|it| !it.is_empty())
    };
    let (file, line) = word.text.rsplit_once(':').unwrap_or(("", &word.text));
    if let Ok(line) = line.parse::<u32>() {
        let is_in_file = |it: &Node| {
            it.is_statement
                && if file.is_empty() {
                    it.place.file == nodes[0].place.file
                } else {
                    workspace.files[it.place.file].path.ends_with(file)
                }
        };
        let last_line = |it: &Node| {
            it.place.span.line
                + workspace.files[it.place.file].text[it.place.span.start..it.place.span.end]
                    .matches('\n')
                    .count() as u32
        };
        let found = those(&|it| is_in_file(it) && it.place.span.line == line).or_else(|| {
            those(&|it| is_in_file(it) && (it.place.span.line..=last_line(it)).contains(&line))
        });
        return found.ok_or_else(|| {
            FormulaError::new(
                word.offset,
                format!("no statement is on line {}", word.text),
            )
        });
    }
    let plain = |text: &str| {
        String::from_iter(
            text.to_lowercase()
                .replace("dbo.", "")
                .replace("[dbo].", "")
                .chars()
                .filter(|it| !it.is_whitespace() && !matches!(it, '[' | ']')),
        )
    };
    let (wanted, text) = (plain(&word.text), |it: &Node| {
        if it.is_statement {
            plain(&workspace.text(it.place))
        } else {
            String::new()
        }
    });
    let found = those(&|it| it.label.as_ref() == Some(&wanted))
        .or_else(|| those(&|it| text(it).starts_with(&wanted)))
        .or_else(|| those(&|it| text(it).contains(&wanted)));
    found.ok_or_else(|| {
        FormulaError::new(
            word.offset,
            format!("no statement has the label or the text `{}`", word.text),
        )
    })
}

fn routines(builder: &Builder, function: &str, words: &[Word]) -> Meant {
    let (program, workspace) = (&builder.program, builder.workspace);
    let is_named = |name: &String| words.iter().any(|it| is_meant(&it.text, name));
    let fits = |node: &Node| {
        if function == "in" {
            node.stack.iter().any(is_named)
        } else {
            node.calls.iter().any(is_named)
        }
    };
    let known = Vec::from_iter(workspace.routines.indices().map(|it| workspace.name(it)));
    let presence = match () {
        () if program.nodes.iter().any(fits) => Presence::Here,
        () if known.iter().any(is_named) => Presence::Elsewhere,
        () => Presence::Absent(FormulaError::unknown("procedure", &words[0], known)),
    };
    Ok((
        if function == "in" {
            at(program, |_, it| fits(it))
        } else {
            deed(program, fits)
        },
        presence,
    ))
}

pub(super) fn tables(builder: &Builder, words: &[Word]) -> Presence {
    let (workspace, sources) = (builder.workspace, &builder.program.sources);
    let own = || sources.iter().filter_map(|it| it.name.as_ref());
    let defined = || workspace.tables.keys().chain(workspace.views.keys());
    let lacking = Vec::from_iter(
        words
            .iter()
            .filter(|word| !own().any(|it| is_meant(&word.text, it))),
    );
    match lacking
        .iter()
        .find(|word| !defined().any(|it| is_meant(&word.text, it)))
    {
        Some(word) => {
            Presence::Absent(FormulaError::unknown("table", word, own().chain(defined())))
        }
        None if lacking.is_empty() => Presence::Here,
        None => Presence::Elsewhere,
    }
}

fn access(program: &Program, function: &str, words: &[Word]) -> Meaning {
    let is_named = |name: &str| words.iter().any(|it| is_meant(&it.text, name));
    let verb = [
        ("inserts", Verb::Insert),
        ("updates", Verb::Update),
        ("deletes", Verb::Delete),
    ]
    .into_iter()
    .find(|it| it.0 == function);
    let is_read = |part: Part| matches!(part, Part::From(From::Table(source, ..) | From::Derived(source, _)) if program.sources[*source].name.as_deref().is_some_and(is_named));
    steps(program, |_, node| match &node.action {
        Action::Unmodelled { gap, table, .. }
            if function == "reads" || table.is_none_or(|it| is_named(&program.tables[it].name)) =>
        {
            Status::Doubtful(*gap)
        }
        action if function == "reads" => Status::Is(action.parts().any(is_read)),
        Action::Write(write)
            if let Some(write) = write
                .both()
                .find(|it| is_named(&program.tables[it.table].name)) =>
        {
            Status::Is(verb.is_none_or(|it| it.1 == write.verb))
        }
        Action::Write(write) if write.verb != Verb::Insert => {
            let mut cascades = program
                .children(write.table)
                .filter(|it| is_named(&program.tables[it.0].name))
                .filter_map(|it| it.1.cascades);
            cascades.next().map_or(Status::Is(false), Status::Doubtful)
        }
        _ => Status::Is(false),
    })
}
