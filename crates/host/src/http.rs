//! HTTP and HTTPS, on a tokio runtime that starts with the first request.

use std::error::Error;
use std::io::Read;
use std::sync::LazyLock;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;
use langyard::{Request, Response};
use langyard_packages::archive;
use langyard_project::disk;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode, Url};
use tokio::runtime::{Builder, Runtime};
use tokio::task::AbortHandle;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_REDIRECTS: usize = 10;
const TIMED_OUT: &str = "the request has timed out";

static CONNECTION: LazyLock<Result<Connection, String>> =
    LazyLock::new(|| Connection::new().map_err(|error| explain(&*error)));

struct Connection {
    runtime: Runtime,
    client: Client,
    /// Why only plain HTTP works.
    tls_failure: Option<String>,
}

struct Reply {
    status: StatusCode,
    encoding: &'static Encoding,
    /// It is read only for a success.
    body: Vec<u8>,
}

/// Ends a request that nobody waits for any more.
struct Abort(AbortHandle);

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// For the module `http`.
pub async fn send(request: Request) -> Result<Response, String> {
    let (connection, url) = (CONNECTION.as_ref()?, parse_url(&request.url)?);
    let timeout = request.timeout.unwrap_or(DEFAULT_TIMEOUT);
    let exchange = connection.exchange(url, request.body, timeout);
    let task = connection.runtime.spawn(within(timeout, exchange));
    let _abort = Abort(task.abort_handle());
    let Reply { status, encoding, body } = task.await.map_err(|error| explain(&error))???;
    Ok(Response::new(status.as_u16(), encoding.decode(&body).0))
}

/// The file at a relative path below an address, if there is one.
pub fn download(base: &str, path: &str) -> Result<Option<Vec<u8>>, String> {
    let (connection, mut url) = (CONNECTION.as_ref()?, parse_url(base)?);
    url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
    let exchange = connection.exchange(url, None, DEFAULT_TIMEOUT);
    let reply = connection.runtime.block_on(within(DOWNLOAD_TIMEOUT, exchange))??;
    match reply.status {
        StatusCode::NOT_FOUND => Ok(None),
        status if status.is_success() => Ok(Some(reply.body)),
        status => Err(format!("the status is {status}")),
    }
}

impl Connection {
    fn new() -> Result<Self, Box<dyn Error>> {
        #[expect(
            deprecated,
            reason = "it lacks post-quantum key exchange, but builds in a tenth of the time"
        )]
        let provider = rustls::crypto::ring::default_provider();
        _ = provider.install_default();
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let agent = concat!("langyard/", env!("CARGO_PKG_VERSION"));
        let builder = || Client::builder().user_agent(agent).redirect(Policy::none());
        // A machine without CA certificates gets a client that trusts nobody.
        let (client, tls_failure) = match builder().build() {
            Ok(client) => (client, None),
            Err(error) => (builder().tls_certs_only([]).build()?, Some(explain(&error))),
        };
        Ok(Self { runtime, client, tls_failure })
    }

    /// A POST if there is a body. `patience` is how long the server may be silent.
    ///
    /// reqwest can follow redirects, but it compares each origin only with the one before. So a
    /// foreign server that redirects to itself would get the credentials.
    async fn exchange(
        &self,
        mut url: Url,
        mut body: Option<String>,
        patience: Duration,
    ) -> Result<Reply, String> {
        for _ in 0..=MAX_REDIRECTS {
            match (url.scheme(), &self.tls_failure) {
                ("http", _) | ("https", None) => {}
                ("https", Some(why)) => return Err(format!("HTTPS cannot be used here: {why}")),
                _ => return Err("an address must begin with http:// or https://".to_owned()),
            }
            let request = match body.clone() {
                Some(body) => {
                    let request = self.client.post(url.clone());
                    request.header(CONTENT_TYPE, content_type(&body)).body(body)
                }
                None => self.client.get(url.clone()),
            };
            let request = request.header(ACCEPT_ENCODING, "gzip,deflate");
            let response = within(patience, request.send()).await?.map_err(failure)?;
            let Some(next) = redirect_target(&url, &response) else {
                return read(response, patience).await;
            };
            // Only 307 and 308 repeat a POST.
            body = body.filter(|_| response.status().as_u16() >= 307);
            url = next;
        }
        Err(format!("there are more than {MAX_REDIRECTS} redirects"))
    }
}

