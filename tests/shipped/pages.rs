//! The README and the pages under `docs/`, as Markdown.

use crate::in_checkout;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;

#[derive(Default)]
pub struct Page {
    /// From the root of the checkout.
    pub path: String,
    pub blocks: Vec<Block>,
    /// Code within a sentence or a table.
    pub spans: Vec<String>,
    /// Where its links and images lead.
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

pub struct Block {
    pub language: String,
    /// The file that the reader is to save it as, from a `title="…"` after the language.
    pub file: Option<String>,
    pub text: String,
    /// That of the opening fence.
    pub line: usize,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let files = fs::read_dir(in_checkout("docs")).unwrap();
        let paths = files.map(|it| format!("docs/{}", it.unwrap().file_name().display()));
        let mut paths = Vec::from_iter(paths.filter(|it| it.ends_with(".md")));
        paths.push("README.md".to_owned());
        paths.sort();
        paths.iter().map(|it| Self::read(it)).collect()
    }

    pub fn read(path: &str) -> Self {
        let source = fs::read_to_string(in_checkout(path)).unwrap();
        let mut page = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        // Since the start of the last heading or block.
        let mut text = String::new();
        let mut info = String::new();
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Text(words) => text += &words,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.to_string());
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&text),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    info = match kind {
                        CodeBlockKind::Fenced(info) => info.to_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push(Block {
                    language: info.split(' ').next().unwrap().to_owned(),
                    file: info.split('"').nth(1).map(Into::into),
                    text: text.clone(),
                    line: source[..range.start].matches('\n').count() + 1,
                }),
                _ => {}
            }
        }
        page
    }

    /// The text of each block in `language`.
    pub fn code(&self, language: &str) -> impl Iterator<Item = &str> {
        let blocks = self.blocks.iter().filter(move |it| it.language == language);
        blocks.map(|it| it.text.as_str())
    }

    /// Its commands measure, on inputs that are large or not in the checkout.
    pub fn is_of_benchmarks(&self) -> bool {
        self.path == "docs/performance.md"
    }

    /// As GitHub names them.
    fn add_anchor(&mut self, heading: &str) {
        let mut name = heading.to_lowercase().replace(' ', "-");
        name.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
        let numbered = (1..).map(|number| format!("{name}-{number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        let free = names.find(|it| !self.anchors.contains(it)).unwrap();
        self.anchors.push(free);
    }
}
