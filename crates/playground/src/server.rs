//! HTTP: the routes, and who may use them.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, LazyLock};

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use crate::examples::{self, Group};
use crate::site::{EXAMPLES, Examples, FIXED};
use crate::{Example, File, MAX_TEXT_BYTES};

/// Room for two texts, with the escapes of JSON.
const MAX_REQUEST_BYTES: usize = 4 * MAX_TEXT_BYTES;

/// The page has the rest of its policy in itself, where an exported one needs it.
const HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-cache"),
];

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    shared: Shared,
}

struct Shared {
    named: Vec<Example>,
    /// Other users of the machine can reach the port too, but only the printed address has this.
    secret: String,
}

#[derive(Deserialize)]
struct Saving {
    secret: String,
    key: String,
    /// The text that the edits began from.
    base: String,
    text: String,
}

impl Server {
    /// Listens on loopback, with 0 for any free port. The page offers `named` before its own examples.
    pub fn bind(port: u16, named: Vec<Example>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let secret = format!("{:016x}", RandomState::new().hash_one(port));
        Ok(Self { address: listener.local_addr()?, listener, shared: Shared { named, secret } })
    }

    pub fn url(&self) -> String {
        let can_save = self.shared.files().any(|it| it.path.is_some());
        let query = if can_save { format!("?key={}", self.shared.secret) } else { String::new() };
        format!("http://{}/{query}", self.address)
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let mut router =
            Router::new().route(&format!("/{EXAMPLES}"), get(list)).route("/api/save", post(save));
        for (name, text) in FIXED {
            let path = format!("/{}", name.trim_start_matches("index.html"));
            router = router.route(&path, get(([(header::CONTENT_TYPE, content_type(name))], text)));
        }
        let router = router
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(middleware::from_fn(guard))
            .with_state(Arc::new(self.shared));
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        })
    }
}

impl Shared {
    fn files(&self) -> impl Iterator<Item = &File> {
        self.named.iter().flat_map(|it| it.grammar.files.iter().chain([&it.input]))
    }
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    }
}

async fn list(State(shared): State<Arc<Shared>>) -> Json<Examples> {
    static BUILT_IN: LazyLock<[Group; 3]> = LazyLock::new(examples::built_in);
    let mut named = shared.named.clone();
    named.iter_mut().flat_map(Example::files_mut).for_each(File::refresh);
    let others = named.iter().all(|it| it.setting.locked.is_none()).then(|| BUILT_IN.clone());
    Json(Examples {
        groups: [Group::new("Your files", named)]
            .into_iter()
            .chain(others.into_iter().flatten())
            .collect(),
    })
}

/// The server has one thread, so nothing comes between its look at a file and its writing.
async fn save(State(shared): State<Arc<Shared>>, Json(saving): Json<Saving>) -> Response {
    if saving.secret != shared.secret {
        let why = "to save, open the whole address that `langyard play` has printed";
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    match shared
        .files()
        .find(|it| it.key == saving.key)
        .map(|it| it.save(&saving.base, &saving.text))
    {
        Some(saved) => saved.map(Json).map_err(|why| (StatusCode::CONFLICT, why)).into_response(),
        None => {
            (StatusCode::NOT_FOUND, "this file was not named to `langyard play`").into_response()
        }
    }
}

async fn guard(request: Request, next: Next) -> Response {
    if !is_own(request.headers()) {
        return (StatusCode::FORBIDDEN, "the playground serves only its own page\n")
            .into_response();
    }
    let response = next.run(request).await;
    if response.status() == StatusCode::PAYLOAD_TOO_LARGE {
        let limit = MAX_TEXT_BYTES >> 20;
        let why = format!("the text is too large: the limit here is {limit} MiB\n");
        return (response.status(), why).into_response();
    }
    (HEADERS, response).into_response()
}

/// Any site can make a browser send requests here, and by pointing its own name at loopback even
/// read the answers. The port is not checked, so that it can be forwarded.
fn is_own(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text("host").unwrap_or_default();
    let is_link = text("sec-fetch-dest") == Some("document");
    host.parse::<Authority>().is_ok_and(|it| matches!(it.host(), "127.0.0.1" | "localhost"))
        && text("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && text("sec-fetch-site").is_none_or(|site| site == "same-origin" || is_link)
}
