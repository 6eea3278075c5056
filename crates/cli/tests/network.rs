//! HTTP and HTTPS, against servers that the tests start on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Barrier};
use std::{fs, thread};

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

struct Request {
    /// The first line and the headers.
    head: Vec<String>,
    path: String,
    body: String,
}

/// The status, with any headers, and the body. `None` is never answered.
type Reply = Option<(String, Vec<u8>)>;

trait Answer: Fn(&Request) -> Reply + Send + Sync + 'static {}
impl<F: Fn(&Request) -> Reply + Send + Sync + 'static> Answer for F {}

impl Request {
    fn header(&self, name: &str) -> &str {
        let value = self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or("none")
    }
}

fn reply(status: &str, body: impl Into<Vec<u8>>) -> Reply {
    Some((status.to_owned(), body.into()))
}

fn redirect(status: u16, location: &str) -> Reply {
    reply(&format!("{status} Moved\r\nlocation: {location}"), "")
}

fn with_password(address: &str) -> String {
    address.replace("://", "://me:sesame@")
}

/// The header for that.
const AUTHORIZATION: &str = "Basic bWU6c2VzYW1l";

/// Returns the server's address.
fn serve(tls: Option<Arc<ServerConfig>>, answer: impl Answer) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let address = format!(
        "http{}://{}",
        if tls.is_some() { "s" } else { "" },
        listener.local_addr().unwrap()
    );
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (tls, answer) = (tls.clone(), answer.clone());
            thread::spawn(move || match tls {
                Some(tls) => {
                    respond(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream), &*answer)
                }
                None => respond(stream, &*answer),
            });
        }
    });
    address
}

fn respond(stream: impl Read + Write, answer: &impl Answer) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = io::read_to_string(reader.by_ref().take(length.unwrap_or(0)))?;
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().to_owned();
    let Some((status, body)) = answer(&Request { head, path, body }) else {
        return io::read_to_string(reader).map(drop);
    };
    let stream = reader.get_mut();
    write!(
        stream,
        "HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n",
        body.len()
    )?;
    stream.write_all(&body).and_then(|()| stream.flush())
}

/// All that `clx` prints, with `address` written as `SERVER`.
fn clx(folder: &Path, address: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clx"));
    command.args(arguments).current_dir(folder).env("NO_PROXY", "*").env("no_proxy", "*");
    if folder.join("trusted.pem").exists() {
        command.env("SSL_CERT_FILE", "trusted.pem").env_remove("SSL_CERT_DIR");
    }
    let output = command.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap().replace(address, "SERVER")
}

fn run(folder: &Path, address: &str, code: &str) -> String {
    let start = "import 'http'; import 'async' as tasks; const server = args[0];
        function attempt(work) { try { print(work()); } catch (why) { print(why); } }";
    fs::write(folder.join("main.clsx"), [start, code].concat()).unwrap();
    let [interpreted, compiled] = ["interpreter", "wasm"].map(|engine| {
        clx(folder, address, &["run", "--engine", engine, "main.clsx", "--", address])
    });
    assert_eq!(interpreted, compiled);
    interpreted
}

#[test]
fn requests_give_bodies_and_failures_are_errors() {
    let address = serve(None, |request: &Request| match &*request.path {
        "/text" => reply("200 OK", "Grüße"),
        "/moved" => redirect(302, "/text"),
        "/echo" => reply("201 Created", &*request.body),
        "/latin" => reply("200 OK\r\ncontent-type: text/plain; charset=ISO-8859-1", [0xE9]),
        "/silent" => None,
        _ => reply("404 Not Found", ""),
    });
    let code = "print(http.get('$server/moved'), http.get('$server/latin'), http.post('$server/echo', [1, 'a']));
        attempt(() -> http.get('$server/lost'));
        attempt(() -> http.get('$server/silent', 50));";
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        "Grüße é [1,\"a\"]\n\
         http.get: SERVER/lost: the status is 404\n\
         http.get: SERVER/silent: the request has timed out\n"
    );
}

