use std::fs;

use echolith_core::Progress;
use echolith_scene::{Recordings, vtk};
use hdf5_pure::{AttrValue, FileBuilder};
use ndarray::{Array3, s};

use crate::*;

/// Samples that spell their own place.
pub fn numbered(grid: &Grid, traces: &[usize]) -> Recordings {
    let shape = (traces.len(), grid.plan.channels, grid.plan.iterations);
    let samples = Array3::from_shape_fn(shape, |(t, channel, n)| {
        (traces[t] * 100_000 + channel * 1000 + n) as f32
    });
    Recordings { traces: traces.into(), samples }
}

pub const SCAN: &str = "#hertzian_dipole: z 0.15 0.2 0.2 pulse\n#rx: 0.19 0.2 0.2\n\
                        #rx: 0.21 0.2 0.2 far Hx Ez\n#src_steps: 0.02 0 0\n#rx_steps: 0.02 0 0";

#[test]
fn outputs_open_as_surveys() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scan.h5");
    for (planned, recorded, positions_m) in
        [(1, &[0][..], &[0.17][..]), (4, &[1, 2, 3], &[0.19, 0.21, 0.23])]
    {
        let grid = model(SCAN).build(&traces(planned)).unwrap();
        let recordings = numbered(&grid, recorded);
        gprmax::write_output(&grid, &recordings, &path, &[]).unwrap();
        let survey = echolith_io::open(&path).unwrap();
        let [near, far] = survey.channels() else { panic!("two receivers were written") };
        assert_eq!(near.samples(), recordings.samples.slice(s![.., 2, ..]));
        assert_eq!(far.samples(), recordings.samples.slice(s![.., 7, ..]));
        assert_eq!(near.line.positions_m, positions_m);
        assert_eq!(near.antenna.frequency_mhz, Some(500.0));
        assert!(gprmax::write_output(&grid, &numbered(&grid, &[4]), &path, &[]).is_err());
    }
}

#[test]
fn thousands_of_receivers_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("many.h5");
    let grid = build(&model("#rx_array: 0.1 0.1 0.1 0.29 0.29 0.19 0 0 0"));
    gprmax::write_output(&grid, &numbered(&grid, &[0]), &path, &[]).unwrap();
    let last = hdf5_pure::File::open(&path).unwrap().dataset("rxs/rx4000/Ex").unwrap().read_f32();
    assert_eq!(last.unwrap()[0], 3999.0 * 6000.0);
    let sample_bytes = (4 * grid.plan.channels * grid.plan.iterations) as u64;
    assert!(fs::metadata(&path).unwrap().len() < 2 * sample_bytes);
}

#[test]
fn exported_geometry_draws_the_same_grid() {
    let folder = tempfile::tempdir().unwrap();
    let grid = build(&model(round_trip::RUNNABLE));
    assert_eq!(grid.write_geometry_objects(folder.path(), &[]).unwrap().len(), 2);
    let text = format!("{HEADER}#geometry_objects_read: 0 0 0 saved.h5 saved_materials");
    let scene = read_in(folder.path(), &text).unwrap();
    assert_eq!(scene.source_files().len(), 3);
    assert_media(&build(&scene), |component, node| medium(&grid, component, node));
    let finer = read_in(folder.path(), &text.replace("0.01 0.01 0.01", "0.005 0.01 0.01"));
    assert!(finer.unwrap_err().to_string().contains("model.in:6: "));
}

#[test]
fn version_3_voxels_take_their_materials_from_commands() {
    let folder = tempfile::tempdir().unwrap();
    let list =
        "#material: 1 inf 1 0 pec\n#material: 7 0 1 0 wet\n#add_dispersion_debye: 1 3 1e-10 wet";
    fs::write(folder.path().join("list.txt"), list).unwrap();
    let read_cells = |cells: &[i16]| {
        let mut file = FileBuilder::new();
        file.set_attr("dx_dy_dz", AttrValue::F64Array(vec![0.01; 3]));
        file.create_dataset("data").with_i16_data(cells).with_shape(&[1, 1, 3]);
        fs::write(folder.path().join("old.h5"), file.finish().unwrap()).unwrap();
        let lines =
            "#box: 0 0 0 0.4 0.4 0.4 soil\n#geometry_objects_read: 0.2 0.2 0.2 old.h5 list.txt";
        read_in(folder.path(), &format!("{HEADER}{lines}"))
    };
    let grid = build(&read_cells(&[1, -1, 0]).unwrap());
    let names = [20, 21, 22]
        .map(|k| grid.material_names()[grid.cell_map.at([20, 20, k]) as usize].as_str());
    assert_eq!((names, grid.plan.max_poles), (["wet", "soil", "pec"], 1));
    assert!(
        read_cells(&[1, 2, 0]).unwrap_err().to_string().contains("old.h5: a voxel has material 2")
    );
}

