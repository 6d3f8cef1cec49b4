use std::net::{SocketAddr, UdpSocket};
use std::ops::ControlFlow;
use std::thread::JoinHandle;
use std::time::Duration;

use echolith_uwb::link::{self, Event, Fault, Radar, Replay, scan_datagrams};
use echolith_uwb::simulate::{Place, Scene};
use echolith_uwb::{Config, Log, Scan, State, WatchOptions};

const INTERVAL: Duration = Duration::from_millis(33);

fn empty_scene() -> Log {
    let mut scene = Scene::new(Place::Outdoor, 1, 3.0);
    scene.window.samples = 960;
    scene.log()
}

/// Skips the silences of a busy machine, which change nothing else.
fn next(radar: &mut Radar) -> Event {
    let mut events = (0..40).map(|_| radar.next_event().unwrap());
    match events.find(|event| *event != Event::Fault(Fault::Silent)).unwrap() {
        Event::Scan(scan) => Event::Scan(Scan { host_time_s: None, ..scan }),
        fault => fault,
    }
}

/// A radar that refuses everything until it is woken, and answers a start with `datagrams`.
/// It ends at the stop, with the requests that it had, less their ids.
fn sleeping_mock(datagrams: Vec<Vec<u8>>) -> (SocketAddr, JoinHandle<Vec<Vec<u8>>>) {
    let mock = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = mock.local_addr().unwrap();
    let serve = move || {
        let (mut requests, mut buffer, mut status) = (Vec::new(), [0; 64], 4);
        loop {
            let (len, client) = mock.recv_from(&mut buffer).unwrap();
            requests.push([&buffer[..2], &buffer[4..len]].concat());
            // The first request is lost.
            if requests.len() == 1 {
                continue;
            }
            status = if buffer[..2] == [0xF0, 5] { 0 } else { status };
            let answer = [buffer[0] | 1, buffer[1], buffer[2], buffer[3], 0, 0, 0, status];
            mock.send_to(&answer, client).unwrap();
            match buffer[..6] {
                [0x10, 3, _, _, 0, 0] => return requests,
                [0x10, 3, ..] => datagrams.iter().for_each(|at| _ = mock.send_to(at, client)),
                _ => {}
            }
        }
    };
    (address, std::thread::spawn(serve))
}

#[test]
fn scans_have_the_documented_layout() {
    let scan = Scan { message_id: 0x0102, ..empty_scene().first_raw().unwrap().clone() };
    let datagrams = scan_datagrams(&scan);
    assert_eq!(datagrams.iter().map(Vec::len).collect::<Vec<_>>(), [1452; 3]);
    let last = &datagrams[2];
    assert_eq!(last[..8], [0xF2, 0x01, 1, 2, 0, 0, 0, 100]);
    assert_eq!(last[28..32], 12_300_i32.to_be_bytes());
    assert_eq!(last[36..52], [0, 32, 1, 0, 2, 1, 1, 4, 0, 0, 3, 192, 0, 2, 0, 3]);
    assert_eq!(last[52..56], scan.samples[700].to_be_bytes());
}

#[test]
fn a_replayed_log_arrives_whole_and_the_radar_is_stopped() {
    let log = empty_scene();
    let server = Replay::start(&log, 0, 1.0).unwrap();
    let mut radar = Radar::connect(server.address()).unwrap();
    let config = Config { transmit_gain: 40, ..radar.config().unwrap() };
    radar.configure(&config).unwrap();
    assert_eq!(radar.config().unwrap(), config);
    let refusal = radar.configure(&Config { start_ps: 0, ..config }).unwrap_err();
    assert!(refusal.to_string().contains("status 3"), "{refusal}");

    radar.start(INTERVAL).unwrap();
    for scan in log.raw().take(5) {
        assert_eq!(next(&mut radar), Event::Scan(Scan { host_time_s: None, ..scan.clone() }));
    }
    assert!(server.is_scanning());
    drop(radar);
    assert!(!server.is_scanning());
}

