//! A report that needs no other file, and runs no script.

use base64::prelude::*;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A piece of a report. All its text is escaped.
pub(crate) enum Part {
    Heading(String),
    Subheading(String),
    Text(String),
    List(Vec<String>),
    /// Its first row holds the headings.
    Table(Vec<Vec<String>>),
    /// What it shows, and its PNG file.
    Picture(String, Vec<u8>),
}

const STYLE: &str = "
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1b1b; max-width: 1200px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { border-bottom: 1px solid #bbb; margin-top: 1.8em }
h2, h3 { break-after: avoid }
img { max-width: 100%; break-inside: avoid }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1em 0 }
th, td { padding: 0.2em 0.6em; text-align: right; border-bottom: 1px solid #ddd }
th { border-color: #555; vertical-align: bottom }
tr { break-inside: avoid }
footer { color: #666; margin-top: 3em }
";

pub(super) fn page(title: &str, parts: &[Part]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (title) }
                @for part in parts { (markup(part)) "\n" }
                footer { "Made by Echolith " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    page.into()
}

fn markup(part: &Part) -> Markup {
    match part {
        Part::Heading(text) => html! { h2 { (text) } },
        Part::Subheading(text) => html! { h3 { (text) } },
        Part::Text(text) => html! { p { (text) } },
        Part::List(items) => html! { ul { @for item in items { li { (item) } } } },
        Part::Table(rows) => html! {
            table {
                thead { @for row in rows.iter().take(1) { tr { @for cell in row { th { (cell) } } } } }
                tbody { @for row in rows.iter().skip(1) { tr { @for cell in row { td { (cell) } } } } }
            }
        },
        Part::Picture(caption, png) => {
            html! { p { img alt=(caption) src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) }; } }
        }
    }
}
