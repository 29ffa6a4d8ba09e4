//! Ids that depend on what the source says, and not on where or how it is laid out.

use crate::{Criterion, Kind, RequirementId};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};
use threadchart_ir::{
    Body, FileId, FileIr, Function, FunctionId, FunctionRef, IndexVec, ScopeKind, SourceFile, Span,
    Terminator, TypeRef, Workspace,
};
use threadchart_pcfg::{Point, Site, tokens};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How many of a construct's first tokens identify it.
const IDENTIFYING_TOKENS: usize = 24;

/// The identity of a file, a function or a construct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Anchor(u64);

impl Anchor {
    pub fn with(self, text: &str) -> Self {
        // A string literal that spans lines has the line ends of its checkout.
        if text.contains('\r') {
            return self.with(&text.replace('\r', ""));
        }
        Self(xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    fn with_number(self, number: u64) -> Self {
        Self(xxh3_64_with_seed(&number.to_le_bytes(), self.0))
    }

    /// Takes the tokens before any block or closure body, whose contents are other constructs.
    /// Commas and semicolons are left out, since formatters add and remove them.
    pub fn with_construct(mut self, source: &str) -> Self {
        let (mut previous, mut kept) = ("", 0);
        for token in tokens(source).map(|token| token.text) {
            match (previous, token) {
                _ if kept == IDENTIFYING_TOKENS => break,
                (_, "{") | ("-" | "=", ">") | ("" | "(" | "," | "=" | "move", "|") => break,
                (_, "," | ";") => {}
                _ => (self, kept) = (self.with(token), kept + 1),
            }
            previous = token;
        }
        self
    }
}

pub fn requirement_id(criterion: Criterion, kind: Kind, anchors: &[Anchor]) -> RequirementId {
    let start = Anchor::default().with(criterion.name()).with(kind.name());
    RequirementId(
        anchors
            .iter()
            .fold(start, |all, it| all.with_number(it.0))
            .0,
    )
}

/// The id for a requirement that `earlier` others would share one with.
pub fn successor(id: RequirementId, earlier: u64) -> RequirementId {
    RequirementId(Anchor(id.0).with_number(earlier).0)
}

/// Tells equal anchors apart by the order in which they come.
#[derive(Default)]
pub struct Ordinals(FxHashMap<Anchor, u64>);

impl Ordinals {
    pub fn next(&mut self, anchor: Anchor) -> Anchor {
        let count = self.0.entry(anchor).or_default();
        *count += 1;
        anchor.with_number(*count)
    }
}

pub struct Anchors {
    workspace: Arc<Workspace>,
    files: IndexVec<FileId, (Anchor, OnceLock<FileAnchors>)>,
}

struct FileAnchors {
    functions: IndexVec<FunctionId, FunctionAnchors>,
    /// By the outermost function around them, so that a closure needs no identity of its own.
    constructs: FxHashMap<(FunctionId, Span), Anchor>,
    /// The same for statements and for decisions, which are each counted among themselves.
    written: [FxHashMap<(FunctionId, Span), Anchor>; 2],
}

#[derive(Clone, Copy)]
pub enum Written {
    Statement,
    Decision,
}

#[derive(Clone, Copy)]
struct FunctionAnchors {
    own: Anchor,
    outermost: FunctionId,
}

impl Anchors {
    pub fn new(workspace: &Arc<Workspace>) -> Self {
        let mut ordinals = Ordinals::default();
        let files = workspace.files.iter();
        let files =
            files.map(|file| (ordinals.next(file_anchor(workspace, file)), OnceLock::new()));
        Self {
            workspace: Arc::clone(workspace),
            files: files.collect(),
        }
    }

    pub fn file(&self, file: FileId) -> Anchor {
        self.files[file].0
    }

    pub fn function(&self, at: FunctionRef) -> Anchor {
        self.of_file(at.file).functions[at.function].own
    }

    /// A span that is no construct, such as the function's name, stands for the function.
    pub fn construct(&self, at: FunctionRef, span: Span) -> Anchor {
        let file = self.of_file(at.file);
        let function = file.functions[at.function];
        let found = file.constructs.get(&(function.outermost, span));
        found.copied().unwrap_or(function.own)
    }

    pub fn written(&self, at: FunctionRef, kind: Written, span: Span) -> Anchor {
        let file = self.of_file(at.file);
        let function = file.functions[at.function];
        let found = file.written[kind as usize].get(&(function.outermost, span));
        found.copied().unwrap_or(function.own)
    }

    pub fn site(&self, site: Site) -> Anchor {
        match site.point {
            Point::Entry => self.function(site.function).with("entry"),
            Point::Exit => self.function(site.function).with("exit"),
            Point::Instruction(id) => {
                let body = &self.workspace.function(site.function).body;
                self.construct(site.function, body.instructions[id].span)
            }
        }
    }

    /// One anchor for each of the file's switched-off spans.
    pub fn switched_off(&self, id: FileId) -> Vec<Anchor> {
        let file = &self.workspace.files[id];
        let mut ordinals = Ordinals::default();
        let texts = file
            .ir
            .switched_off
            .iter()
            .map(|span| span.text(&file.text));
        texts
            .map(|text| ordinals.next(self.file(id).with_construct(text)))
            .collect()
    }

    fn of_file(&self, file: FileId) -> &FileAnchors {
        let (anchor, inside) = &self.files[file];
        inside.get_or_init(|| FileAnchors::new(*anchor, &self.workspace.files[file]))
    }
}

/// Its package, and its path from the source root: the same in any checkout and working directory.
fn file_anchor(workspace: &Workspace, file: &SourceFile) -> Anchor {
    let parts: Vec<_> = file.path.iter().map(|it| it.to_string_lossy()).collect();
    let is_root = |part: &str| matches!(part, "src" | "examples" | "tests" | "benches");
    let package = workspace.packages.get(file.package);
    let package = package.filter(|package| !package.crates.is_empty());
    let root = package.and_then(|_| parts.iter().rposition(|part| is_root(part)));
    let path = &parts[root.unwrap_or(parts.len().saturating_sub(1))..];
    let names = package.map(|package| package.name.as_str()).into_iter();
    let names = names.chain(file.ir.package.iter().map(|name| name.as_str()));
    names
        .chain(path.iter().map(|part| &**part))
        .fold(Anchor::default(), Anchor::with)
}

impl FileAnchors {
    fn new(anchor: Anchor, file: &SourceFile) -> Self {
        let scopes = scope_anchors(anchor, &file.ir);
        let mut ordinals = Ordinals::default();
        let mut functions: IndexVec<FunctionId, FunctionAnchors> = IndexVec::new();
        let (mut spans, mut statements, mut decisions) = (Vec::new(), Vec::new(), Vec::new());
        for (id, function) in file.ir.functions.iter_enumerated() {
            let outermost = function.enclosing.map_or(id, |it| functions[it].outermost);
            let own = match function.enclosing {
                Some(_) => functions[outermost].own.with(&function.name),
                None => with_signature(scopes[function.scope.index()], function, &file.text),
            };
            functions.push(FunctionAnchors {
                own: ordinals.next(own),
                outermost,
            });
            for_each_construct(&function.body, |span| spans.push((outermost, span)));
            if let Some(anatomy) = &function.body.anatomy {
                statements.extend(anatomy.statements.iter().map(|it| (outermost, it.span)));
                decisions.extend(anatomy.decisions.iter().map(|it| (outermost, it.span)));
            }
        }
        let number = |mut spans: Vec<(FunctionId, Span)>, mut ordinals: Ordinals| {
            spans.retain(|(_, span)| !span.is_empty());
            spans.sort_unstable();
            spans.dedup();
            let anchors = spans.into_iter().map(|(function, span)| {
                let own = functions[function].own;
                (
                    (function, span),
                    ordinals.next(own.with_construct(span.text(&file.text))),
                )
            });
            anchors.collect()
        };
        Self {
            constructs: number(spans, ordinals),
            written: [statements, decisions].map(|it| number(it, Ordinals::default())),
            functions,
        }
    }
}

fn scope_anchors(file: Anchor, ir: &FileIr) -> Vec<Anchor> {
    let type_name = |id| match &ir.type_refs[id] {
        TypeRef::Named { path, .. } => path.last().map_or("", |name| name.as_str()),
        _ => "",
    };
    let mut anchors: Vec<Anchor> = Vec::with_capacity(ir.scopes.len());
    for scope in &ir.scopes {
        let outer = scope.parent.map_or(file, |parent| anchors[parent.index()]);
        anchors.push(match scope.kind {
            ScopeKind::File => outer,
            ScopeKind::Module(name) => outer.with(&name),
            ScopeKind::Type(id) => outer.with(&ir.types[id].name),
            ScopeKind::Function(id) => outer.with(&ir.functions[id].name),
            ScopeKind::Impl(id) => {
                let block = &ir.impls[id];
                outer
                    .with(type_name(block.subject))
                    .with(block.of_trait.map_or("", type_name))
            }
        });
    }
    anchors
}

fn with_signature(scope: Anchor, function: &Function, text: &str) -> Anchor {
    if function.name.is_empty() {
        return scope.with(&format!("{:?}", function.kind));
    }
    let header = Span::new(function.name_span.end, function.span.end).text(text);
    let header = tokens(header).map(|token| token.text);
    let header = header.take_while(|&token| !matches!(token, ")" | "{" | ";" | "="));
    header
        .filter(|&token| token != ",")
        .fold(scope.with(&function.name), Anchor::with)
}

fn for_each_construct(body: &Body, mut visit: impl FnMut(Span)) {
    body.instructions.iter().for_each(|it| visit(it.span));
    for block in &body.blocks {
        visit(block.terminator_span);
        if let Terminator::Switch { arms, .. } = &block.terminator {
            arms.iter().for_each(|arm| visit(arm.span));
        }
    }
}
