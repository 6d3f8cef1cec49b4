//! XML whose nesting is bounded.

/// Real files have a few elements to a point. The parser recurses, so depth is capped.
const MAX_XML_DEPTH: usize = 64;

pub(crate) fn parse(text: &str) -> Result<roxmltree::Document<'_>, String> {
    let mut depth = 0usize;
    for tag in text.split('<').skip(1) {
        let tag = tag.split('>').next().unwrap_or_default();
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_XML_DEPTH {
            return Err(format!("elements nest more than {MAX_XML_DEPTH} deep"));
        }
    }
    roxmltree::Document::parse(text.trim_start()).map_err(|cause| format!("not valid XML: {cause}"))
}
