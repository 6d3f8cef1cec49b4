//! Live watches whose readers are slow, and the ways in which they end.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use echolith_core::Warning;
use echolith_uwb::link::{self, Event, Radar, Replay, Session, Sink};
use echolith_uwb::simulate::{Place, Scene};
use echolith_uwb::{Fault, Line, Log, State, WatchOptions};

fn server(speed: f64) -> Replay {
    Replay::start(&Scene::new(Place::Outdoor, 1, 12.0).log(), 0, speed).unwrap()
}

fn run(server: &Replay, session: Session, sink: &mut impl Sink) {
    let session = Session { radars: vec![server.address()], ..session };
    session.run(&AtomicBool::new(false), sink).unwrap();
    assert!(!server.is_scanning());
}

/// Takes `pause` over each line, and reads no more once `stops_at` is the state of one.
#[derive(Default)]
struct Reader {
    pause: Duration,
    stops_at: Option<State>,
    /// With the age of each when it came.
    lines: Vec<(Line, f64)>,
}

impl Sink for Reader {
    fn line(&mut self, line: Line) -> ControlFlow<()> {
        let age_s = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() - line.time_s.unwrap();
        self.lines.push((line, age_s));
        std::thread::sleep(self.pause);
        ControlFlow::Continue(())
    }

    fn warn(&mut self, _: Warning) {}

    fn has_backlog(&mut self) -> bool {
        self.lines.iter().any(|(line, _)| Some(line.reading().state) == self.stops_at)
    }
}

#[test]
fn a_slow_reader_gets_only_fresh_lines_and_costs_the_recording_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let recordings = vec![folder.path().join("log.csv").into()];
    let mut reader = Reader { pause: Duration::from_millis(700), ..Reader::default() };
    run(&server(1.0), Session { scans: Some(90), recordings, ..Session::default() }, &mut reader);
    let (last, _) = reader.lines.pop().unwrap();
    assert_eq!((last.scan, last.reading()), (None, Fault::Stopped.into()));
    assert!((3..10).contains(&reader.lines.len()), "{:?}", reader.lines);
    assert!(reader.lines.iter().all(|line| line.1 < 0.55), "{:?}", reader.lines);
    assert_eq!(Log::open(folder.path().join("log.csv")).unwrap().raw().count(), 90);
}

#[test]
fn a_clear_line_that_lies_unread_is_followed_by_unknown_and_nothing_else() {
    let mut reader = Reader { stops_at: Some(State::Clear), ..Reader::default() };
    run(&server(4.0), Session { scans: Some(240), ..Session::default() }, &mut reader);
    let readings = reader.lines.iter().map(|(line, _)| line.reading());
    let ending: Vec<_> =
        readings.skip_while(|at| at.state != State::Clear).map(|at| at.fault).collect();
    assert_eq!(ending, [None, Some(Fault::Stale), Some(Fault::Stopped)]);
}

#[test]
fn scans_that_waited_for_a_busy_caller_are_stale_and_the_backlog_is_dropped() {
    let server = server(1.0);
    let mut radar = Radar::connect(server.address()).unwrap();
    radar.start(Duration::from_millis(33)).unwrap();
    let (mut has_slept, mut faults) = (false, Vec::new());
    let outcome = link::watch(vec![radar], &WatchOptions::default(), |update| {
        if !std::mem::replace(&mut has_slept, true) {
            std::thread::sleep(Duration::from_secs(1));
        } else if let Some(fault) = update.readings[0].fault {
            faults.push(fault);
        } else if let Event::Scan(scan) = update.event {
            assert!(scan.timestamp_ms > 900, "{}", scan.timestamp_ms);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    outcome.unwrap();
    assert_eq!(faults[0], Fault::Stale);
}
