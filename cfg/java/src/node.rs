//! Syntax nodes, with the grammar's kind and field ids turned into enums.

use std::sync::LazyLock;
use threadchart_ir::Name;
use threadchart_syntax as syntax;

/// Declares an enum, and the function from the grammar's names to it.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $(= $spelling:pat)?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* Other }

        impl $name {
            fn spelled(spelling: &str) -> Self {
                match spelling {
                    $($($spelling => Self::$variant,)?)*
                    _ => Self::Other,
                }
            }
        }
    };
}

vocabulary! {
    /// The nodes and tokens that lowering tells apart.
    Kind {
        Error,

        Module = "module_declaration",
        Package = "package_declaration",
        Import = "import_declaration",
        Asterisk = "asterisk",
        Class = "class_declaration",
        Interface = "interface_declaration" | "annotation_type_declaration",
        Enum = "enum_declaration",
        Record = "record_declaration",
        Superclass = "superclass",
        Interfaces = "super_interfaces" | "extends_interfaces",
        ClassBody = "class_body",
        EnumMembers = "enum_body_declarations",
        EnumConstant = "enum_constant",
        Variables = "field_declaration" | "constant_declaration" | "local_variable_declaration",
        Declarator = "variable_declarator",
        Method = "method_declaration" | "annotation_type_element_declaration",
        Constructor = "constructor_declaration",
        CompactConstructor = "compact_constructor_declaration",
        StaticBlock = "static_initializer",
        Parameter = "formal_parameter",
        SpreadParameter = "spread_parameter",

        Modifiers = "modifiers",
        Annotation = "annotation" | "marker_annotation",
        Public = "public",
        Protected = "protected",
        Private = "private",
        Abstract = "abstract",
        Static = "static",
        Final = "final",
        Volatile = "volatile",
        SynchronizedKeyword = "synchronized",

        Primitive = "void_type" | "integral_type" | "floating_point_type" | "boolean_type",
        TypeName = "type_identifier",
        ScopedName = "scoped_type_identifier" | "scoped_identifier",
        GenericType = "generic_type",
        ArrayType = "array_type",
        AnnotatedType = "annotated_type",
        Wildcard = "wildcard",
        TypeBound = "type_bound",
        OpenBracket = "[",

        Block = "block" | "constructor_body",
        ExpressionStatement = "expression_statement",
        Labeled = "labeled_statement",
        If = "if_statement",
        While = "while_statement",
        Do = "do_statement",
        For = "for_statement",
        ForEach = "enhanced_for_statement",
        Assert = "assert_statement",
        Break = "break_statement",
        Continue = "continue_statement",
        Return = "return_statement",
        Yield = "yield_statement",
        Throw = "throw_statement",
        Synchronized = "synchronized_statement",
        Try = "try_statement" | "try_with_resources_statement",
        Catch = "catch_clause",
        CatchParameter = "catch_formal_parameter",
        CatchType = "catch_type",
        Finally = "finally_clause",
        ConstructorCall = "explicit_constructor_invocation",

        Switch = "switch_expression",
        SwitchRule = "switch_rule",
        SwitchLabel = "switch_label",
        Guard = "guard",
        Pattern = "pattern",
        TypePattern = "type_pattern" | "record_pattern_component",
        RecordPattern = "record_pattern",

        Identifier = "identifier",
        This = "this",
        Super = "super",
        Integer = "decimal_integer_literal" | "hex_integer_literal" | "octal_integer_literal"
            | "binary_integer_literal",
        Real = "decimal_floating_point_literal" | "hex_floating_point_literal",
        Quoted = "character_literal",
        True = "true",
        False = "false",
        Null = "null_literal",
        Parenthesized = "parenthesized_expression",
        Assignment = "assignment_expression",
        Update = "update_expression",
        Binary = "binary_expression",
        Unary = "unary_expression",
        Ternary = "ternary_expression",
        InstanceOf = "instanceof_expression",
        Cast = "cast_expression",
        Lambda = "lambda_expression",
        MethodReference = "method_reference",
        FieldAccess = "field_access",
        ArrayAccess = "array_access",
        Call = "method_invocation",
        New = "object_creation_expression",
        NewKeyword = "new",
        NewArray = "array_creation_expression",
        Length = "dimensions_expr",
        ArrayInitializer = "array_initializer",
        ClassLiteral = "class_literal",

        Assign = "=",
        And = "&&",
        Or = "||",
        Not = "!",
        Plus = "+" | "+=" | "++",
        Minus = "-" | "-=" | "--",
        Times = "*",
        ShiftLeft = "<<",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
    }
}

