//! The `ESTADO` part of a file: declarations in any order, made into one tree.

use super::quoted;
use super::tokens::Tokens;
use crate::formats::reading::MAX_DEPTH;
use crate::{ReadError, State, StateId, StateKind, Statechart};
use rustc_hash::FxHashMap;

/// The states by their own names, without their parents'.
#[derive(Default)]
pub(super) struct StateNames(FxHashMap<String, Vec<StateId>>);

struct Declaration {
    name: String,
    line: u32,
    kind: StateKind,
    /// Each with its line.
    children: Vec<(String, u32)>,
    /// A position among the children.
    default: Option<usize>,
    history: Option<StateKind>,
}

struct Tree<'a> {
    declarations: &'a [Declaration],
    by_name: FxHashMap<&'a str, usize>,
    is_placed: Vec<bool>,
    chart: &'a mut Statechart,
    names: StateNames,
    /// The states that are declared with a history.
    histories: Vec<(StateId, StateKind)>,
}

pub(super) fn read(tokens: &mut Tokens, chart: &mut Statechart) -> Result<StateNames, ReadError> {
    let mut declarations = Vec::new();
    tokens.skip_semicolons();
    tokens.expect("ESTADO")?;
    loop {
        declarations.push(declaration(tokens)?);
        tokens.skip_semicolons();
        if !tokens.eat("estado") {
            break;
        }
    }
    if !tokens.peek(0).is_empty() && !tokens.peek(0).eq_ignore_ascii_case("evento") {
        return Err(tokens.unexpected("`ESTADO` or `EVENTO`"));
    }
    chart.states.clear();
    let mut tree = Tree {
        declarations: &declarations,
        by_name: FxHashMap::default(),
        is_placed: vec![false; declarations.len()],
        chart,
        names: StateNames::default(),
        histories: Vec::new(),
    };
    tree.index()?;
    tree.plant()?;
    tree.qualify_names();
    for (state, kind) in tree.histories {
        let history = tree.chart.history_of(state, kind);
        tree.chart.start_in(state, vec![history]);
    }
    Ok(tree.names)
}

/// `/H` or `/H*`, if that follows.
pub(super) fn history_mark(tokens: &mut Tokens) -> Result<Option<StateKind>, ReadError> {
    if !tokens.eat("/") {
        return Ok(None);
    }
    tokens.expect("H")?;
    Ok(Some(match tokens.eat("*") {
        true => StateKind::DeepHistory,
        false => StateKind::ShallowHistory,
    }))
}

fn declaration(tokens: &mut Tokens) -> Result<Declaration, ReadError> {
    let mut declaration = Declaration {
        name: tokens.state_name()?,
        line: tokens.line_behind(),
        kind: StateKind::Basic,
        children: Vec::new(),
        default: None,
        history: None,
    };
    declaration.kind = match unaccented(tokens.peek(0)).as_str() {
        "atomo" => StateKind::Basic,
        "ou" => StateKind::Xor,
        "e" => StateKind::And,
        _ => return Err(tokens.unexpected("`ATOMO`, `OU` or `E`")),
    };
    tokens.next();
    if declaration.kind == StateKind::Basic {
        return Ok(declaration);
    }
    tokens.expect("SUBESTADOS")?;
    loop {
        let position = declaration.children.len();
        declaration
            .children
            .push((tokens.state_name()?, tokens.line_behind()));
        if tokens.eat("def") {
            if declaration.kind == StateKind::And {
                return Err(
                    tokens.error_behind("an `E` state has no default: all its children are active")
                );
            }
            if declaration.default.replace(position).is_some() {
                return Err(tokens.error_behind("a second child is marked `DEF`"));
            }
            declaration.history = history_mark(tokens)?;
        }
        // The grammar of machines has a semicolon between children.
        if !(tokens.eat(",") || tokens.is_name(1) && tokens.eat(";")) {
            return Ok(declaration);
        }
    }
}

/// In lower case. It covers the accents of the keywords.
pub(super) fn unaccented(word: &str) -> String {
    let letters = word.chars().flat_map(char::to_lowercase);
    let letters = letters.filter_map(|it| match it {
        'á' | 'ã' => Some('a'),
        'ç' => Some('c'),
        '\u{300}'..='\u{36f}' => None,
        _ => Some(it),
    });
    letters.collect()
}

fn own_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

