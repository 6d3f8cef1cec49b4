//! The track of a hand-held receiver.

use roxmltree::Node;

/// Its points as a table, with elevations if each has one. A file with no track gives its route.
pub(super) fn rows(text: &str) -> Result<String, String> {
    let document = crate::xml::parse(text)?;
    let named =
        |name| Vec::from_iter(document.descendants().filter(|node| node.has_tag_name(name)));
    let tracks = named("trk").len();
    if tracks > 1 {
        return Err(format!("it holds {tracks} tracks; save the one of this line alone"));
    }
    let points = named(if tracks == 1 { "trkpt" } else { "rtept" });
    let number =
        |text: Option<&str>| text?.trim().parse::<f64>().ok().filter(|value| value.is_finite());
    let elevation =
        |point: &Node| number(point.children().find(|node| node.has_tag_name("ele"))?.text());
    let has_elevations = points.iter().all(|point| elevation(point).is_some());
    let mut rows = String::from(if has_elevations { "lat,lon,elevation" } else { "lat,lon" });
    for (count, point) in (1..).zip(&points) {
        let [Some(north), Some(east)] = ["lat", "lon"].map(|name| number(point.attribute(name)))
        else {
            return Err(format!("its point {count} has no latitude or longitude"));
        };
        rows += &format!("\n{north:?},{east:?}");
        rows.extend(
            elevation(point).filter(|_| has_elevations).map(|metres| format!(",{metres:?}")),
        );
    }
    if points.len() < 2 {
        Err("it holds no track or route of two points or more".into())
    } else {
        Ok(rows)
    }
}