vocabulary! {
    /// What a node is to its parent: the grammar's fields.
    Role {
        Alternative = "alternative",
        Arguments = "arguments",
        Array = "array",
        Body = "body",
        Condition = "condition",
        Consequence = "consequence",
        Constructor = "constructor",
        Dimensions = "dimensions",
        Element = "element",
        Field = "field",
        Index = "index",
        Init = "init",
        Left = "left",
        Name = "name",
        Object = "object",
        Operand = "operand",
        Operator = "operator",
        Parameters = "parameters",
        Pattern = "pattern",
        Resources = "resources",
        Right = "right",
        Type = "type",
        TypeParameters = "type_parameters",
        Update = "update",
        Value = "value",
    }
}

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let grammar = crate::grammar();
    let names = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
    names
        .map(|name| name.map_or(Kind::Other, Kind::spelled))
        .collect()
});

static ROLES: LazyLock<[Role; 256]> = LazyLock::new(|| {
    let grammar = crate::grammar();
    std::array::from_fn(|id| {
        grammar
            .field_name_for_id(id as u16)
            .map_or(Role::Other, Role::spelled)
    })
});

impl Kind {
    pub fn declares_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Interface | Self::Enum | Self::Record
        )
    }

    pub fn is_literal(self) -> bool {
        matches!(
            self,
            Self::Integer | Self::Real | Self::Quoted | Self::True | Self::False | Self::Null
        )
    }

    pub fn is_type(self) -> bool {
        matches!(
            self,
            Self::Primitive
                | Self::TypeName
                | Self::ScopedName
                | Self::GenericType
                | Self::ArrayType
                | Self::AnnotatedType
                | Self::Wildcard
        )
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t>(syntax::Node<'t>);

impl<'t> From<syntax::Node<'t>> for Node<'t> {
    fn from(node: syntax::Node<'t>) -> Self {
        Self(node)
    }
}

impl<'t> std::ops::Deref for Node<'t> {
    type Target = syntax::Node<'t>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Node<'_> {
    pub fn kind(self) -> Kind {
        KINDS
            .get(usize::from(self.0.kind()))
            .copied()
            .unwrap_or(Kind::Error)
    }

    pub fn role(self) -> Role {
        ROLES[usize::from(self.0.field())]
    }

    pub fn name(self) -> Name {
        syntax::intern(self.0.text())
    }

    /// Its children, tokens included.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.0.children().map(Self)
    }

    /// Its children, without punctuation and keywords.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        self.0.named_children().map(Self)
    }

    /// The parts that the parser did not skip.
    pub fn sound_parts(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|part| part.kind() != Kind::Error)
    }

    pub fn first_part(self) -> Option<Self> {
        self.sound_parts().next()
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.0.descendants().map(Self)
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.all(role).next()
    }

    pub fn all(self, role: Role) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Self> {
        self.all_of_kind(kind).next()
    }

    pub fn all_of_kind(self, kind: Kind) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub fn operator(self) -> Kind {
        self.child(Role::Operator).map_or(Kind::Other, Self::kind)
    }

    pub fn without_parentheses(mut self) -> Self {
        while self.kind() == Kind::Parenthesized
            && let Some(inner) = self.first_part()
        {
            self = inner;
        }
        self
    }
}
