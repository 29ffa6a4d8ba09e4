//! A file's declarations and blocks as text, for snapshots and debugging.

use crate::*;

/// Lists the declarations of a file, then each function with the blocks that its entry reaches.
///
/// Temporaries are `t3`; a variable whose name is taken is `name'3`; a name that is not a local is
/// `$name`; `@12` is a line of `text`.
pub fn listing(ir: &FileIr, text: &str) -> String {
    let file = FileListing {
        ir,
        text,
        line_index: LineIndex::new(text),
    };
    let mut lines = Vec::new();
    file.declarations(&mut lines);
    for (id, function) in ir.functions.iter_enumerated() {
        lines.push(String::new());
        FunctionListing::new(&file, function).write(id, &mut lines);
    }
    lines.join("\n").trim_start().to_owned() + "\n"
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// Nothing, if `inside` is empty.
fn around(before: &str, inside: impl ToString, after: &str) -> String {
    match inside.to_string() {
        inside if inside.is_empty() => inside,
        inside => format!("{before}{inside}{after}"),
    }
}

fn marks(flags: Flags, attributes: &[Name]) -> String {
    let flags = flags.iter_names().map(|(name, _)| name.to_lowercase());
    let attributes = attributes.iter().map(|name| format!("#{name}"));
    around(" [", joined(flags.chain(attributes), " "), "]")
}

struct FileListing<'a> {
    ir: &'a FileIr,
    text: &'a str,
    line_index: LineIndex,
}

