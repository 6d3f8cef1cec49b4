use echolith_uwb::classify::Family;
use echolith_uwb::learn::{Dataset, Features, Labelling, Labels, Model, Training};
use echolith_uwb::simulate::{Place, Scene, recordings};
use echolith_uwb::{Log, Scan};

fn outdoors(features: Features, scans: usize, seed: u64) -> Dataset {
    let recordings = recordings(Place::Outdoor, Labelling::Risk, scans, seed);
    Dataset::new(&recordings, features, Labelling::Risk).unwrap()
}

#[test]
fn outdoors_the_best_classifier_carries_over_to_other_sites_and_survives_saving() {
    let [known, unseen] = [1, 2].map(|seed| outdoors(Features::Edge, 2000, seed));
    let trained = Training::default().run(&known, Some(&unseen)).unwrap();
    assert!(trained.best().test >= Some(0.95), "{trained}");
    println!("{trained}");
    assert_eq!(trained.train_rows, 200);

    let folder = tempfile::tempdir().unwrap();
    for candidate in trained.candidates() {
        candidate.model.save(folder.path().join("model"), &[]).unwrap();
        assert!(Model::open(folder.path().join("model")).unwrap() == candidate.model);
    }
    let (model, mut other) = (&trained.best().model, Scene::new(Place::Outdoor, 9, 0.2));
    assert_eq!(model.predict(&other.log()).unwrap()[..4], [None, None, Some(0), Some(0)]);
    let blind =
        Log::from_iter(other.log().raw().map(|scan| Scan { samples: vec![0; 480], ..*scan }));
    assert!(model.predict(&blind).unwrap().iter().all(Option::is_none));
    other.window.start_ps += 1000;
    assert!(model.predict(&other.log()).unwrap_err().to_string().contains("from 13300 ps"));
}

#[test]
fn the_papers_filter_serves_forests_and_not_linear_classifiers() {
    let [known, unseen] = [1, 2].map(|seed| outdoors(Features::Motion, 2000, seed));
    let families = vec![Family::LinearSvc, Family::ExtraTrees];
    let trained = Training { families, ..Default::default() }.run(&known, Some(&unseen)).unwrap();
    let [linear, trees] = [0, 1].map(|at| trained.candidates()[at].test.unwrap());
    assert!(linear < 0.6 && trees > 0.9, "{trained}");
}

#[test]
fn a_model_of_version_1_opens_and_damaged_ones_are_refused() {
    let text = include_str!("model_v1.json");
    let like = Scene::new(Place::Outdoor, 0, 0.04).log().first_raw().unwrap().clone();
    let log: Log = [[0, 90], [0, 130]]
        .map(|samples| Scan { samples: samples.into(), ..like.clone() })
        .into_iter()
        .collect();
    let predict = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Model::open(&file).and_then(|model| model.predict(&log)).map_err(|error| error.to_string())
    };
    assert_eq!(predict(text), Ok(vec![Some(0), Some(3)]));
    for (from, to, cause) in [
        ("\"version\": 1", "\"version\": 2", "version 2"),
        ("\"above\": 2", "\"above\": 0", "damaged"),
        ("\"feature\": 1", "\"feature\": 2", "damaged"),
        ("[0, 3]", "[0]", "damaged"),
        ("\"width\": 2", "\"width\": 3", "damaged"),
        ("echolith-uwb-model", "other", "not a whole model"),
    ] {
        assert!(predict(&text.replace(from, to)).unwrap_err().contains(cause), "{to}");
    }
}

#[test]
fn label_tables_are_read_as_people_save_them() {
    let log = Scene::new(Place::Outdoor, 0, 0.1).log();
    let labels = |text: &str, logs: usize| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let attached = Labels::open(&file, Labelling::Risk, None)
            .and_then(|table| table.attach(vec![log.clone(); logs]));
        attached
            .map(|mut recordings| recordings.remove(0).labels)
            .map_err(|error| error.to_string())
    };
    for text in [
        "scan,risk\n0,1\n2,3",
        "Day 1\r\n\r\nRisk; Scan ;Radar\r\n3;2;100\r\n;1;100\r\n1;0;100\r\n2;0;7\r\n",
    ] {
        assert_eq!(labels(text, 1), Ok(vec![Some(1), None, Some(3)]));
    }
    for (text, logs, cause) in [
        ("scan,risk\n0,1\n1,high", 1, "line 3: risk is \"high\""),
        ("scan,risk\n0,1\n0,2", 1, "line 3: scan 0 already"),
        ("scan,risk\n3,1", 1, "past the end"),
        ("scan,cell\n0,1", 1, "scan and risk"),
        ("radar,scan,risk\n7,0,1", 1, "no label for radar 100"),
        ("scan,risk\n0,1", 2, "cannot tell two logs apart"),
    ] {
        assert!(labels(text, logs).unwrap_err().contains(cause), "{text}");
    }
}