fn parse_url(url: &str) -> Result<Url, String> {
    Url::parse(url).map_err(|why| format!("it is not a valid address: {why}"))
}

/// It has the credentials of `from` if it has the same origin, and else none.
fn redirect_target(from: &Url, response: &reqwest::Response) -> Option<Url> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let location = response.headers().get(LOCATION).filter(|_| is_redirect)?;
    let mut next = from.join(str::from_utf8(location.as_bytes()).ok()?).ok()?;
    let trusted = (next.origin() == from.origin()).then_some(from);
    next.set_username(trusted.map_or("", Url::username)).ok()?;
    next.set_password(trusted.and_then(Url::password)).ok()?;
    Some(next)
}

async fn read(mut response: reqwest::Response, patience: Duration) -> Result<Reply, String> {
    let (status, encoding) = (response.status(), declared_encoding(&response).unwrap_or(UTF_8));
    // reqwest takes the header away if it decompresses, so the limit is on what that gives.
    let coding = response.headers().get(CONTENT_ENCODING).cloned();
    let is_gzip = coding.as_ref().is_some_and(|it| {
        ["gzip", "x-gzip"].iter().any(|name| it.as_bytes().eq_ignore_ascii_case(name.as_bytes()))
    });
    let coding = coding.filter(|it| !is_gzip && !it.is_empty() && it != "identity");
    let mut body = Vec::new();
    while status.is_success()
        && let Some(chunk) = within(patience, response.chunk()).await?.map_err(failure)?
    {
        if let Some(coding) = coding {
            return Err(format!("the body has the content encoding {coding:?}, which is unknown"));
        }
        if (body.len() + chunk.len()) as u64 > archive::MAX_BYTES {
            return Err(disk::too_large(archive::MAX_BYTES).to_string());
        }
        body.extend_from_slice(&chunk);
    }
    if is_gzip && !body.is_empty() {
        // On a thread of its own, it holds up neither other requests nor the time-out.
        let task = tokio::task::spawn_blocking(move || gunzip(&body));
        body = task.await.map_err(|error| explain(&error))??;
    }
    Ok(Reply { status, encoding, body })
}

/// reqwest would stop after the first member.
fn gunzip(packed: &[u8]) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    match MultiGzDecoder::new(packed).take(archive::MAX_BYTES + 1).read_to_end(&mut body) {
        Ok(size) if size as u64 > archive::MAX_BYTES => {
            Err(disk::too_large(archive::MAX_BYTES).to_string())
        }
        Ok(_) => Ok(body),
        Err(error) => Err(format!("the gzip body is damaged: {error}")),
    }
}

fn content_type(body: &str) -> &'static str {
    match body.trim_start().starts_with(['[', '{'])
        && serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok()
    {
        true => "application/json",
        false => "text/plain; charset=utf-8",
    }
}

fn declared_encoding(response: &reqwest::Response) -> Option<&'static Encoding> {
    let header = response.headers().get(CONTENT_TYPE)?.as_bytes().to_ascii_lowercase();
    let mut parameters = header.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
    let label = parameters.find_map(|part| part.strip_prefix(b"charset="))?;
    let unquoted = label.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\""));
    // The replacement encoding would turn a whole body into one character.
    Encoding::for_label_no_replacement(unquoted.unwrap_or(label))
}

async fn within<T>(time: Duration, work: impl Future<Output = T>) -> Result<T, String> {
    tokio::time::timeout(time, work).await.map_err(|_| TIMED_OUT.to_owned())
}

/// The address may hold a secret.
fn failure(error: reqwest::Error) -> String {
    if error.is_timeout() { TIMED_OUT.to_owned() } else { explain(&error.without_url()) }
}

/// The innermost cause is the one that says what happened.
fn explain(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