impl FileListing<'_> {
    fn declarations(&self, lines: &mut Vec<String>) {
        let ir = self.ir;
        if !ir.package.is_empty() {
            lines.push(format!("package {}", joined(&ir.package, ".")));
        }
        for gap in &ir.gaps {
            lines.push(format!("gap: {}{}", gap.reason, self.at(gap.span.start)));
        }
        for span in &ir.switched_off {
            lines.push(format!("switched off{}", self.at(span.start)));
        }
        for (id, scope) in ir.scopes.iter_enumerated() {
            self.scope(id, scope, lines);
        }
        for file in &ir.module_files {
            let paths = around(" = ", joined(&file.paths, " | "), "");
            let (scope, marks) = (self.prefix(file.scope), marks(file.flags, &[]));
            lines.push(format!("mod {scope}{}{paths}{marks};", file.name));
        }
        for alias in &ir.aliases {
            let generics = around("<", joined(&alias.generics, ", "), ">");
            let (scope, target) = (self.prefix(alias.scope), self.written(alias.target));
            lines.push(format!("alias {scope}{}{generics} = {target}", alias.name));
        }
        for item in &ir.statics {
            let initializer = item.initializer.map(|id| format!(" = f{}", id.raw()));
            let (scope, field) = (self.prefix(item.scope), self.field(&item.field));
            lines.push(format!(
                "static {scope}{field}{}",
                initializer.unwrap_or_default()
            ));
        }
    }

    fn scope(&self, id: ScopeId, scope: &Scope, lines: &mut Vec<String>) {
        let (prefix, generics) = (self.prefix(id), self.generics(id));
        let name = prefix.trim_end_matches('.');
        match scope.kind {
            ScopeKind::File | ScopeKind::Function(_) => {}
            ScopeKind::Module(_) => lines.push(format!("mod {name}{}", marks(scope.flags, &[]))),
            ScopeKind::Impl(_) => lines.push(format!("impl{generics} {name}")),
            ScopeKind::Type(declared) => {
                let declared = &self.ir.types[declared];
                lines.push(format!(
                    "{} {name}{generics}{}{}",
                    format!("{:?}", declared.kind).to_lowercase(),
                    around(": ", self.all_written(&declared.supertypes, ", "), ""),
                    marks(declared.flags, &declared.attributes),
                ));
                for field in &declared.fields {
                    lines.push(format!("  {}", self.field(field)));
                }
                for variant in &declared.variants {
                    let fields = joined(variant.fields.iter().map(|field| self.field(field)), ", ");
                    lines.push(format!("  | {}{}", variant.name, around("(", fields, ")")));
                }
            }
        }
        for import in &scope.imports {
            let binds = match import.binds {
                None => ".*".to_owned(),
                Some(name) if import.path.last() == Some(&name) => String::new(),
                Some(name) => format!(" as {name}"),
            };
            let (path, marks) = (joined(&import.path, "."), marks(import.flags, &[]));
            let place = around(" in ", name, "");
            lines.push(format!("import {path}{binds}{marks}{place}"));
        }
    }

    fn field(&self, field: &Field) -> String {
        format!(
            "{}: {}{}{}",
            field.name,
            self.written(field.declared),
            around(" = ", joined(field.literal, ""), ""),
            marks(field.flags, &field.attributes)
        )
    }

    fn generics(&self, scope: ScopeId) -> String {
        let generics = self.ir.scopes[scope].generics.iter().map(|generic| {
            let bounds = around(": ", self.all_written(&generic.bounds, " + "), "");
            format!("{}{bounds}", generic.name)
        });
        around("<", joined(generics, ", "), ">")
    }

    /// The scopes from the file down to `scope`, each followed by a dot.
    fn prefix(&self, scope: ScopeId) -> String {
        let outwards = std::iter::successors(Some(scope), |&id| self.ir.scopes[id].parent);
        let mut names: Vec<_> = outwards
            .map(|id| match self.ir.scopes[id].kind {
                ScopeKind::File => String::new(),
                ScopeKind::Module(name) => format!("{name}."),
                ScopeKind::Type(id) => format!("{}.", self.class(Class::Declared(id))),
                ScopeKind::Function(id) => format!("f{}.", id.raw()),
                ScopeKind::Impl(id) => {
                    let block = &self.ir.impls[id];
                    let of_trait = around(" as ", self.all_written(&block.of_trait, ""), "");
                    format!("({}{of_trait}).", self.written(block.subject))
                }
            })
            .collect();
        names.reverse();
        names.concat()
    }

    fn class(&self, class: Class) -> String {
        match class {
            Class::Written(id) => self.written(id),
            Class::Declared(id) if self.ir.types[id].name.is_empty() => {
                format!("anonymous{}", id.raw())
            }
            Class::Declared(id) => self.ir.types[id].name.to_string(),
        }
    }

    fn all_written<'t>(&self, ids: impl IntoIterator<Item = &'t TypeRefId>, by: &str) -> String {
        joined(ids.into_iter().map(|&id| self.written(id)), by)
    }

    fn written(&self, id: TypeRefId) -> String {
        match &self.ir.type_refs[id] {
            TypeRef::Named { path, arguments } => {
                joined(path, ".") + &around("<", self.all_written(arguments, ", "), ">")
            }
            TypeRef::Primitive(name) => name.to_string(),
            TypeRef::Array(element) => format!("{}[]", self.written(*element)),
            TypeRef::Tuple(parts) => format!("({})", self.all_written(parts, ", ")),
            TypeRef::Reference(target) => format!("&{}", self.written(*target)),
            TypeRef::Function { parameters, result } => {
                let result = around(" -> ", self.all_written(result, ""), "");
                format!("fn({}){result}", self.all_written(parameters, ", "))
            }
            TypeRef::Bounds(bounds) => format!("dyn {}", self.all_written(bounds, " + ")),
            TypeRef::AsTrait { subject, as_trait } => {
                format!("<{}>", self.all_written([subject, as_trait], " as "))
            }
            TypeRef::Unknown => "?".to_owned(),
        }
    }

    fn path(&self, path: ItemPath) -> String {
        around("", self.all_written(&path.qualifier, ""), "::") + &path.name
    }

    fn at(&self, offset: u32) -> String {
        format!(" @{}", self.line_index.position(self.text, offset).line)
    }

    /// The source under `span`, on one line and cut short.
    fn quote(&self, span: Span) -> String {
        let words = joined(span.text(self.text).split_whitespace().take(40), " ");
        match words.char_indices().nth(40) {
            Some((cut, _)) => format!("{}…", &words[..cut]),
            None => words,
        }
    }
}

struct FunctionListing<'a> {
    file: &'a FileListing<'a>,
    function: &'a Function,
    names: IndexVec<LocalId, String>,
}

impl<'a> FunctionListing<'a> {
    fn new(file: &'a FileListing<'a>, function: &'a Function) -> Self {
        let mut taken = rustc_hash::FxHashSet::default();
        let locals = function.body.locals.iter_enumerated();
        let names = locals
            .map(|(id, local)| match local.name {
                None => format!("t{}", id.raw()),
                Some(name) if taken.insert(name) => name.to_string(),
                Some(name) => format!("{name}'{}", id.raw()),
            })
            .collect();
        Self {
            file,
            function,
            names,
        }
    }

