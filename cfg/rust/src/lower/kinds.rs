//! The grammar's node kinds and fields as enums, looked up by id.

use crate::scan::NO_ARGUMENTS;
use std::sync::LazyLock;
use threadchart_ir::Name;
use threadchart_syntax::{Node, intern};

macro_rules! grammar_names {
    ($enum:ident { $($variant:ident = $($name:literal)|+,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $enum {
            $($variant,)*
            Other,
        }

        impl $enum {
            fn named(name: Option<&str>) -> Self {
                match name {
                    $(Some($($name)|+) => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

grammar_names!(Kind {
    Error = "ERROR",
    // Items.
    Function = "function_item" | "function_signature_item",
    Struct = "struct_item" | "union_item",
    Enum = "enum_item",
    Trait = "trait_item",
    Impl = "impl_item",
    Module = "mod_item",
    ExternBlock = "foreign_mod_item",
    ExternCrate = "extern_crate_declaration",
    Use = "use_declaration",
    Const = "const_item",
    Static = "static_item",
    Alias = "type_item",
    // Their parts.
    Declarations = "declaration_list",

    Modifiers = "function_modifiers",
    Mutable = "mutable_specifier",
    Parameter = "parameter",
    SelfParameter = "self_parameter",
    VariadicParameter = "variadic_parameter",
    TypeParameter = "type_parameter",
    Where = "where_clause",
    NamedFields = "field_declaration_list",
    UseAs = "use_as_clause",
    UseList = "use_list",
    ScopedUseList = "scoped_use_list",
    UseWildcard = "use_wildcard",
    // Names and types.
    Identifier = "identifier" | "shorthand_field_identifier",
    SelfValue = "self",
    Segment = "type_identifier" | "super" | "crate",
    Scoped = "scoped_identifier" | "scoped_type_identifier",
    Generic = "generic_type" | "generic_type_with_turbofish",
    Turbofish = "generic_function" | "generic_pattern",
    Primitive = "primitive_type" | "never_type",
    UnitType = "unit_type",
    ReferenceType = "reference_type" | "pointer_type",
    ArrayType = "array_type",
    TupleType = "tuple_type",
    FunctionType = "function_type",
    TraitType = "abstract_type" | "dynamic_type",
    BoundedType = "bounded_type",
    HigherRanked = "higher_ranked_trait_bound",
    Bracketed = "bracketed_type",
    Qualified = "qualified_type",
    TypeBinding = "type_binding",
    NoType = "lifetime" | "use_bounds" | "removed_trait_bound" | "trait_bounds",
    // Statements and expressions.
    Empty = "empty_statement",
    Statement = "expression_statement",
    Let = "let_declaration",
    Block = "block",
    KeywordBlock = "unsafe_block" | "const_block" | "try_block" | "else_clause",
    AsyncBlock = "async_block" | "gen_block",
    Closure = "closure_expression",
    If = "if_expression",
    LetCondition = "let_condition",
    LetChain = "let_chain",
    Match = "match_expression",
    MatchArm = "match_arm",
    Loop = "loop_expression",
    While = "while_expression",
    For = "for_expression",
    Label = "label",
    Break = "break_expression",
    Continue = "continue_expression",
    Return = "return_expression",
    Yield = "yield_expression",
    Try = "try_expression",
    Await = "await_expression",
    Call = "call_expression",
    // No node of the grammar: a field that ends with `NO_ARGUMENTS`.
CallWithoutArguments = "",
Macro = "macro_invocation",
    Field = "field_expression",
    Index = "index_expression",
    Unary = "unary_expression",
    Reference = "reference_expression",
    Binary = "binary_expression",
    Assignment = "assignment_expression",
    CompoundAssignment = "compound_assignment_expr",
    Cast = "type_cast_expression",
    Range = "range_expression",
    Parenthesized = "parenthesized_expression",
    Tuple = "tuple_expression",
    Unit = "unit_expression",
    Array = "array_expression",
    StructValue = "struct_expression",
    FieldValue = "field_initializer",
    ShorthandValue = "shorthand_field_initializer",
    BaseValue = "base_field_initializer",
    Integer = "integer_literal",
    Negative = "negative_literal",
    Boolean = "boolean_literal",

    OtherLiteral = "float_literal" | "char_literal",
    // Patterns.
    TuplePattern = "tuple_pattern",
    SlicePattern = "slice_pattern",
    TupleStructPattern = "tuple_struct_pattern",
    StructPattern = "struct_pattern",
    FieldPattern = "field_pattern",
    RestPattern = "remaining_field_pattern",
    RefPattern = "ref_pattern",
    MutPattern = "mut_pattern",
    ReferencePattern = "reference_pattern",
    CapturedPattern = "captured_pattern",
    OrPattern = "or_pattern",
});

grammar_names!(Role {
    Alias = "alias",
    Alternative = "alternative",
    Argument = "argument",
    Arguments = "arguments",
    Body = "body",
    Bounds = "bounds",
    Condition = "condition",
    Consequence = "consequence",
    Element = "element",
    Field = "field",
    Function = "function",
    Left = "left",
    Length = "length",
    List = "list",
    Macro = "macro",
    Name = "name",
    Operator = "operator",
    Parameters = "parameters",
    Path = "path",
    Pattern = "pattern",
    ReturnType = "return_type",
    Right = "right",
    Trait = "trait",
    Type = "type",
    TypeArguments = "type_arguments",
    TypeParameters = "type_parameters",
    Value = "value",
});

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let grammar = crate::grammar();
    let name = |id| {
        grammar
            .node_kind_for_id(id)
            .filter(|_| grammar.node_kind_is_named(id))
    };
    (0..grammar.node_kind_count() as u16)
        .map(|id| Kind::named(name(id)))
        .collect()
});

static ROLES: LazyLock<Vec<Role>> = LazyLock::new(|| {
    let grammar = crate::grammar();
    let ids = 0..=grammar.field_count() as u16;
    ids.map(|id| Role::named(grammar.field_name_for_id(id)))
        .collect()
});

impl Kind {
    pub fn is_item(self) -> bool {
        (Self::Function as u8..=Self::Alias as u8).contains(&(self as u8))
    }

    pub fn is_literal(self) -> bool {
        (Self::Integer as u8..=Self::OtherLiteral as u8).contains(&(self as u8))
    }
}

/// A node read in terms of this grammar.
pub trait Syntax<'t>: Sized {
    fn form(self) -> Kind;
    fn role(self) -> Role;
    fn child(self, role: Role) -> Option<Self>;
    fn child_of(self, kind: Kind) -> Option<Self>;
    /// The named children of the child that has this role.
    fn list(self, role: Role) -> impl Iterator<Item = Self> + Clone;
    fn first(self) -> Option<Self>;
    fn has_token(self, text: &str) -> bool;
    /// What stands inside any number of parentheses.
    fn unparenthesized(self) -> Self;
    /// The text of a name, without `r#`. It may be a whole path.
    fn word(self) -> &'t str;
    fn name(self) -> Name;
}

impl<'t> Syntax<'t> for Node<'t> {
    fn form(self) -> Kind {
        match KINDS.get(usize::from(self.kind())) {
            Some(Kind::Field) if self.text().ends_with(NO_ARGUMENTS) => Kind::CallWithoutArguments,
            Some(&kind) => kind,
            None => Kind::Error,
        }
    }

    fn role(self) -> Role {
        ROLES[usize::from(self.field())]
    }

    fn child(self, role: Role) -> Option<Self> {
        self.children().find(|child| child.role() == role)
    }

    fn child_of(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.form() == kind)
    }

    fn list(self, role: Role) -> impl Iterator<Item = Self> + Clone {
        self.child(role).into_iter().flat_map(Node::named_children)
    }

    fn first(self) -> Option<Self> {
        self.named_children().next()
    }

    fn has_token(self, text: &str) -> bool {
        self.children()
            .any(|child| !child.is_named() && child.text() == text)
    }

    fn unparenthesized(mut self) -> Self {
        while self.form() == Kind::Parenthesized
            && let Some(inner) = self.first()
        {
            self = inner;
        }
        self
    }

    fn name(self) -> Name {
        intern(self.word())
    }

    fn word(self) -> &'t str {
        let text = self.text();
        let text = text.strip_prefix("r#").unwrap_or(text);
        text.strip_suffix(NO_ARGUMENTS).unwrap_or(text)
    }
}