#[test]
fn the_requests_of_tasks_overlap() {
    let all_open = Barrier::new(3);
    let address = serve(None, move |request: &Request| {
        all_open.wait();
        reply("200 OK", &*request.path)
    });
    let code = "print(await tasks.all([1, 2, 3].map(async (n) -> http.get('$server/$n'))));";
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        "[\"/1\", \"/2\", \"/3\"]\n"
    );
}

/// Elsewhere, the system's own store is used, and not `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
#[test]
fn https_needs_a_trusted_certificate() {
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[expect(deprecated, reason = "the command uses this provider too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key);
    let address = serve(Some(Arc::new(tls.unwrap())), |_: &Request| reply("200 OK", "private"));
    let folder = tempfile::tempdir().unwrap();
    let [trusted, untrusted] = [own, other].map(|it| {
        fs::write(folder.path().join("trusted.pem"), it.cert.pem()).unwrap();
        run(folder.path(), &address, "attempt(() -> http.get(server));")
    });
    assert_eq!(trusted, "private\n");
    assert!(untrusted.starts_with("http.get: SERVER: invalid peer certificate"), "{untrusted}");
}

#[cfg(target_os = "linux")]
#[test]
fn plain_http_needs_no_certificates() {
    let address = serve(None, |_: &Request| reply("200 OK", "plain"));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("trusted.pem"), "").unwrap();
    let code = "print(http.get(server)); attempt(() -> http.get(server.replace('http', 'https')));";
    let printed = run(folder.path(), &address, code);
    assert!(printed.starts_with("plain\n") && printed.contains("No CA certificates"), "{printed}");
}

#[test]
fn data_is_posted_as_json() {
    let address = serve(None, |request: &Request| {
        reply("200 OK", format!("{} {}", request.header("content-type"), request.body))
    });
    let code = r#"structure Size { width: Float }
        class Tag { var name = 'é' }
        class Form { function __toString() { return 'a=1'; } }
        var ring: Any[] = []; ring.push(ring);
        const bodies: Any[] = [{a: [{b: null}], c: '\r'}, (1, 2), Size(1.5), Tag(), ' [1]', '[1', Form(), 5, ring];
        for each body in (bodies) { attempt(() -> http.post(server, body)); }"#;
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        r#"application/json {"a":[{"b":null}],"c":"\r"}
application/json [1,2]
application/json {"width":1.5}
application/json {"name":"é"}
application/json  [1]
text/plain; charset=utf-8 [1
text/plain; charset=utf-8 a=1
text/plain; charset=utf-8 5
json.stringify: the value holds itself
"#
    );
}

#[test]
fn a_body_is_decompressed_and_decoded() {
    fn compressed(mut encoder: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        encoder.read_to_end(&mut bytes).unwrap();
        bytes
    }
    let gzip = |bytes: &[u8]| compressed(GzEncoder::new(bytes, Compression::fast()));
    let coded = |coding, body| reply(&format!("200 OK\r\ncontent-encoding: {coding}"), body);
    let typed = |kind, body: &[u8]| reply(&format!("200 OK\r\ncontent-type: {kind}"), body);
    let address = serve(None, move |request: &Request| match &*request.path {
        "/gzip" => coded("gzip", gzip(request.header("accept-encoding").as_bytes())),
        "/deflate" => {
            coded("deflate", compressed(ZlibEncoder::new(&b"hi"[..], Compression::default())))
        }
        "/members" => coded("GZIP", [gzip(b"one "), gzip(b"two")].concat()),
        "/empty" => coded("gzip", Vec::new()),
        "/cut" => coded("gzip", gzip(b"hello")[..14].to_vec()),
        "/bomb" => coded("gzip", gzip(&vec![0; 257 << 20])),
        "/brotli" => coded("br", vec![1]),
        "/quoted" => typed("text/html ; title=\"é\";Charset=\"KOI8-R\"", &[0xC4, 0xC1]),
        "/marked" => typed("text/plain; charset=latin1", &[0xFF, 0xFE, 0xE9, 0]),
        _ => typed("text/plain; charset=iso-2022-kr", b"ok\xFF"),
    });
    let code =
        "for each path in ('gzip deflate members empty cut bomb brotli quoted marked other'.split(' ')) {
        attempt(() -> http.get('$server/$path'));
    }";
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        "gzip,deflate\nhi\none two\n\n\
         http.get: SERVER/cut: the gzip body is damaged: incomplete deflate stream\n\
         http.get: SERVER/bomb: it is too large: the limit is 256 MiB\n\
         http.get: SERVER/brotli: the body has the content encoding \"br\", which is unknown\n\
         да\né\nok\u{FFFD}\n"
    );
}

