//! A skill's Markdown as markup that runs no script and loads nothing.
//!
//! What is not safe is shown as it was written, never dropped: the model will read it, so the person should too.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

const SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

pub fn to_html(source: &str) -> String {
    let mut parser = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter();
    let events = std::iter::from_fn(|| {
        let (event, range) = parser.next()?;
        Some(match event {
            Event::Start(tag) if stays_text(&tag) => {
                skip_to_the_end(parser.by_ref().map(|(event, _)| event));
                Event::Text(source[range].into())
            }
            other => harmless(other),
        })
    });
    let mut markup = String::new();
    html::push_html(&mut markup, events);
    markup
}

fn stays_text(tag: &Tag) -> bool {
    match tag {
        Tag::Image { .. } => true,
        // The renderer puts `mailto:` before these itself.
        Tag::Link { link_type: LinkType::Email, .. } => false,
        Tag::Link { dest_url, .. } => !SCHEMES.iter().any(|scheme| dest_url.to_ascii_lowercase().starts_with(scheme)),
        _ => false,
    }
}

/// Uses up the events of an element that has just started.
fn skip_to_the_end<'a>(events: impl Iterator<Item = Event<'a>>) {
    let mut depth = 1;
    for event in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 1 => return,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
}

fn harmless(event: Event) -> Event {
    match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
        // A block's language would become a class, and a column's alignment an inline style.
        Event::Start(Tag::HtmlBlock | Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
        Event::Start(Tag::Heading { level, .. }) => {
            Event::Start(Tag::Heading { level: lowered(level), id: None, classes: Vec::new(), attrs: Vec::new() })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lowered(level))),
        other => other,
    }
}

/// Below the page's own two levels of headings.
fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn ordinary_markdown_is_rendered_under_the_pages_headings() {
        assert_eq!(
            to_html("# Close\n\n- **Post** `2210`\n\n###### Last"),
            "<h3>Close</h3>\n<ul>\n<li><strong>Post</strong> <code>2210</code></li>\n</ul>\n<h6>Last</h6>\n"
        );
    }

    #[test]
    fn raw_html_is_shown_as_text() {
        assert_eq!(to_html("<script>a()</script>"), "<pre><code>&lt;script&gt;a()&lt;/script&gt;</code></pre>\n");
        assert_eq!(to_html("a <img src=x onerror=b()>"), "<p>a &lt;img src=x onerror=b()&gt;</p>\n");
        assert_eq!(to_html("a <!-- unseen -->"), "<p>a &lt;!-- unseen --&gt;</p>\n");
    }

    #[test]
    fn an_image_is_shown_as_written_and_never_loaded() {
        assert_eq!(to_html("![a *b*](https://a.example/c.png) d"), "<p>![a *b*](https://a.example/c.png) d</p>\n");
        assert_eq!(
            to_html("[![a](b.png)](https://a.example)"),
            "<p><a href=\"https://a.example\">![a](b.png)</a></p>\n"
        );
    }

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        for link in ["[a](http://a.example)", "[a](HTTPS://a.example)", "[a](mailto:a@a.example)", "<a@a.example>"] {
            assert!(to_html(link).contains("<a href="), "{link}");
        }
        for other in [
            "[a](javascript:b())",
            "[a](&#106;avascript:b())",
            "<javascript:b()>",
            "[a]\n\n[a]: data:text/html,b",
            "[a](//a.example)",
            "[a](/logout)",
            "[![a](b.png)](references/c.md)",
        ] {
            assert!(!to_html(other).contains("<a") && !to_html(other).contains("<img"), "{other}");
        }
        assert_eq!(to_html("[a](references/b.md)"), "<p>[a](references/b.md)</p>\n");
    }

    #[test]
    fn the_text_cannot_choose_a_style_or_a_class() {
        let markup = to_html("| a |\n|--:|\n| b |\n\n```c\tdialog\nd\n```");
        assert!(markup.contains("<td>b</td>") && !markup.contains("style") && !markup.contains("class"), "{markup}");
    }
}