impl Tree<'_> {
    /// Basic states of one name may be declared once, or once for each parent.
    fn index(&mut self) -> Result<(), ReadError> {
        let mut uses = FxHashMap::<&str, usize>::default();
        for (child, _) in self.declarations.iter().flat_map(|it| &it.children) {
            *uses.entry(child).or_default() += 1;
        }
        for (at, it) in self.declarations.iter().enumerate() {
            let first = *self.by_name.entry(&it.name).or_insert(at);
            if first == at {
                continue;
            }
            let first = &self.declarations[first];
            let is_shared = uses.get(&*it.name).is_some_and(|&count| count > 1);
            if !is_shared || [first.kind, it.kind] != [StateKind::Basic; 2] {
                let (name, line) = (quoted(&it.name), first.line);
                let cause = format!("a second state is called {name}; the first is on line {line}");
                return Err(ReadError::new(it.line, cause));
            }
            self.is_placed[at] = true;
        }
        Ok(())
    }

    /// The declaration of a child of `parent`.
    fn find(&self, parent: &Declaration, (name, line): &(String, u32)) -> Result<usize, ReadError> {
        let (parent, own) = (&*parent.name, own_name(name));
        let is_own = name
            .rsplit_once('.')
            .is_some_and(|it| own_name(it.0) == own_name(parent));
        let names: [&str; 4] = [
            &format!("{parent}.{name}"),
            &format!("{}.{name}", own_name(parent)),
            name,
            if is_own { own } else { name },
        ];
        let found = names
            .into_iter()
            .find_map(|it: &str| self.by_name.get(it).copied());
        found.ok_or_else(|| ReadError::new(*line, format!("no `ESTADO` declares {}", quoted(name))))
    }

    fn plant(&mut self) -> Result<(), ReadError> {
        let all = self.declarations;
        let mut is_child = self.is_placed.clone();
        for parent in all {
            for child in &parent.children {
                is_child[self.find(parent, child)?] = true;
            }
        }
        let mut tops = (0..all.len()).filter(|&it| !is_child[it]);
        let root = (tops.clone().find(|&it| all[it].kind != StateKind::Basic)).or(tops.next());
        let root = root.unwrap_or(0);
        self.place(root, None, 0)?;
        let mut strays = (0..all.len()).filter(|&it| !self.is_placed[it]);
        let stray = strays.clone().find(|&it| !is_child[it]).or(strays.next());
        stray.map_or(Ok(()), |it| {
            let (name, root) = (quoted(&all[it].name), quoted(&all[root].name));
            let cause =
                format!("{name} is not within the root {root}; list it under a `SUBESTADOS`");
            Err(ReadError::new(all[it].line, cause))
        })
    }

    fn place(&mut self, at: usize, parent: Option<StateId>, depth: usize) -> Result<(), ReadError> {
        let declared = &self.declarations[at];
        if depth > MAX_DEPTH {
            let cause = format!("states nest deeper than the limit of {MAX_DEPTH}");
            return Err(ReadError::new(declared.line, cause).into_limit());
        }
        self.is_placed[at] = true;
        let name = own_name(&declared.name).to_owned();
        let state = State {
            declared_at: Some(declared.line),
            ..State::new(name.clone(), declared.kind, String::new())
        };
        let id = match parent {
            Some(parent) => self.chart.add_state(parent, state),
            None => self.chart.states.push(state),
        };
        self.names.0.entry(name).or_default().push(id);
        for child in &declared.children {
            let found = self.find(declared, child)?;
            let mut namesakes = self.names.0.get(own_name(&child.0)).into_iter().flatten();
            if self.is_placed[found] && self.declarations[found].kind != StateKind::Basic
                || namesakes.any(|&it| self.chart.states[it].parent == Some(id))
            {
                let cause = format!("{} has a place in the chart already", quoted(&child.0));
                return Err(ReadError::new(child.1, cause));
            }
            self.place(found, Some(id), depth + 1)?;
        }
        if let Some(position @ 1..) = declared.default {
            self.chart
                .start_in(id, vec![self.chart.states[id].children[position]]);
        }
        self.histories
            .extend(declared.history.map(|kind| (id, kind)));
        Ok(())
    }

    /// A name that several states have gets its parent's before it.
    fn qualify_names(&mut self) {
        for id in self.chart.states.indices().skip(1) {
            let state = &self.chart.states[id];
            if let Some(parent) = state.parent.filter(|_| self.names.0[&state.name].len() > 1) {
                self.chart.states[id].name =
                    format!("{}.{}", self.chart.states[parent].name, state.name);
            }
        }
    }
}

impl StateNames {
    /// The error is a cause. Of several that fit, a sibling of `near` is meant.
    pub fn find(
        &self,
        chart: &Statechart,
        name: &str,
        near: Option<StateId>,
    ) -> Result<StateId, String> {
        let fits = |state: &StateId| {
            let mut above = chart
                .ancestors(*state)
                .map(|it| own_name(&chart.states[it].name));
            name.rsplit('.')
                .skip(1)
                .all(|part| above.next() == Some(part))
        };
        let found = self.0.get(own_name(name)).into_iter().flatten().copied();
        let found = Vec::from_iter(found.filter(fits));
        let parent = |state: StateId| chart.states[state].parent;
        let sibling = found
            .iter()
            .find(|&&it| near.map(parent) == Some(parent(it)));
        match (&found[..], sibling) {
            ([], _) => Err(format!("no state is called {}", quoted(name))),
            ([only], _) | (_, Some(only)) => Ok(*only),
            ([first, second, ..], None) => {
                let [first, second] = [first, second].map(|&it| quoted(&chart.states[it].name));
                Err(format!(
                    "{} may be {first} or {second}; write which",
                    quoted(name)
                ))
            }
        }
    }
}