#[test]
fn a_clear_scene_becomes_unknown_when_the_radar_falls_silent() {
    let server = Replay::start(&empty_scene(), 0, 2.0).unwrap();
    let mut radar = Radar::connect(server.address()).unwrap();
    radar.start(INTERVAL).unwrap();
    let mut states = Vec::new();
    let outcome = link::watch(vec![radar], &WatchOptions::default(), |update| {
        states.push(update.readings[0].state);
        let is_silent = update.event == Event::Fault(Fault::Silent) && states.len() > 80;
        if is_silent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    outcome.unwrap();
    states.dedup();
    assert_eq!(states, [State::Unknown, State::Clear, State::Unknown]);
    assert!(!server.is_scanning());
}

#[test]
fn lost_repeated_swapped_and_malformed_datagrams_are_told_apart() {
    let like = |(scan, id): (&Scan, u32)| Scan {
        message_id: id & 0xFFFF,
        host_time_s: None,
        ..scan.clone()
    };
    let scans: Vec<Scan> = empty_scene().raw().zip(65_535..65_542).map(like).collect();
    let parts: Vec<Vec<Vec<u8>>> = scans.iter().map(scan_datagrams).collect();
    let order = [(0, 2), (0, 0), (0, 0), (0, 1), (0, 1), (1, 0), (1, 1), (1, 2), (2, 0), (2, 2)];
    let mut sent: Vec<Vec<u8>> = order.map(|(scan, part)| parts[scan][part].clone()).into();
    sent.extend([&parts[3][..], &parts[5]].concat());
    let mut overlong = parts[6][0].clone();
    overlong[44] = 0x7F;
    sent.extend([parts[6][0][..100].to_vec(), vec![], b"noise".to_vec(), overlong]);

    let (address, mock) = sleeping_mock(sent);
    let mut radar = Radar::connect(address).unwrap();
    radar.start(INTERVAL).unwrap();
    let (scan, lost) = (|at: usize| Event::Scan(scans[at].clone()), Event::Fault(Fault::Lost));
    for expected in [scan(0), scan(1), lost.clone(), scan(3), lost, scan(5)] {
        assert_eq!(next(&mut radar), expected);
    }
    (0..4).for_each(|_| assert_eq!(next(&mut radar), Event::Fault(Fault::Malformed)));
    assert_eq!(radar.next_event().unwrap(), Event::Fault(Fault::Silent));
    drop(radar);
    let (wake, mode) = ([0xF0, 5, 0, 0, 0, 0], [0xF0, 3, 0, 0, 0, 1]);
    let start = [0x10, 3, 0xFF, 0xFF, 0, 0, 0, 0, 0x80, 0xE8];
    assert_eq!(
        mock.join().unwrap(),
        [&wake[..], &wake, &mode, &start, &[0x10, 3, 0, 0, 0, 0, 0, 0, 0, 0]]
    );
}

#[test]
fn datagrams_with_an_id_each_are_joined_by_their_index() {
    let like = |(scan, at): (&Scan, u32)| Scan {
        message_id: (65_531 + 3 * at) & 0xFFFF,
        host_time_s: None,
        ..scan.clone()
    };
    let scans: Vec<Scan> = empty_scene().raw().zip(0..6).map(like).collect();
    let datagram = |(scan, index): (usize, u32)| {
        let own = Scan { message_id: scans[scan].message_id + index, ..scans[scan].clone() };
        scan_datagrams(&own).remove(index as usize)
    };
    let whole = |scan| [(scan, 0), (scan, 1), (scan, 2)];
    let order = [whole(0), [(1, 2), (1, 0), (1, 1)], [(2, 0), (2, 1), (3, 2)], whole(3), whole(5)];
    let (address, mock) = sleeping_mock(order.concat().into_iter().map(datagram).collect());
    let mut radar = Radar::connect(address).unwrap();
    radar.start(INTERVAL).unwrap();
    let (scan, lost) = (|at: usize| Event::Scan(scans[at].clone()), Event::Fault(Fault::Lost));
    for expected in [scan(0), scan(1), lost.clone(), scan(3), lost, scan(5)] {
        assert_eq!(next(&mut radar), expected);
    }
    drop(radar);
    mock.join().unwrap();
}

#[test]
fn a_radar_that_never_answers_is_named() {
    let mute = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = mute.local_addr().unwrap();
    let error = Radar::connect(address).err().unwrap().to_string();
    assert!(error.starts_with(&format!("{address}: no radar answered")), "{error}");
}
