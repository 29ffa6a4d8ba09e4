//! Which methods a test framework runs, as far as their own file says.

use super::modifiers::Modifiers;
use crate::lowerer::{FILE_SCOPE, Lowerer};
use crate::node::{Node, Role};
use threadchart_ir::{Flags, Name, TypeDeclId, TypeRef};

const TEST_ANNOTATIONS: [&str; 5] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
];

impl<'t> Lowerer<'t> {
    /// Flags a test. JUnit 3's `setUp` and `tearDown` get the annotations that later took their place.
    pub(super) fn mark_test(&self, class: TypeDeclId, method: Node<'t>, modifiers: &mut Modifiers) {
        let name = method.child(Role::Name).map_or("", |it| it.text());
        let is_plain_procedure = || {
            modifiers.flags.contains(Flags::PUBLIC)
                && !modifiers.flags.intersects(Flags::STATIC | Flags::ABSTRACT)
                && (method.child(Role::Type)).is_some_and(|it| it.text() == "void")
        };
        // TestNG's mark on a class stands for all its methods that have no other role.
        let is_marked_by_class = || {
            has_test_annotation(&self.ir.types[class].attributes)
                && !(modifiers.annotations.iter())
                    .any(|it| it.starts_with("Before") || it.starts_with("After"))
        };
        if has_test_annotation(&modifiers.annotations)
            || (is_marked_by_class() || name.starts_with("test") && self.is_test_case(class))
                && is_plain_procedure()
        {
            modifiers.flags |= Flags::TEST | Flags::TEST_CODE;
        }
        let implied = match name {
            "setUp" => "Before",
            "tearDown" => "After",
            _ => return,
        };
        if self.is_test_case(class) {
            modifiers.annotations.push(Name::from(implied));
        }
    }

    /// Whether it extends JUnit 3's `TestCase`.
    fn is_test_case(&self, class: TypeDeclId) -> bool {
        let mut imports = self.ir.scopes[FILE_SCOPE].imports.iter();
        let superclass = self.ir.types[class].supertypes.first();
        match superclass.map(|&it| &self.ir.type_refs[it]) {
            Some(TypeRef::Named { path, .. })
                if path.last().is_some_and(|it| *it == "TestCase") =>
            {
                path[0] == "junit" || imports.any(|it| it.path[0] == "junit")
            }
            _ => false,
        }
    }
}

fn has_test_annotation(annotations: &[Name]) -> bool {
    (annotations.iter()).any(|name| TEST_ANNOTATIONS.contains(&name.as_str()))
}
