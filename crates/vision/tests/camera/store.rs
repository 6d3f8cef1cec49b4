//! Downloads, from a server on the loopback that each test starts.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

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

/// Answers one request with each of the `replies`, and hands over the range that each asked for. After
/// a reply that ends in an ellipsis it falls silent.
fn serve(replies: &'static [&'static str]) -> (Store, tempfile::TempDir, Receiver<String>) {
    let (listener, folder) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let (hub, (sender, ranges)) =
        (Some(format!("http://{}/", listener.local_addr().unwrap())), channel());
    std::thread::spawn(move || {
        let mut silent = Vec::new();
        for reply in replies {
            let (mut stream, _) = listener.accept().unwrap();
            let request: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            assert_eq!(request[0], "GET /us/tiny/resolve/1234/model.safetensors HTTP/1.1");
            let range = request.iter().find_map(|line| line.strip_prefix("range: "));
            // The client may have hung up on a bad reply.
            let _ = sender.send(range.unwrap_or_default().to_owned());
            let _ =
                stream.write_all(format!("HTTP/1.1 {}", reply.trim_end_matches('…')).as_bytes());
            silent.extend(reply.ends_with('…').then_some(stream));
        }
    });
    (Store { hub, ..Store::offline(folder.path()) }, folder, ranges)
}

#[test]
fn a_wrong_download_never_becomes_the_cached_file() {
    let (store, folder, _) = serve(&[
        "200 OK\r\nContent-Length: 3\r\n\r\nabd",
        "200 OK\r\nConnection: close\r\n\r\nabc and more",
        "404 Not Found\r\nContent-Length: 3\r\n\r\nabc",
        SOUND,
    ]);
    for cause in ["checksum", "checksum", "404"] {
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
fn a_download_goes_on_after_a_drop_a_silence_and_a_busy_server() {
    const BUSY: &str =
        "503 Busy\r\nRetry-After: 0\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
    let (store, folder, ranges) = serve(&[
        "200 OK\r\nContent-Length: 3\r\n\r\na",
        "206 Partial Content\r\nContent-Length: 2\r\n\r\nb…",
        BUSY,
        BUSY,
        BUSY,
        BUSY,
        "206 Partial Content\r\nContent-Length: 1\r\n\r\nc",
    ]);
    let store = Store { timeout: Duration::from_secs(3), ..store };
    assert!(store.fetch(&FILE).unwrap_err().to_string().contains("503"));
    assert_eq!(std::fs::read(store.fetch(&FILE).unwrap()).unwrap(), b"abc");
    assert_eq!(Vec::from_iter(ranges)[..], [&["", "bytes=1-"][..], &["bytes=2-"; 5]].concat());
    assert_eq!(folder.path().join("tiny").read_dir().unwrap().count(), 1);
}

#[test]
fn a_server_that_ignores_the_range_starts_the_file_anew() {
    let (store, _folder, _) = serve(&["200 OK\r\nContent-Length: 3\r\n\r\nab", SOUND]);
    assert_eq!(std::fs::read(store.fetch(&FILE).unwrap()).unwrap(), b"abc");
}

#[test]
fn the_hubs_own_cache_serves_if_its_file_is_right() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store { hub_cache: Some(folder.path().into()), ..Store::offline(folder.path()) };
    let path = folder.path().join("models--us--tiny/snapshots/5678/model.safetensors");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, "abd").unwrap();
    assert!(store.fetch(&FILE).is_err());
    std::fs::write(&path, "abc").unwrap();
    assert_eq!(store.fetch(&FILE).unwrap(), path);
}

#[test]
fn a_cancelled_download_leaves_nothing() {
    let (store, folder, _) = serve(&[SOUND]);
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
