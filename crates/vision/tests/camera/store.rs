//! Downloads, from a server on the loopback that each test starts.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::ops::ControlFlow;

use echolith_core::Progress;
use echolith_vision::{Error, Pretrained, Store};

/// The checksum is FIPS 180's example.
const FILE: Pretrained = Pretrained {
    owner: "us",
    name: "tiny",
    revision: "1234",
    bytes: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};
const SOUND: &str = "200 OK\r\nContent-Length: 3\r\n\r\nabc";

/// Answers one request with each of the `replies`.
fn serve(replies: &'static [&'static str]) -> (Store, tempfile::TempDir) {
    let (listener, folder) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let hub = Some(format!("http://{}/", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        for reply in replies {
            let (mut stream, _) = listener.accept().unwrap();
            let request: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            assert_eq!(request[0], "GET /us/tiny/resolve/1234/model.safetensors HTTP/1.1");
            // The client may have hung up on a bad reply.
            let _ = stream.write_all(format!("HTTP/1.1 {reply}").as_bytes());
        }
    });
    (Store { hub, ..Store::offline(folder.path()) }, folder)
}

#[test]
fn a_broken_download_never_becomes_the_cached_file() {
    let (store, folder) = serve(&[
        "200 OK\r\nContent-Length: 3\r\n\r\nab",
        "200 OK\r\nContent-Length: 3\r\n\r\nabd",
        "200 OK\r\nConnection: close\r\n\r\nabc and more",
        "404 Not Found\r\nContent-Length: 3\r\n\r\nabc",
        SOUND,
    ]);
    for cause in ["", "checksum", "checksum", "404"] {
        let error = store.fetch(&FILE).unwrap_err();
        assert!(
            matches!(error, Error::Download { .. }) && error.to_string().contains(cause),
            "{error}"
        );
        assert_eq!(folder.path().join("tiny").read_dir().unwrap().count(), 0);
    }
    let path = store.fetch(&FILE).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"abc");
    assert_eq!(Store::offline(folder.path()).fetch(&FILE).unwrap(), path);
}

#[test]
fn a_cancelled_download_leaves_nothing() {
    let (store, folder) = serve(&[SOUND]);
    let progress = Progress::new(|done, total| {
        if (done, total) == (3, 3) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert!(matches!(Store { progress, ..store }.fetch(&FILE), Err(Error::Cancelled(_))));
    assert_eq!(folder.path().join("tiny").read_dir().unwrap().count(), 0);
}

#[test]
fn a_named_folder_is_checked_and_never_changed() {
    let folder = tempfile::tempdir().unwrap();
    let (store, path) =
        (Store::offline(folder.path()), folder.path().join("tiny/model.safetensors"));
    assert!(store.fetch(&FILE).unwrap_err().to_string().contains("us/tiny/resolve/1234"));
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(&path, "abd").unwrap();
    assert!(store.fetch(&FILE).unwrap_err().to_string().contains("checksum"));
    assert_eq!(std::fs::read(path).unwrap(), b"abd");
}