    fn write(&self, id: FunctionId, lines: &mut Vec<String>) {
        let (file, function, body) = (self.file, self.function, &self.function.body);
        let name = match function.kind {
            FunctionKind::Named => function.name.to_string(),
            kind => format!("<{kind:?}>"),
        };
        let signature: Vec<_> = body.receiver.iter().chain(&body.parameters).collect();
        let has_own_scope = function.inner != function.scope;
        lines.push(format!(
            "f{} {}{name}{}({}){}{}{}{}",
            id.raw(),
            file.prefix(function.scope),
            joined(has_own_scope.then(|| file.generics(function.inner)), ""),
            joined(signature.iter().map(|&&local| self.declared(local)), ", "),
            around(" -> ", file.all_written(&function.result, ""), ""),
            marks(function.flags, &function.attributes),
            joined(function.enclosing.map(|f| format!(" in f{}", f.raw())), ""),
            file.at(function.name_span.start),
        ));
        let others = body.locals.iter_enumerated().filter(|(id, local)| {
            (local.declared.is_some() || local.captures.is_some()) && !signature.contains(&id)
        });
        let others = joined(others.map(|(id, _)| self.declared(id)), ", ");
        if !others.is_empty() {
            lines.push(format!("  locals {others}"));
        }
        for id in self.reachable() {
            let block = &body.blocks[id];
            let unwind = block.unwind.map(|to| format!(" (unwind b{})", to.raw()));
            let mut label = format!("b{}{}:", id.raw(), unwind.unwrap_or_default());
            let steps = body
                .instructions_of(id)
                .map(|(_, instruction)| self.op(&instruction.op) + &file.at(instruction.at));
            for step in steps.chain([self.terminator(block)]) {
                lines.push(format!("  {label:4} {step}"));
                label.clear();
            }
        }
    }

    /// In reverse postorder, which is near the order of the source.
    fn reachable(&self) -> Vec<BlockId> {
        let blocks = &self.function.body.blocks;
        let mut seen = vec![false; blocks.len()];
        let mut pending = Vec::from_iter(blocks.first().map(|_| (Body::ENTRY, false)));
        let mut order = Vec::new();
        while let Some((id, finished)) = pending.pop() {
            if finished {
                order.push(id);
            } else if !std::mem::replace(&mut seen[id.index()], true) {
                pending.push((id, true));
                let next = blocks[id].successors().chain(blocks[id].unwind);
                pending.extend(next.map(|next| (next, false)));
            }
        }
        order.reverse();
        order
    }

