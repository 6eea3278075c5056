//! HTTP and HTTPS, on a tokio runtime that starts with the first request.

use std::error::Error;
use std::sync::LazyLock;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use langyard::{Request, Response};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, StatusCode};
use tokio::runtime::{Builder, Runtime};
use tokio::task::{AbortHandle, JoinHandle};

use crate::{archive, disk};

const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(600);

static CONNECTION: LazyLock<Result<(Runtime, Client), String>> = LazyLock::new(|| {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, but builds in a tenth of the time"
    )]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let agent = concat!("langyard/", env!("CARGO_PKG_VERSION"));
    let client = Client::builder().user_agent(agent).build();
    Ok((runtime.map_err(|error| explain(&error))?, client.map_err(|error| explain(&error))?))
});

/// Ends a request that nobody waits for any more.
struct Abort(AbortHandle);

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// For the module `http`.
pub async fn send(request: Request) -> Result<Response, String> {
    let (runtime, client) = CONNECTION.as_ref()?;
    let builder = match request.body {
        Some(body) => {
            client.post(&request.url).header(CONTENT_TYPE, content_type(&body)).body(body)
        }
        None => client.get(&request.url),
    };
    let timeout = request.timeout.unwrap_or(USUAL_TIMEOUT);
    let task: JoinHandle<_> =
        runtime.spawn(async move { receive(builder.timeout(timeout), timeout).await });
    let _abort = Abort(task.abort_handle());
    let (status, encoding, body) = task.await.map_err(|error| explain(&error))??;
    Ok(Response::new(status.as_u16(), encoding.decode(&body).0))
}

fn content_type(body: &str) -> &'static str {
    match body.starts_with(['[', '{'])
        && serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok()
    {
        true => "application/json",
        false => "text/plain; charset=utf-8",
    }
}

fn declared_encoding(response: &reqwest::Response) -> Option<&'static Encoding> {
    let header = response.headers().get(CONTENT_TYPE)?.to_str().ok()?.to_ascii_lowercase();
    let label = header.split(';').find_map(|part| part.trim().strip_prefix("charset="))?;
    Encoding::for_label(label.trim_matches('"').as_bytes())
}

/// The file at an address, if there is one.
pub fn download(url: &str) -> Result<Option<Vec<u8>>, String> {
    let (runtime, client) = CONNECTION.as_ref()?;
    match runtime.block_on(receive(client.get(url).timeout(DOWNLOAD_TIMEOUT), USUAL_TIMEOUT))? {
        (StatusCode::NOT_FOUND, ..) => Ok(None),
        (status, _, body) if status.as_u16() < 400 => Ok(Some(body)),
        (status, ..) => Err(format!("the status is {status}")),
    }
}

/// `patience` is how long the server may be silent.
async fn receive(
    request: RequestBuilder,
    patience: Duration,
) -> Result<(StatusCode, &'static Encoding, Vec<u8>), String> {
    async fn within<T>(
        time: Duration,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, String> {
        match tokio::time::timeout(time, step).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(error)) if !error.is_timeout() => Err(explain(&error.without_url())),
            _ => Err("the request has timed out".to_owned()),
        }
    }
    let (mut response, mut body) = (within(patience, request.send()).await?, Vec::new());
    while let Some(chunk) = within(patience, response.chunk()).await? {
        if (body.len() + chunk.len()) as u64 > archive::LARGEST {
            return Err(disk::too_large(archive::LARGEST).to_string());
        }
        body.extend_from_slice(&chunk);
    }
    Ok((response.status(), declared_encoding(&response).unwrap_or(UTF_8), body))
}

/// The innermost cause is the one that says what happened.
fn explain(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
