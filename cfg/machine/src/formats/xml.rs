//! Indented XML, element by element.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};
use std::io::{self, BufWriter, Write};

pub(super) struct Document<W: Write> {
    writer: Writer<BufWriter<W>>,
    /// Not written yet, because it is one tag if nothing comes into it.
    opened: Option<Element>,
}

pub(super) struct Element(BytesStart<'static>);

impl Element {
    pub fn new(name: &'static str) -> Self {
        Self(BytesStart::new(name))
    }

    /// An empty value gives no attribute.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.0.push_attribute((name, value));
        }
        self
    }

    pub fn with_some(self, name: &str, value: Option<impl ToString>) -> Self {
        self.with(name, &value.map(|it| it.to_string()).unwrap_or_default())
    }
}

impl<W: Write> Document<W> {
    pub fn write(
        out: W,
        root: Element,
        content: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut document = Self {
            writer: Writer::new_with_indent(BufWriter::new(out), ' ', 2),
            opened: None,
        };
        let declaration = BytesDecl::new("1.0", Some("UTF-8"), None);
        document.put(Event::Decl(declaration))?;
        document.nest(root, content)?;
        let mut out = document.writer.into_inner();
        writeln!(out)?;
        out.flush()
    }

    pub fn leaf(&mut self, element: Element) -> io::Result<()> {
        self.put(Event::Empty(element.0))
    }

    pub fn text(&mut self, element: Element, text: &str) -> io::Result<()> {
        self.nest(element, |xml| xml.put(Event::Text(BytesText::new(text))))
    }

    pub fn nest(
        &mut self,
        element: Element,
        content: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.flush_opened()?;
        let end = element.0.to_end().into_owned();
        self.opened = Some(element);
        content(self)?;
        match self.opened.take() {
            Some(element) => self.leaf(element),
            None => self.put(Event::End(end)),
        }
    }

    /// An element with a child for each item.
    pub fn list<T>(
        &mut self,
        element: Element,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.nest(element, |xml| {
            items.into_iter().try_for_each(|item| write(xml, item))
        })
    }

    fn put(&mut self, event: Event) -> io::Result<()> {
        self.flush_opened()?;
        self.writer.write_event(event)
    }

    fn flush_opened(&mut self) -> io::Result<()> {
        let opened = self.opened.take();
        opened.map_or(Ok(()), |it| self.writer.write_event(Event::Start(it.0)))
    }
}
