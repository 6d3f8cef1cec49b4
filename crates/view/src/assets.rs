//! The files of the page, built into the program.

macro_rules! page {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &page![
    "api.js",
    "app.js",
    "axes.js",
    "colours.js",
    "dom.js",
    "edits.js",
    "export.js",
    "gestures.js",
    "icon.svg",
    "index.html",
    "keys.js",
    "layout.css",
    "lines.js",
    "load.js",
    "main.js",
    "plan.js",
    "radargram.js",
    "raster.js",
    "site.js",
    "steps.js",
    "surface.js",
    "table.js",
    "tasks.js",
    "theme.css",
    "tools.js",
    "types.js",
];

/// The media type and the text.
pub fn get(name: &str) -> Option<(&'static str, &'static str)> {
    let name = if name.is_empty() { "index.html" } else { name };
    let (_, text) = FILES.iter().find(|file| file.0 == name)?;
    let kind = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, text))
}
