//! A train that moves towards a wagon.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use echolith_core::statistics::median;
use echolith_uwb::link::{Replay, Session};
use echolith_uwb::simulate::{Intruder, Person, Place, Ride, Scene};
use echolith_uwb::{
    Approach, ApproachOptions, Fault, Gap, Line, Log, Odometer, Scan, Seen, State, calibrate,
};

use crate::damage::Damage;
use crate::rides::{Score, follow};

fn gaps_of(scans: &[Scan]) -> Vec<Gap> {
    let mut approach = Approach::new(ApproachOptions::default()).unwrap();
    scans.iter().map(|scan| approach.push(0, scan)).collect()
}

/// The readings from one time to another, of which there are some.
fn during(ride: &Ride, gaps: &[Gap], [from_s, to_s]: [f64; 2]) -> Vec<Gap> {
    let within = ride.times_s().zip(gaps).filter(|(time_s, _)| (from_s..to_s).contains(time_s));
    let within = Vec::from_iter(within.map(|(_, gap)| *gap));
    assert!(!within.is_empty());
    within
}

fn share(gaps: &[Gap], state: State) -> f64 {
    gaps.iter().filter(|gap| gap.state == state).count() as f64 / gaps.len() as f64
}

#[test]
fn an_empty_gap_is_clear_and_measured() {
    let score = Score::new(0..12, Intruder::Nobody, false);
    assert!(100 * score.empty[0] >= 95 * score.empty[1], "{:?}", score.empty);
    for errors in [score.range_errors_m, score.speed_errors, score.own_speed_errors] {
        assert!(median(errors).unwrap() < 0.05);
    }
}

#[test]
fn somebody_who_stands_or_steps_in_is_found_in_time() {
    for intruder in [Intruder::Standing, Intruder::SteppingIn, Intruder::Object(1.0)] {
        let score = Score::new(0..8, intruder, false);
        assert!(score.late[1] > 500 && score.missed.is_empty(), "{intruder:?} {:?}", score.missed);
    }
}

#[test]
fn two_radars_pass_a_mast_that_stops_one_and_still_find_a_person() {
    let one = Ride { masts_m: vec![[3.0, 6.0]], ..Ride::new(3, 1.0) };
    let two = Ride { radars_m: vec![-0.75, 0.75], ..one.clone() };
    let manned = Ride { people: vec![Person::standing([-0.9, 7.5])], ..two.clone() };
    let [one, two, manned] =
        [one, two, manned].map(|ride| during(&ride, &follow(&ride), [0.3, 4.0]));
    assert_eq!([share(&one, State::Clear), share(&manned, State::Clear)], [0.0; 2]);
    assert!(share(&two, State::Clear) > 0.85);
}

#[test]
fn a_rolling_wagon_is_told_from_the_trains_own_motion_or_by_an_odometer() {
    let ride =
        Ride { wagon_m_per_s: 0.6, speeds: vec![(0.0, 1.2), (4.0, 1.2)], ..Ride::new(4, 1.0) };
    let gap = *follow(&ride).last().unwrap();
    assert!((gap.closing_speed_m_per_s.unwrap() - 0.6).abs() < 0.05, "{gap:?}");
    assert!((gap.own_speed_m_per_s.unwrap() - 1.2).abs() < 0.2, "{gap:?}");
    assert!((gap.time_to_contact_s.unwrap() - 7.6 / 0.6).abs() < 1.0, "{gap:?}");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("speeds.csv");
    std::fs::write(&path, "Run 4\r\n\r\nScan;Speed m per s\r\n0;1,0\r\n100;1,4\r\n").unwrap();
    let mut approach = Approach::new(ApproachOptions::default()).unwrap();
    let gaps = approach.follow(&ride.logs(), Some(&Odometer::open(&path).unwrap())).unwrap();
    assert_eq!(gaps[50].own_speed_m_per_s, Some(1.2));
    std::fs::write(&path, "scan,speed_m_per_s\n5,1\n2,1\n").unwrap();
    assert!(Odometer::open(&path).unwrap_err().to_string().contains("rising scans"));
}

#[test]
fn nobody_is_forgotten_as_the_train_starts_and_stops() {
    let speeds = vec![
        (0.0, 0.0),
        (6.0, 0.0),
        (7.0, 0.7),
        (9.0, 0.7),
        (10.0, 0.0),
        (16.0, 0.0),
        (17.0, 0.5),
        (19.0, 0.5),
    ];
    let empty = Ride { speeds, wagon_m: 8.0, ..Ride::new(5, 1.0) };
    let gaps = follow(&empty);
    assert!(share(&gaps, State::Clear) > 0.9, "{}", share(&gaps, State::Clear));
    for (times_s, is_standing) in [([1.0, 6.0], true), ([6.5, 9.5], false), ([11.0, 16.0], true)] {
        assert!(
            during(&empty, &gaps, times_s).iter().all(|gap| gap.is_standing == is_standing),
            "{times_s:?}"
        );
    }
    // The faint one is lost in the ground's echoes, and only their breathing shows them.
    for size in [1.0, 0.25] {
        let ride =
            Ride { people: vec![Person { size, ..Person::standing([0.3, 5.0]) }], ..empty.clone() };
        let gaps = during(&ride, &follow(&ride), [4.0, 19.0]);
        assert_eq!(share(&gaps, State::Clear), 0.0, "{size}");
        assert!((gaps.last().unwrap().obstacle_range_m.unwrap() - 1.65).abs() < 0.4, "{size}");
    }
}

