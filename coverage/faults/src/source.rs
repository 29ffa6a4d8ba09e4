//! The functions, fields and constants of one file, and which of them are production code.

use crate::syntax::{Node, Syntax};
use crate::{java, rust};
use rustc_hash::FxHashMap;
use threadchart_ir::{CrateKind, FileId, Flags, FunctionRef, Language, Location, SourceFile, Span};
use threadchart_pcfg::{Pcfg, Standing};

/// Of syntax within one member. Copies grow with its square.
const DEEPEST: u32 = 256;

pub struct Source<'a> {
    pub pcfg: &'a Pcfg,
    pub id: FileId,
    pub file: &'a SourceFile,
    pub syntax: &'a Syntax<'a>,
    /// In order. One may lie in another.
    pub members: Vec<Member<'a>>,
    pub gaps: Vec<(Location, String)>,
}

/// A function, a field, a constant or an initialiser block.
pub struct Member<'a> {
    pub node: Node<'a>,
    pub name: Node<'a>,
    /// The name of the type that it belongs to, or nothing.
    pub owner: &'a str,
    pub function: Option<FunctionRef>,
    pub is_function: bool,
    /// Each parameter's type, as spelled.
    pub parameters: Vec<String>,
    /// A function's result, or the type of a field.
    pub declared: String,
    pub flags: Flags,
    pub is_production: bool,
    pub time: Time,
}

/// When a member is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    Run,
    Compile,
    /// A `const fn`.
    Either,
}

impl<'a> Source<'a> {
    pub fn new(pcfg: &'a Pcfg, id: FileId, syntax: &'a Syntax<'a>) -> Self {
        let file = &pcfg.workspace.files[id];
        let describe = match file.language {
            Language::Java => java::member,
            Language::Rust => rust::member,
        };
        let mut source = Self {
            pcfg,
            id,
            file,
            syntax,
            members: Vec::new(),
            gaps: Vec::new(),
        };
        let (declared, is_production) = (source.declarations(), source.is_production());
        let test_classes = java::test_classes(file, syntax.root());
        let is_macro = source.crate_root().text.contains("#[proc_macro");
        for mut member in syntax.root().subtree().filter_map(describe) {
            let known = declared.get(&member.name.start());
            let around = || {
                member
                    .node
                    .ancestors()
                    .find_map(|it| declared.get(&it.child("name")?.start()))
            };
            let outside = Flags::TEST_CODE | Flags::GENERATED | Flags::NOT_BUILT;
            member.function = known.and_then(|it| it.1);
            member.is_production = is_production
                && !test_classes
                    .iter()
                    .any(|it| it.contains(member.node.span()))
                && !known
                    .or_else(around)
                    .is_some_and(|it| it.0.intersects(outside))
                && (member.function).is_none_or(|it| pcfg.standing(it) == Standing::Required);
            member.flags = known.map_or(Flags::empty(), |it| it.0);
            if is_macro && file.language == Language::Rust {
                member.time = Time::Compile;
            }
            if let Some(reason) = flaw(member.node).filter(|_| member.is_production) {
                let gap = format!("`{}` has no mutants: {reason}", source.name_of(&member));
                source
                    .gaps
                    .push((source.location(member.name.start()), gap));
                member.is_production = false;
            }
            source.members.push(member);
        }
        source
    }

    pub fn location(&self, offset: u32) -> Location {
        let file = self.id;
        Location { file, offset }
    }

    pub fn name_of(&self, member: &Member) -> String {
        let separator = match (member.owner, self.file.language) {
            ("", _) => "",
            (_, Language::Java) => ".",
            (_, Language::Rust) => "::",
        };
        let is_block = !member.name.kind().ends_with("identifier");
        let name = if is_block {
            "initializer"
        } else {
            member.name.text()
        };
        format!("{}{separator}{name}", member.owner)
    }

