//! Drawings, rasters and reports, as other programs read them.

use echolith::field::{Body, Frame, SampleSite};

use crate::Folder;

const LABEL: &str = "=Gås <b>&\"6\" 50%%d";

/// Seven lines on level ground 120 m up, turned 16 degrees from east, over one pipe.
fn site(epsg: Option<u32>, origin_m: [f64; 2]) -> Folder {
    let (folder, frame) = (Folder::new(), Frame { origin_m, axis: [0.96, 0.28] });
    let ends_m = [[1.5, -9.0], [1.5, 9.0]].map(|end| frame.place(end)).map(|[x, y]| [x, y, 0.65]);
    let mut ground = SampleSite::Grid.ground();
    ground.bodies = vec![Body { ends_m, radius_m: 0.05, reflectivity: -1.0 }];
    for index in 0..7u32 {
        let track = Vec::from_iter(
            (0..121).map(|trace| frame.place([0.025 * f64::from(trace), 0.5 * f64::from(index)])),
        );
        let mut line = ground.record(&track, index.into());
        (line.line.epsg, line.line.elevations_m) = (epsg, vec![120.0; 121]);
        echolith::save(&line.into(), folder.path(format!("site/<b>&{index}.h5"))).unwrap();
        folder.write(
            format!("picks/<b>&{index}.h5.targets.csv"),
            format!("x_m\ttime_ns\tlabel\n1.4\t18\t{LABEL}\n"),
        );
    }
    folder
}

#[test]
#[ignore = "needs ezdxf, pyogrio, pyproj, rasterio, shapely and VTK in ECHOLITH_PYTHON"]
fn other_programs_find_the_exports_where_they_belong() {
    for (epsg, origin_m) in [(25832, [512_300.0, 5_403_200.0]), (2263, [301_000.0, 64_000.0])] {
        let folder = site(Some(epsg), origin_m);
        folder.succeed("pipes site --picks picks -o pipes --export dxf,kml,geojson,tiff,html");
        let slices =
            "slices site --velocity 0.1 --migrate --range 0.5,0.7 --thickness 0.2 --export tiff";
        folder.succeed(&format!("{slices} --cell 0.02 -o cut"));
        folder.succeed(&format!("{slices} --line-axes -o turned"));
        let output = std::process::Command::new(
            std::env::var_os("ECHOLITH_PYTHON").unwrap_or("python3".into()),
        )
        .args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/exports.py"),
            &epsg.to_string(),
            LABEL,
        ])
        .current_dir(&folder.root)
        .output()
        .unwrap();
        assert!(output.status.success(), "{epsg}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn every_job_gives_every_export_or_says_what_it_lacks() {
    let folder = site(None, [100.0, 200.0]);
    for (job, stem) in
        [("locate", "targets"), ("roots", "roots"), ("cover", "cover"), ("slices", "slices")]
    {
        folder.succeed(&format!(
            "{job} site --epsg 25832 -o {job} --export dxf,kml,geojson,tiff,html"
        ));
        let names = folder.names_in(job);
        for ending in ["dxf", "kml", "geojson", "html"] {
            assert!(names.contains(&format!("{stem}.{ending}")), "{job}: {names:?}");
        }
        assert!(names.iter().any(|name| name.ends_with(".tif")), "{job}");
    }
    folder.refuse("pipes site -o out --export kml", &["--epsg"]);
    folder.refuse("slices site --line-spacing 0.5 -o out --export kml", &["--coordinates"]);
    assert!(!folder.path("out").exists());
    folder.ends("pipes site --export dxf", 2, "--output");
}