#[test]
fn a_redirect_is_followed_or_is_an_error() {
    let address = serve(None, |request: &Request| match &request.path[1..] {
        "end" => reply("200 OK", format!("{} [{}]", request.head[0], request.body)),
        "ring" => redirect(302, "ring"),
        "nowhere" => reply("302 Found", ""),
        status => redirect(status.parse().unwrap(), "end"),
    });
    let code = "for each path in ('300 301 303 304 307 308 ring nowhere'.split(' ')) {
        attempt(() -> http.post('$server/$path', 'a'));
    }";
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        "http.post: SERVER/300: the status is 300\n\
         GET /end HTTP/1.1 []\n\
         GET /end HTTP/1.1 []\n\
         http.post: SERVER/304: the status is 304\n\
         POST /end HTTP/1.1 [a]\n\
         POST /end HTTP/1.1 [a]\n\
         http.post: SERVER/ring: there are more than 10 redirects\n\
         http.post: SERVER/nowhere: the status is 302\n"
    );
}

#[test]
fn credentials_stay_with_their_origin() {
    // It redirects to whatever follows `/to/`.
    let answer = |request: &Request| match request.path.strip_prefix("/to/") {
        Some(next) => redirect(302, next),
        None => {
            reply("200 OK", ["authorization", "referer"].map(|it| request.header(it)).join(", "))
        }
    };
    let [own, other] = [(); 2].map(|()| serve(None, answer));
    let start = with_password(&own);
    let routes = [
        format!("{start}/to/{own}/end"),
        format!("{start}/to/{other}/end"),
        format!("{start}/to/{other}/to/{other}/end"),
        format!("{start}/to/{}/end", with_password(&other)),
    ];
    let code = routes.map(|route| format!("print(http.get('{route}'));")).concat();
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &own, &code),
        format!("{AUTHORIZATION}, none\n{}", "none, none\n".repeat(3))
    );
}

#[test]
fn an_error_shows_no_secret_of_an_address() {
    const INVALID: &str = "it is not a valid address: invalid port number";
    let address = serve(None, |_: &Request| reply("403 Forbidden", ""));
    let code =
        "for each user in (['me:sesame', 'sesame', 'me:se@same', 'me:se/same', 'me:se#same']) {
            attempt(() -> http.get(server.replace('://', '://$user@')));
        }
        attempt(() -> http.get('$server/@me?key=sesame'));";
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        "http.get: SERVER: the status is 403\n".repeat(3)
            + &format!("http.get: {}: {INVALID}\n", address.replace("://", "://...@"))
            + &format!("http.get: http://...: {INVALID}\n")
            + "http.get: http://...@me?...: the status is 403\n"
    );
}

fn stored_registry(path: &str) -> Reply {
    let file = [env!("CARGO_MANIFEST_DIR"), "/tests/stored/1/registry", path].concat();
    fs::read(file).map_or(reply("404 Not Found", ""), |bytes| reply("200 OK", bytes))
}

