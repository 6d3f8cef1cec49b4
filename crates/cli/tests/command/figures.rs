//! `plot` for reports and papers.

use crate::Folder;

#[test]
fn a_figure_has_its_size_on_paper_in_every_format() {
    let folder = Folder::with_sample("roots.h5");
    let plot = "plot roots.h5 --recipe default --permittivity 3 --size-mm 127,63.5 --title <a>~&~Ωμ --hyperbola 1.5,4";
    folder.succeed(&format!("{plot} --dpi 200 -o a.png"));
    let png = folder.read("a.png");
    assert_eq!(png[16..24], [1000u32, 500].map(u32::to_be_bytes).concat());
    assert!(png.windows(8).any(|bytes| bytes == [*b"pHYs", 7874u32.to_be_bytes()].concat()));

    folder.succeed(&format!("{plot} -o a.SVG"));
    let svg = String::from_utf8(folder.read("a.SVG")).unwrap();
    for part in [
        r#"width="127mm" height="63.5mm""#,
        "&lt;a&gt; &amp; Ωμ",
        "Time (ns)",
        "Depth (m) at 0.173 m/ns",
        "Amplitude",
        "<image ",
    ] {
        assert!(svg.contains(part), "{part}");
    }
    folder.succeed(&format!("{plot} -o a.pdf"));
    let pdf = String::from_utf8_lossy(&folder.read("a.pdf")).into_owned();
    assert!(
        pdf.starts_with("%PDF")
            && pdf.contains("/MediaBox [0 0 360 180]")
            && pdf.contains("DejaVuSans")
    );
}

#[test]
fn each_option_changes_the_picture_and_bad_ones_are_named() {
    let (folder, mut seen) = (Folder::with_sample("roots.h5"), Vec::new());
    for option in [
        "",
        "--colormap seismic",
        "--clip 90",
        "--wiggle",
        "--trace 5",
        "--trace 65",
        "--no-colorbar",
        "--velocity-scan 0.1,0.17",
    ] {
        folder.succeed(&format!("plot roots.h5 -o a.png --step background --title roots {option}"));
        assert!(!seen.contains(&folder.read("a.png")), "{option}");
        seen.push(folder.read("a.png"));
    }
    for (option, cause) in [
        ("--trace 131", "0 to 130"),
        ("--clip 0", "percentile"),
        ("--size-mm 5,5", "30 to 5000 mm"),
        ("--size-mm 3000,3000", "10000"),
        ("--hyperbola 1,4", "--permittivity"),
        ("--hyperbola 1,0.1,0.1", "time zero"),
    ] {
        folder.refuse(&format!("plot roots.h5 -o b.png {option}"), &[cause]);
    }
}
