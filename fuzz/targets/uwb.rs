//! PulsON logs, tables of labels, classifiers, and the datagrams of a mock radar on loopback.

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use echolith::uwb::classify::Family;
use echolith::uwb::learn::{Dataset, Features, Labelling, Labels, Model, Recording, Training};
use echolith::uwb::link::{Event, Fault, Radar, scan_datagrams};
use echolith::uwb::simulate::{Place, Scene};
use echolith::uwb::{Dialect, Log, Scan, Watch, WatchOptions};

use super::{Target, if_time_allows};
use crate::case::{Case, written};

/// The source of the scan that follows a case's datagrams.
const LAST: u32 = 0x4c41_5354;

static SHORT: LazyLock<Log> = LazyLock::new(|| log(1.0, 3));

pub const TARGET: Target = Target {
    name: "uwb",
    files: "log.csv labels.csv model.json datagram",
    seeds: || {
        let saved =
            |dialect| written("log.csv", |path| Log { dialect, ..log(0.3, 24) }.save(path, &[]));
        let labels = Vec::from_iter((0..SHORT.raw().count()).map(|scan| Some(scan % 3)));
        let data = Dataset::new(
            &[Recording { log: SHORT.clone(), labels }],
            Features::Raw,
            Labelling::Risk,
        )
        .unwrap();
        let model = |family| {
            let options =
                Training { families: vec![family], train_share: 0.6, ..Training::default() };
            let training = options.run(&data, None).unwrap();
            Case::of(
                "model.json",
                written("model.json", |path| training.best().model.save(path, &[])),
            )
        };
        let datagrams = |log: Log| {
            Case(log.raw().flat_map(scan_datagrams).map(|bytes| ("datagram", bytes)).collect())
        };
        let mut seeds = vec![
            Case::of("log.csv", saved(Dialect::default())),
            Case::of("log.csv", saved(Dialect::Sdk)),
            Case::of("labels.csv", "scan,risk,phase\n0,1,walk\n2,0,walk\n"),
            datagrams(log(0.05, 360)),
            datagrams(log(0.1, 24)),
        ];
        seeds.extend(Family::ALL.map(model));
        seeds
    },
    run: |case| match case.first().0 {
        "datagram" => receive(case),
        name => {
            let path = case.write().join(name);
            match name {
                "labels.csv" => Labels::open(path, Labelling::Risk, None)
                    .and_then(|labels| labels.attach(vec![SHORT.clone()]))
                    .is_ok(),
                "model.json" => Model::open(path).and_then(|model| model.predict(&SHORT)).is_ok(),
                _ => Log::open(path).map(|log| go_on(&log)).is_ok(),
            }
        }
    },
};

fn log(duration_s: f64, samples: usize) -> Log {
    let mut scene = Scene::new(Place::Outdoor, 1, duration_s);
    scene.window.samples = samples;
    scene.log()
}

fn watch<'a>(scans: impl Iterator<Item = &'a Scan>) {
    let mut watch = Watch::new(WatchOptions::default()).unwrap();
    scans.for_each(|scan| _ = watch.push(scan));
}

fn go_on(log: &Log) {
    log.info(echolith::uwb::DEFAULT_DELAY_NS);
    if_time_allows(|| {
        watch(log.raw());
        for features in [Features::Baseband, Features::Motion, Features::Edge] {
            let recording =
                Recording { log: log.clone(), labels: vec![Some(0); log.raw().count()] };
            let _ = Dataset::new(&[recording], features, Labelling::Risk);
        }
    });
}

/// A client, and the socket of a mock that confirms its every request.
fn connect() -> Mutex<(Radar, UdpSocket)> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let mock = socket.try_clone().unwrap();
    std::thread::spawn(move || {
        let mut request = [0; 64];
        while let Ok((_, client)) = mock.recv_from(&mut request) {
            mock.connect(client).unwrap();
            mock.send(&[request[0] | 1, request[1], request[2], request[3], 0, 0, 0, 0]).unwrap();
        }
    });
    Mutex::new((Radar::connect(socket.local_addr().unwrap()).unwrap(), socket))
}

fn receive(case: &Case) -> bool {
    static LINK: LazyLock<Mutex<(Radar, UdpSocket)>> = LazyLock::new(connect);
    let (radar, mock) = &mut *LINK.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if radar.start(Duration::ZERO).is_err() {
        return false;
    }
    let last = scan_datagrams(&Scan { source_id: LAST, ..SHORT.first_raw().unwrap().clone() });
    for datagram in case.0.iter().map(|(_, bytes)| bytes).take(16).chain(&last) {
        let _ = mock.send(datagram);
    }
    let mut scans = Vec::new();
    loop {
        match radar.next_event() {
            Ok(Event::Scan(Scan { source_id: LAST, .. }) | Event::Fault(Fault::Silent))
            | Err(_) => break,
            Ok(Event::Scan(scan)) => scans.push(scan),
            Ok(Event::Fault(_)) => {}
        }
    }
    if_time_allows(|| watch(scans.iter()));
    !scans.is_empty()
}
