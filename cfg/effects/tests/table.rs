//! The built-in tables load, and a user's mistakes are named.

use threadchart_effects::{Library, LibraryConfig, Verb};
use threadchart_ir::{Language, Name};

fn load(user: &str) -> Result<Library, String> {
    let config: LibraryConfig = toml::from_str(user).unwrap();
    Library::load(&[Language::Java, Language::Rust], &config).map_err(|error| {
        format!(
            "{} at {}",
            error.message,
            user.get(error.span).unwrap_or("")
        )
    })
}

#[test]
fn a_users_type_inherits_and_adds_methods() {
    let library = load(
        r#"[[java]]
        types = ["acme.Mailbox"]
        extends = ["java.util.concurrent.BlockingQueue"]
        methods = { "post/1" = "send(this); this.item = arg0" }"#,
    )
    .unwrap();
    let root = library.builtins(Language::Java).root;
    let mailbox = library
        .descend(root, &["acme", "Mailbox"].map(Name::from))
        .unwrap();
    let verb = |name, arguments| {
        let method = library.method(mailbox, Name::from(name), arguments)?;
        library.scripts[method.script]
            .operations()
            .next()
            .map(|(verb, _)| verb)
    };
    assert_eq!(verb("post", 1), Some(Verb::Send));
    assert_eq!(verb("post", 2), None);
    assert_eq!(verb("take", 0), Some(Verb::Receive));
}

#[test]
fn mistakes_name_their_text_and_cause() {
    let error = |effects| {
        load(&format!(
            "[[rust]]\ntypes = ['a::B']\nmethods = {{ m = '{effects}' }}"
        ))
        .unwrap_err()
    };
    assert!(error("lock(this)").starts_with("`lock` is not an effect"));
    assert!(error("send(self)").starts_with("`self` is not `this`"));
    assert_eq!(
        error("return new(Nothing)"),
        "the table has no type `Nothing` at 'return new(Nothing)'"
    );
    assert!(error("send(this").starts_with("cannot read"));
}