    /// `name: Type`, and `^3` if it captures local 3 of the enclosing function.
    fn declared(&self, id: LocalId) -> String {
        let local = &self.function.body.locals[id];
        let captures = joined(local.captures.map(|outer| format!("^{}", outer.raw())), "");
        let declared = around(": ", self.file.all_written(&local.declared, ""), "");
        format!("{}{captures}{declared}", self.names[id])
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Local(local) => self.names[local].clone(),
            Operand::Integer(value) => value.to_string(),
            Operand::Boolean(value) => value.to_string(),
            Operand::Text(id) => format!("\"{}\"", self.file.quote(self.file.ir.texts[id])),
            Operand::Null => "null".to_owned(),
            Operand::Other => "_".to_owned(),
        }
    }

    fn operands(&self, operands: &[Operand]) -> String {
        joined(operands.iter().map(|&operand| self.operand(operand)), ", ")
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Local(local) => self.names[local].clone(),
            Place::Field { base, name } => format!("{}.{name}", self.names[base]),
            Place::Variant {
                base,
                variant,
                name,
            } => {
                let variant = self.file.path(variant);
                format!("({} as {variant}).{name}", self.names[base])
            }
            Place::Element { base, index } => {
                format!("{}[{}]", self.names[base], self.operand(index))
            }
            Place::Deref(base) => format!("*{}", self.names[base]),
            Place::Named(path) => format!("${}", self.file.path(path)),
        }
    }

    fn pattern(&self, pattern: Pattern) -> String {
        match pattern {
            Pattern::Type(id) => format!("type {}", self.file.written(id)),
            Pattern::Named(path) => self.file.path(path),
            Pattern::Literal(value) => self.operand(value),
            Pattern::Success => "success".to_owned(),
            Pattern::Other => "shape".to_owned(),
        }
    }

    fn callee(&self, callee: Callee) -> String {
        match callee {
            Callee::Method { receiver, name } => format!("{}.{name}", self.names[receiver]),
            Callee::Named(path) => self.file.path(path),
            Callee::Value(local) => format!("({})", self.names[local]),
            Callee::SuperMethod(name) => format!("super.{name}"),
            Callee::SuperConstructor => "super".to_owned(),
            Callee::OwnConstructor => "this".to_owned(),
            Callee::Initializer(id) => format!("initialize f{}", id.raw()),
        }
    }

    fn op(&self, op: &Op) -> String {
        let (file, names) = (self.file, &self.names);
        let value = match op {
            Op::Assign { value, .. } => self.operand(*value),
            Op::Read { place, .. } => self.place(*place),
            Op::Write { place, value } => {
                format!("{} = {}", self.place(*place), self.operand(*value))
            }
            Op::Borrow { place, mutable, .. } => {
                let sign = if *mutable { "&mut " } else { "&" };
                format!("{sign}{}", self.place(*place))
            }
            Op::Compute {
                operator, operands, ..
            } => format!("{operator:?}({})", self.operands(operands)),
            Op::Cast { value, to, .. } => {
                format!("{} as {}", self.operand(*value), file.written(*to))
            }
            Op::Test { value, pattern, .. } => {
                format!("{} is {}", names[*value], self.pattern(*pattern))
            }
            Op::Call {
                callee, arguments, ..
            } => format!("{}({})", self.callee(*callee), self.operands(arguments)),
            Op::New {
                class,
                outer,
                arguments,
                ..
            } => {
                let outer = joined(outer.map(|outer| format!("{}.", names[outer])), "");
                let arguments = self.operands(arguments);
                format!("{outer}new {}({arguments})", file.class(*class))
            }
            Op::Struct {
                path, fields, rest, ..
            } => {
                let fields = fields
                    .iter()
                    .map(|(name, value)| format!("{name}: {}", self.operand(*value)));
                let rest = rest.map(|rest| format!("..{}", names[rest]));
                let fields = joined(fields.chain(rest), ", ");
                format!("{} {{ {fields} }}", file.path(*path))
            }
            Op::Sequence { kind, items, .. } => match (kind, self.operands(items)) {
                (SequenceKind::Tuple, items) => format!("({items})"),
                (SequenceKind::Array(element), items) => {
                    format!(
                        "{}[{items}]",
                        around("", file.all_written(element, ""), " ")
                    )
                }
                (SequenceKind::Range { inclusive: true }, items) => format!("range[{items}]"),
                (SequenceKind::Range { inclusive: false }, items) => format!("range[{items})"),
            },
            Op::Closure {
                function, moves, ..
            } => {
                let moves = if *moves { "move " } else { "" };
                format!("{moves}closure f{}", function.raw())
            }
            Op::Next { more, source, .. } => {
                format!("next {}, more in {}", names[*source], names[*more])
            }
            Op::Await { future, .. } => format!("await {}", self.operand(*future)),
            Op::Unwrap { value, .. } => format!("unwrap {}", names[*value]),
            Op::ClassLiteral { class, .. } => format!("{}.class", file.class(*class)),
            Op::OuterThis { class, .. } => format!("{}.this", file.written(*class)),
            Op::MonitorEnter { monitor } => format!("enter {}", names[*monitor]),
            Op::MonitorExit { monitor } => format!("exit {}", names[*monitor]),
            Op::Drop { local } => format!("drop {}", names[*local]),
            Op::Opaque { name, mentions, .. } => {
                let mentions = joined(mentions.iter().map(|&local| &names[local]), ", ");
                format!("{name}!({mentions})")
            }
        };
        joined(op.dest().map(|dest| format!("{} = ", names[dest])), "") + &value
    }

    fn terminator(&self, block: &Block) -> String {
        let (file, span) = (self.file, block.terminator_span);
        let step = match &block.terminator {
            Terminator::Jump(target) => format!("goto b{}", target.raw()),
            Terminator::Branch {
                condition,
                then,
                otherwise,
                decision,
            } => {
                let whole = (*decision != span).then(|| format!(" of `{}`", file.quote(*decision)));
                format!(
                    "if {} b{} else b{} `{}`{}",
                    self.operand(*condition),
                    then.raw(),
                    otherwise.raw(),
                    file.quote(span),
                    whole.unwrap_or_default()
                )
            }
            Terminator::Switch {
                kind,
                subject,
                arms,
            } => {
                let arms = arms.iter().map(|arm| {
                    let patterns = arm.patterns.iter().map(|&pattern| self.pattern(pattern));
                    let default = arm.patterns.is_empty().then(|| "else".to_owned());
                    let patterns = joined(patterns.chain(default), " | ");
                    format!("{patterns} => b{}", arm.target.raw())
                });
                let (subject, arms) = (self.operand(*subject), joined(arms, ", "));
                format!("switch {kind:?} {subject} {{ {arms} }}")
            }
            Terminator::Return(Operand::Other) => "return".to_owned(),
            Terminator::Return(value) => format!("return {}", self.operand(*value)),
            Terminator::Throw(value) => format!("throw {}", self.operand(*value)),
            Terminator::Unreachable => "unreachable".to_owned(),
        };
        step + &joined((!span.is_empty()).then(|| file.at(span.start)), "")
    }
}