#[test]
fn a_lone_person_is_not_taken_for_a_vehicle_with_a_clear_gap() {
    for seed in 0..4 {
        let ride = Ride {
            wagon_m: 30.0,
            people: vec![Person::standing([0.0, 8.0])],
            speeds: vec![(0.0, 1.0), (6.0, 1.0)],
            ..Ride::new(seed, 1.0)
        };
        assert_eq!(share(&follow(&ride), State::Clear), 0.0, "{seed}");
    }
}

#[test]
fn a_blind_radar_is_unknown_and_so_is_a_slow_one() {
    let ride = Ride { speeds: vec![(0.0, 1.0), (4.0, 1.0)], ..Ride::new(6, 1.0) };
    let sound = Vec::from_iter(ride.logs()[0].raw().cloned());
    for damage in Damage::sudden().into_iter().map(|(damage, _)| damage).chain([Damage::DeafPart]) {
        let gaps = gaps_of(&damage.apply(&sound, 80..sound.len()));
        assert_eq!(gaps[79].state, State::Clear);
        let wrong = gaps[80..].iter().position(|gap| gap.state != State::Unknown);
        assert_eq!(wrong, None, "{damage:?}");
        assert!(gaps.last().unwrap().fault.is_some(), "{damage:?}");
        if damage.lap() == 0 && damage != Damage::DeafPart {
            assert_eq!(
                share(&gaps_of(&damage.apply(&sound, 0..sound.len())), State::Clear),
                0.0,
                "{damage:?}"
            );
        }
    }
    for (interval_ms, speed, is_enough) in [(125, 0.5, true), (125, 1.4, false), (500, 0.2, false)]
    {
        let ride = Ride { interval_ms, ..Ride::new(6, speed) };
        let gaps = follow(&ride);
        let slow = gaps.iter().filter(|gap| gap.fault == Some(Fault::Slow)).count();
        assert_eq!(
            [share(&gaps, State::Clear) > 0.0, 2 * slow < gaps.len()],
            [is_enough; 2],
            "{interval_ms} {speed}"
        );
    }
}

#[test]
fn a_second_radar_that_falls_silent_leaves_the_gap_unknown() {
    let ride = Ride {
        radars_m: vec![-0.75, 0.75],
        speeds: vec![(0.0, 1.0), (2.0, 1.0)],
        ..Ride::new(7, 1.0)
    };
    let mut logs = ride.logs();
    logs[1].rows.truncate(40);
    let options = ApproachOptions { across_m: ride.radars_m, ..ApproachOptions::default() };
    let gaps = Approach::new(options).unwrap().follow(&logs, None).unwrap();
    assert!(
        gaps[30].state == State::Clear
            && gaps[44..].iter().all(|gap| gap.fault == Some(Fault::Silent))
    );
}

#[test]
fn a_live_approach_gives_the_vehicles_range_and_ends_unknown() {
    let ride = Ride { speeds: vec![(0.0, 1.0), (3.0, 1.0)], ..Ride::new(8, 1.0) };
    let server = Replay::start(&ride.logs()[0], 0, 1.0).unwrap();
    let session = Session {
        radars: vec![server.address()],
        approach: Some(ApproachOptions::default()),
        interval: Duration::from_millis(25),
        scans: Some(40),
        ..Session::default()
    };
    let mut lines: Vec<Line> = Vec::new();
    session.run(&AtomicBool::new(false), &mut lines).unwrap();
    let is_measured = |line: &Line| matches!(line.seen, Seen::Gap(gap) if gap.vehicle_range_m.is_some_and(|m| (7.0..10.1).contains(&m)));
    assert!(lines.iter().any(is_measured));
    assert_eq!(lines.last().unwrap().reading().fault, Some(Fault::Stopped));
}

#[test]
fn calibration_finds_a_longer_cable_and_refuses_a_scene_without_a_reflector() {
    let empty = Scene::new(Place::Outdoor, 2, 1.0);
    let plate = Person { breath_m: 0.0, size: 20.0, ..Person::standing([0.0, 2.48]) };
    let delayed = |scene: Scene| -> Log {
        let log = scene.log();
        log.raw().map(|scan| Scan { start_ps: scan.start_ps + 2500, ..scan.clone() }).collect()
    };
    let (with, without) = (delayed(Scene { people: vec![plate], ..empty.clone() }), delayed(empty));
    assert!((calibrate(&with, Some(&without), 2.5).unwrap() - 12.8).abs() < 0.1);
    assert!(
        calibrate(&Scene::new(Place::Indoor, 2, 1.0).log(), None, 2.5)
            .unwrap_err()
            .to_string()
            .contains("no single echo")
    );
}
