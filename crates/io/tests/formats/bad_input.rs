use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

#[test]
fn a_partial_last_trace_loads_with_a_warning() {
    let bytes = dzt::file(b"");
    let survey = open(&[("a.DZT", &bytes[..bytes.len() - 3])]);
    assert_eq!(survey.channels()[0].traces(), 2);
    assert_says(&warnings(&survey), &["a.DZT", "partial last trace"]);
}

#[test]
fn refusals_name_the_file_and_the_cause() {
    let text = "not radar at all\n".repeat(300);
    let text = text.as_bytes();
    let mut absurd = dzt::file(b"");
    put(&mut absurd, 4, &[0xff, 0xff]);
    let nan = segy::file(true, 5, &f32::NAN.to_be_bytes(), 0);
    let huge = b"SAMPLES:4000000000000\nFREQUENCY:1000";
    let refuses = |files: &[(&str, &[u8])], causes: &[&str]| {
        assert_says(&refusal(files), &[files[0].0]);
        assert_says(&refusal(files), causes);
    };
    refuses(&[("a.DZT", b"")], &["empty"]);
    refuses(&[("a.DZT", text)], &["not a GSSI DZT"]);
    refuses(&[("a.DZT", &absurd)], &["no whole trace"]);
    refuses(&[("a.sgy", text)], &["not a SEG-Y"]);
    refuses(&[("a.sgy", &nan)], &["sample 0 of trace 0 is NaN"]);
    refuses(&[("a.dt", text)], &["not an IDS DT"]);
    refuses(&[("a.h5", text)], &["not an HDF5"]);
    refuses(&[("a.DT1", text)], &["header file a.HD is missing"]);
    refuses(&[("a.rad", text)], &["data file a.rd3 is missing"]);
    refuses(&[("a.rd3", text), ("a.rad", huge)], &["4000000000000 samples per trace"]);
    refuses(&[("a.gpz", b"PK\x03\x04")], &["zip file", "unpack"]);
    refuses(&[("a.xyz", text)], &[".xyz is unknown", ".dzt", ".rd3"]);
}

#[test]
fn content_identifies_a_file_whose_name_does_not() {
    assert_eq!(open(&[("line.001", &dzt::file(b""))]).format.unwrap(), "dzt");
    assert_eq!(open(&[("line", &segy::file(true, 8, &[0], 0))]).format.unwrap(), "segy");
}

#[test]
fn odd_names_open_from_disk_and_inputs_are_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [data, header, stored] =
        ["Línea 1.v2.RD3", "línea 1.v2.Rad", "a.h5"].map(|name| folder.path().join(name));
    std::fs::write(&data, mala::SAMPLES).unwrap();
    std::fs::write(&header, mala::RAD).unwrap();
    let survey = echolith_io::open(&header).unwrap();
    assert_eq!(survey.sources, [data, header]);

    echolith_io::save(&survey, &stored).unwrap();
    assert_says(
        &echolith_io::save(&echolith_io::open(&stored).unwrap(), &stored).unwrap_err().to_string(),
        &["is an input"],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_finite_samples_or_a_named_error(kind in 0..6usize, edits in prop::collection::vec((any::<usize>(), any::<u8>()), 1..40), cut in 0..40usize) {
        let mut files = match kind {
            0 => vec![("a.dzt", dzt::file(b"400MHz"))],
            1 => vec![("a.dt1", dt1::file(4)), ("a.hd", dt1::HD.into())],
            2 => vec![("a.rd3", mala::SAMPLES.into()), ("a.rad", mala::RAD.into())],
            3 => vec![("a.dt", ids::file())],
            4 => vec![("a.sgy", segy::file(false, 5, &[0; 4], -10))],
            _ => vec![("a.h5", survey_file::VERSION_1.into())],
        };
        let count = files.len();
        for (at, value) in edits {
            let bytes = &mut files[at % count].1;
            let at = at / count % bytes.len();
            bytes[at] = value;
        }
        let kept = files[0].1.len().saturating_sub(cut.saturating_sub(30));
        files[0].1.truncate(kept);
        match echolith_io::from_bytes(&files.iter().map(|(name, bytes)| (*name, bytes.as_slice())).collect::<Vec<_>>()) {
            Ok(survey) => prop_assert!(survey.channels()[0].samples().iter().all(|value| value.is_finite())),
            Err(error) => prop_assert!(error.to_string().starts_with("a.")),
        }
    }
}

#[test]
fn a_shape_beyond_the_written_chunks_is_refused() {
    let output = |fill: &dyn Fn(&mut hdf5_pure::DatasetBuilder)| {
        let mut file = hdf5_pure::FileBuilder::new();
        file.set_attr("Iterations", hdf5_pure::AttrValue::I64(100));
        file.set_attr("dt", hdf5_pure::AttrValue::F64(1e-11));
        let mut receivers = file.create_group("rxs");
        let mut receiver = receivers.create_group("rx1");
        fill(
            receiver
                .create_dataset("Ez")
                .with_chunks(&[100, 100])
                .with_deflate(hdf5_pure::DeflateLevel::Six),
        );
        receivers.add_group(receiver.finish());
        file.add_group(receivers.finish());
        file.finish().unwrap()
    };
    let packed =
        output(&|samples| _ = samples.with_f32_data(&[1.0; 50_000]).with_shape(&[100, 500]));
    assert!(packed.len() < 5000);
    assert_eq!(first(&[("a.h5", &packed)]).traces(), 500);
    let hollow = output(&|samples| {
        _ = samples.with_unallocated_storage(hdf5_pure::make_f32_type(), &[100, 500])
    });
    let refusal = echolith_io::from_bytes(&[("a.h5", &hollow)]).unwrap_err();
    assert_says(&refusal.to_string(), &["a.h5", "more than the file can hold"]);
}
