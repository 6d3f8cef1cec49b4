//! Requests to the stand-in for a radar, on loopback.

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::LazyLock;
use std::time::Duration;

use echolith::uwb::link::Replay;
use echolith::uwb::simulate::{Place, Scene};

use super::Target;
use crate::case::Case;

const GET_CONFIG: [u8; 4] = [0x10, 0x02, b'g', b'c'];
const STOP: [u8; 12] = [0x10, 0x03, b's', b't', 0, 0, 0, 0, 0, 0, 0, 0];

static SERVER: LazyLock<Replay> = LazyLock::new(|| {
    let mut scene = Scene::new(Place::Outdoor, 1, 0.1);
    scene.window.samples = 360;
    Replay::start(&scene.log(), 0, 1000.0).unwrap()
});

pub const TARGET: Target = Target {
    name: "replay",
    files: "request",
    seeds: || {
        let config = &ask(&client(), &GET_CONFIG)[4..36];
        let set_config = [&[0x10, 0x01, 0, 2], config].concat();
        let requests: [&[u8]; 4] = [
            &[0xf0, 0x03, 0, 1, 0, 0, 0, 1],
            &GET_CONFIG,
            &set_config,
            &[0x10, 0x03, 0, 3, 0xff, 0xff, 0, 0, 0, 0, 0, 0],
        ];
        vec![Case(Vec::from_iter(requests.map(|bytes| ("request", bytes.into()))))]
    },
    run: |case| {
        let client = client();
        case.0.iter().take(8).for_each(|(_, request)| _ = client.send(request));
        // Whatever it was sent, it must still answer.
        !ask(&client, &STOP).is_empty()
    },
};

fn client() -> UdpSocket {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    socket.connect(SERVER.address()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    socket
}

/// The confirmation of a request.
fn ask(client: &UdpSocket, request: &[u8]) -> Vec<u8> {
    client.send(request).unwrap();
    let mut answer = [0; 2048];
    loop {
        let len = match client.recv(&mut answer) {
            // libFuzzer's own signals.
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => continue,
            received => received.unwrap(),
        };
        if answer[..4] == [request[0] | 1, request[1], request[2], request[3]] {
            return answer[..len].into();
        }
    }
}