#[test]
fn the_password_of_a_registry_goes_only_to_its_server() {
    let address = serve(None, |request: &Request| match request.header("authorization") {
        _ if request.path.starts_with("/moved") => reply("302 Found", ""),
        AUTHORIZATION => stored_registry(&request.path),
        _ if let Some(path) = request.path.strip_suffix("?key=sesame") => stored_registry(path),
        _ => reply("401 Unauthorized", ""),
    });
    let (folder, registry) = (tempfile::tempdir().unwrap(), with_password(&address));
    let clx = |arguments: &[&str]| clx(folder.path(), &address, arguments);
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    write("main.clsx", "print(1);");
    write(
        "cls.json",
        &format!(r#"{{"name": "a", "entry": "main.clsx", "registry": "{registry}"}}"#),
    );
    clx(&["add", "units"]);
    clx(&["install"]);
    let lockfile = read("cls.lock");
    assert!(lockfile.contains(&format!("\"{address}\"")), "{lockfile}");

    write("cls.lock", &lockfile.replace(&address, &registry));
    assert_eq!(
        clx(&["install"]),
        "Installed units 1.1.0\nUpdated cls.lock: the registry is SERVER\n"
    );
    assert_eq!(read("cls.lock"), lockfile);
    assert_eq!(
        clx(&["install", "--registry", &format!("{address}?key=sesame")]),
        "Installed units 1.1.0\nUpdated cls.lock: the registry is SERVER?...\n"
    );

    assert_eq!(
        clx(&["add", "moved"]),
        "error: cannot read moved/index.json from SERVER: the status is 302 Found\n"
    );
    for mistyped in ["htp://", "HTTP://x", "http:/x", ""].map(|it| registry.replace("http://", it))
    {
        for command in ["install", "publish"] {
            let printed = clx(&[command, "--registry", &mistyped]);
            assert!(printed.starts_with("error") && !printed.contains("sesame"), "{printed}");
        }
    }

    let split = address.replace("://", "://127.0.0.1:1/sesame@");
    assert!(clx(&["install", "--registry", &split]).contains("write `/` as %2F"));
    for command in ["install", "publish", "add", "remove"] {
        for address in [&registry, &split] {
            let printed = clx(&[command, address]);
            assert!(printed.starts_with("error") && !printed.contains("sesame"), "{printed}");
        }
    }

    clx(&["build"]);
    clx(&["publish", "--registry", "own"]);
    for (package, manifest) in
        [("dist/app.clsapp", "cls.json"), ("own/a/0.1.0.zip", "package.json")]
    {
        let mut zip =
            zip::ZipArchive::new(fs::File::open(folder.path().join(package)).unwrap()).unwrap();
        assert!(!io::read_to_string(zip.by_name(manifest).unwrap()).unwrap().contains("sesame"));
    }
}

#[test]
fn a_registry_is_read_over_http() {
    let address = serve(None, |request: &Request| stored_registry(&request.path));
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("cls.json"),
        format!(r#"{{"name": "a", "registry": "{address}"}}"#),
    )
    .unwrap();
    let clx = |arguments| clx(folder.path(), &address, arguments);
    assert_eq!(clx(&["add", "lost"]), "error: the registry has no package `lost`\n");
    clx(&["add", "units"]);
    assert_eq!(clx(&["install"]), "Installed units 1.1.0\nCreated cls.lock\n");
    assert_eq!(run(folder.path(), &address, "import 'units'; print(units.version);"), "1.1.0\n");
}

#[test]
fn the_link_checker_finds_what_is_broken() {
    let both_open = Barrier::new(2);
    let address = serve(None, move |request: &Request| {
        let page = match &*request.path {
            "/" => "<a href='docs/a.html#top'>a</a> <A HREF=docs/b.html> <a href=\"mailto:a@example.org\">
                    <!-- <a href=hidden> --> <script>'<a href=code>'</script>",
            "/docs/a.html" => "<img src=\"../lost.png\"> <a href=\"b.html#here\"> <a href=\"./b.html#gone\">",
            "/docs/b.html" => "<h1 id=here> <a href=\"/\">",
            _ => return reply("404 Not Found", ""),
        };
        if request.path != "/" {
            both_open.wait();
        }
        reply("200 OK", page)
    });
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/links");
    assert_eq!(
        clx(&project, &address, &["run", "--", &address]),
        "SERVER/docs/a.html
    ../lost.png: the status is 404
    ./b.html#gone: the page has no such anchor
Addresses: 4. Broken links: 2.
"
    );
}
