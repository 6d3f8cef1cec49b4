//! HTTP: a thread for each request, behind the guard.

use std::fmt;
use std::net::Ipv4Addr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use crate::api::{self, Answer};
use crate::assets;
use crate::failure::refusal;
use crate::guard::{Admission, Guard};
use crate::workspace::Workspace;

const MOST_BODY_BYTES: usize = 1 << 20;
const HEADERS: [[&str; 2]; 5] = [
    [
        "Content-Security-Policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ],
    ["Cross-Origin-Resource-Policy", "same-origin"],
    ["Referrer-Policy", "same-origin"],
    ["X-Content-Type-Options", "nosniff"],
    ["Cache-Control", "no-store"],
];

/// A viewer that is being served. Dropping it stops that.
pub struct Running {
    server: Arc<Server>,
    shared: Arc<(Guard, Workspace)>,
    listening: Option<JoinHandle<()>>,
}

struct Reply {
    status: u16,
    kind: &'static str,
    body: Vec<u8>,
}

impl Reply {
    fn text(status: u16, text: &str) -> Self {
        Self { status, kind: "text/plain; charset=utf-8", body: text.into() }
    }

    fn json(status: u16, value: serde_json::Value) -> Self {
        Self { status, kind: "application/json", body: value.to_string().into() }
    }
}

impl Running {
    pub(crate) fn new(workspace: Workspace, port: u16) -> echolith::Result<Self> {
        let failed =
            |cause: &dyn fmt::Display| refusal(format!("cannot listen on port {port}: {cause}"));
        let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|cause| failed(&cause))?;
        let port = server.server_addr().to_ip().map_or(port, |address| address.port());
        let (server, shared) = (Arc::new(server), Arc::new((Guard::new(port)?, workspace)));
        let (own_server, own_shared) = (server.clone(), shared.clone());
        let listen = move || {
            for request in own_server.incoming_requests() {
                let shared = own_shared.clone();
                // A request that gets no thread is dropped, which answers it with an error.
                let _ =
                    thread::Builder::new().spawn(move || respond(request, &shared.0, &shared.1));
            }
        };
        let listening = Some(thread::Builder::new().spawn(listen).map_err(|cause| failed(&cause))?);
        Ok(Self { server, shared, listening })
    }

    /// The address of the page. Whoever knows it can use the viewer.
    pub fn address(&self) -> String {
        self.shared.0.address()
    }

    /// An address that leads there once. Give this one to a browser as its argument, since other
    /// users of the machine can read those.
    pub fn one_time_address(&self) -> echolith::Result<String> {
        self.shared.0.one_time_address()
    }

    /// The folder for edits and exports.
    pub fn output(&self) -> &std::path::Path {
        &self.shared.1.output
    }

    /// Serves until the process ends. Every edit is on disk before it is answered.
    pub fn wait(mut self) {
        self.listening.take().map(JoinHandle::join);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.server.unblock();
        self.listening.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Running({})", self.server.server_addr())
    }
}

fn respond(mut request: Request, guard: &Guard, workspace: &Workspace) {
    let header = |name: &'static str| {
        let header = request.headers().iter().find(|header| header.field.equiv(name));
        header.map(|header| header.value.as_str())
    };
    let (url, page) = (request.url().to_owned(), guard.path());
    let reply = match (guard.admit(&url, header("Host"), header("Origin")), request.method()) {
        (Admission::Refused, _) => Reply::text(403, "Open the address that the viewer printed."),
        (Admission::Redirected, _) => Reply::text(303, ""),
        (Admission::Admitted("api"), Method::Post) => call(&mut request, workspace),
        (Admission::Admitted(name), Method::Get | Method::Head) => match assets::get(name) {
            Some((kind, text)) => Reply { status: 200, kind, body: text.into() },
            None => Reply::text(404, "There is no such page."),
        },
        _ => Reply::text(405, "This method is not served."),
    };
    let location = (reply.status == 303).then_some(["Location", &page]);
    let mut response = Response::from_data(reply.body).with_chunked_threshold(usize::MAX);
    for [name, value] in HEADERS.into_iter().chain([["Content-Type", reply.kind]]).chain(location) {
        response.add_header(Header::from_bytes(name, value).expect("these headers are ASCII"));
    }
    // A page that has gone needs no answer.
    let _ = request.respond(response.with_status_code(reply.status));
}

fn call(request: &mut Request, workspace: &Workspace) -> Reply {
    let failed = |status, kind: &str, message: String| {
        Reply::json(status, json!({ "kind": kind, "message": workspace.spell(message) }))
    };
    if request.body_length().is_none_or(|bytes| bytes > MOST_BODY_BYTES) {
        return failed(413, "refused", "a request needs a stated length of 1 MiB at most".into());
    }
    let mut body = Vec::new();
    let read = request.as_reader().read_to_end(&mut body).map_err(serde_json::Error::io);
    let call = match read.and_then(|_| serde_json::from_slice(&body)) {
        Ok(call) => call,
        Err(cause) => return failed(400, "refused", format!("the request is malformed: {cause}")),
    };
    match catch_unwind(AssertUnwindSafe(|| api::answer(workspace, call))) {
        Ok(Ok(Answer::Json(value))) => Reply::json(200, value),
        Ok(Ok(Answer::Floats(values))) => Reply {
            status: 200,
            kind: "application/octet-stream",
            body: bytemuck::cast_slice(&values).into(),
        },
        Ok(Err(failure)) => {
            let (status, kind, message) = failure.parts();
            failed(status, kind, message)
        }
        Err(_) => {
            failed(500, "refused", "the viewer met a fault of its own; see its terminal".into())
        }
    }
}
