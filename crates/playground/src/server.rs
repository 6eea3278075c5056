//! HTTP: the routes, and who may use them.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Serialize;

use crate::MAX_TEXT_BYTES;
use crate::analysis::{self, Question};
use crate::examples::{self, Example};
use crate::grammar_files::{LastGrammar, Texts};
use crate::running::{self, Interrupter};

/// Room for a grammar and an input, with the escapes of JSON.
const MAX_REQUEST_BYTES: usize = 4 * MAX_TEXT_BYTES;

/// Further requests wait, which bounds the memory that all of them take.
const WORKERS: usize = 4;

/// As much as the other commands have on the main thread.
const STACK_BYTES: usize = 8 << 20;

const ASSETS: [(&str, &str, &str); 5] = [
    ("/", "text/html; charset=utf-8", include_str!("../bundle/index.html")),
    ("/main.js", "text/javascript; charset=utf-8", include_str!("../bundle/main.js")),
    ("/style.css", "text/css; charset=utf-8", include_str!("../bundle/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("../bundle/icon.svg")),
    ("/licenses.txt", "text/plain; charset=utf-8", include_str!("../bundle/licenses.txt")),
];

/// CodeMirror and the diagrams bring their styles inline.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    named: Vec<Example>,
}

impl Server {
    /// Listens on loopback, with 0 for any free port. The page offers `named` before its own examples.
    pub fn bind(port: u16, named: Vec<Example>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?, listener, named })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let groups = Arc::new(examples::groups(self.named));
        let mut router = Router::new()
            .route("/api/examples", get(async move || Json(&*groups).into_response()))
            .route("/api/analyze", post(analyze))
            .route("/api/run", post(run));
        for (path, content_type, text) in ASSETS {
            router = router.route(path, get(([(header::CONTENT_TYPE, content_type)], text)));
        }
        let router = router
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(middleware::from_fn(guard))
            .with_state(Arc::default());
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(WORKERS)
            .thread_stack_size(STACK_BYTES)
            .build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        })
    }
}

async fn analyze(State(last): State<Arc<LastGrammar>>, Json(question): Json<Question>) -> Response {
    answer(question.texts.are_too_large(), move || analysis::analyze(&last, &question)).await
}

async fn run(State(last): State<Arc<LastGrammar>>, Json(texts): Json<Texts>) -> Response {
    // This future is dropped when the page gives up the request, and that stops the program.
    let interrupter = Interrupter::default();
    let flag = interrupter.flag();
    answer(texts.are_too_large(), move || running::run(&last, &texts, flag)).await
}

async fn answer<T: Serialize>(
    is_too_large: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> Response {
    if is_too_large {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    }
    let answered = tokio::task::spawn_blocking(|| Json(work()).into_response()).await;
    answered.map_err(|bug| (StatusCode::INTERNAL_SERVER_ERROR, bug.to_string())).into_response()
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