#[test]
fn stl_files_are_read_and_holes_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("part.stl");
    let facets: Vec<_> = (octahedron([0.0; 3], 50.0).triangles_m.iter())
        .map(|corners| stl_io::Triangle {
            normal: stl_io::Normal::new([0.0; 3]),
            vertices: corners.map(|corner| stl_io::Vertex::new(corner.map(|c| c as f32))),
        })
        .collect();
    let stored = |facets: &[stl_io::Triangle]| {
        stl_io::write_stl(&mut fs::File::create(&path).unwrap(), facets.iter()).unwrap();
        Mesh::open_stl(&path, 0.001)
    };
    assert_eq!(stored(&facets).unwrap().placed_at([0.0; 3]).bounds_m(), [[0.0; 3], [0.1; 3]]);
    assert!(stored(&facets[1..]).unwrap_err().to_string().contains("3 edges border a hole"));
    fs::write(&path, "solid cut\nfacet normal 0 0").unwrap();
    assert!(Mesh::open_stl(&path, 1.0).is_err());
}

/// The XML of a `.vti` file, and the four-byte words of its first array.
fn parts(path: &Path) -> (String, Vec<[u8; 4]>) {
    let bytes = fs::read(path).unwrap();
    let start = bytes.windows(7).position(|window| window == b"\"raw\">_").unwrap() + 7;
    let (length, values) = bytes[start..].split_first_chunk().unwrap();
    let words = values[..u64::from_le_bytes(*length) as usize].as_chunks().0.to_vec();
    (String::from_utf8(bytes[..start].into()).unwrap(), words)
}

#[test]
fn images_run_along_x_first_and_escape_their_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("field.vti");
    let field = Array3::from_shape_fn((2, 1, 3), |(i, _, k)| (10 * i + k) as f32);
    vtk::write_image(&path, &[], [0.0; 3], [0.5; 3], &[("<\"E\">", field.view())]).unwrap();
    let (xml, words) = parts(&path);
    assert!(
        xml.contains(r#"WholeExtent="0 2 0 1 0 3""#) && xml.contains("&#60;&#34;E&#34;&#62;"),
        "{xml}"
    );
    assert_eq!(
        words.into_iter().map(f32::from_le_bytes).collect::<Vec<_>>(),
        [0.0, 10.0, 1.0, 11.0, 2.0, 12.0]
    );
    assert!(vtk::write_image(&path, &[], [0.0; 3], [0.5; 3], &[]).is_err());
}

#[test]
fn a_geometry_view_samples_its_block() {
    let folder = tempfile::tempdir().unwrap();
    let grid = build(&model(
        "#box: 0 0 0 0.4 0.4 0.2 soil\n#geometry_view: 0 0 0.1 0.1 0.1 0.35 0.1 0.1 0.05 column n",
    ));
    let (_, words) = parts(&grid.write_geometry_views(folder.path(), &[]).unwrap()[0]);
    assert_eq!(words.into_iter().map(u32::from_le_bytes).collect::<Vec<_>>(), [2, 2, 1, 1, 1]);
}

#[test]
fn a_missing_python_says_how_to_get_gprmax() {
    let folder = tempfile::tempdir().unwrap();
    let [python, output] = ["no-python", "out.h5"].map(|name| folder.path().join(name));
    let refusal = gprmax::run(&model(SCAN), &traces(1), &python, &output, &Progress::default());
    assert!(refusal.unwrap_err().to_string().contains("pip install gprmax"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