    /// The innermost member around the node.
    pub fn member_at(&self, node: Node) -> Option<&Member<'a>> {
        let after = self
            .members
            .partition_point(|it| it.node.start() <= node.start());
        let mut earlier = self.members[..after].iter().rev();
        earlier.find(|it| it.node.span().contains(node.span()))
    }

    /// The nodes of a member that are in no other, nor under a `cfg` that is switched off.
    pub fn nodes_of(&self, member: &Member<'a>) -> impl Iterator<Item = Node<'a>> {
        let own = member.node;
        own.subtree().filter(move |node| {
            let is_off = |span: &Span| span.contains(node.span());
            self.member_at(*node).is_some_and(|it| it.node == own)
                && !self.file.ir.switched_off.iter().any(is_off)
        })
    }

    /// The flags of each function, type, field and constant, by where its name is.
    fn declarations(&self) -> FxHashMap<u32, (Flags, Option<FunctionRef>)> {
        let ir = &self.file.ir;
        let mut all = FxHashMap::default();
        for declared in &ir.types {
            let around = ir.scopes[declared.inner].flags;
            all.insert(declared.name_span.start, (declared.flags | around, None));
            let inherited = around | declared.flags & (Flags::TEST_CODE | Flags::NOT_BUILT);
            let fields = declared.fields.iter();
            all.extend(fields.map(|it| (it.name_span.start, (it.flags | inherited, None))));
        }
        for constant in &ir.statics {
            let flags = constant.field.flags | ir.scopes[constant.scope].flags;
            all.insert(constant.field.name_span.start, (flags, None));
        }
        for at in self.pcfg.functions_in(self.id) {
            let function = self.pcfg.workspace.function(at);
            if !function.name.is_empty() && !function.flags.contains(Flags::SYNTHETIC) {
                all.entry(function.name_span.start)
                    .or_insert((function.flags, Some(at)));
            }
        }
        all
    }

    fn crate_root(&self) -> &'a SourceFile {
        &self.pcfg.workspace.files[self.pcfg.crate_roots[self.id]]
    }

    /// Cargo's examples and build scripts are no part of what its tests judge.
    fn is_production(&self) -> bool {
        let (root, package) = (self.crate_root(), self.file.package);
        let mut crates = self.pcfg.workspace.packages[package].crates.iter();
        let is_program = crates.any(|it| {
            it.file == self.pcfg.crate_roots[self.id]
                && matches!(it.kind, CrateKind::Program | CrateKind::Example)
        });
        let folders = root.path.ancestors().skip(1).take(2);
        let mut folders = folders.take_while(|it| !it.ends_with("src"));
        let is_aside =
            root.path.ends_with("build.rs") || folders.any(|it| it.ends_with("examples"));
        let flags = self.pcfg.file_flags[self.id];
        // With no manifest, only its name tells a program of tests.
        let stem = self
            .file
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let is_named_test = self.pcfg.workspace.packages[package].crates.is_empty()
            && stem.split('_').any(|it| matches!(it, "test" | "tests"));
        let is_left_out = is_named_test || flags.intersects(Flags::TEST_CODE | Flags::NOT_BUILT);
        self.file.in_scope && !(self.file.in_tests || is_left_out || is_program && is_aside)
    }
}

impl<'a> Member<'a> {
    /// A field, until more is said.
    pub fn new(node: Node<'a>, name: Node<'a>, owner: &'a str, declared: String) -> Self {
        Self {
            node,
            name,
            owner,
            function: None,
            is_function: false,
            parameters: Vec::new(),
            declared,
            flags: Flags::empty(),
            is_production: false,
            time: Time::Run,
        }
    }

    pub fn name(&self) -> &'a str {
        self.name.text()
    }

    pub fn body(&self) -> Option<Node<'a>> {
        self.node.child("body")
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(Flags::STATIC) || self.node.kind() == "static_initializer"
    }
}

fn flaw(member: Node) -> Option<String> {
    let errors = &member.syntax().errors;
    if errors.iter().any(|it| member.span().contains(*it)) {
        return Some("its syntax could not be read".to_owned());
    }
    let is_too_deep = member.subtree().any(|it| it.depth() > DEEPEST);
    is_too_deep.then(|| format!("it nests over {DEEPEST} levels deep"))
}
