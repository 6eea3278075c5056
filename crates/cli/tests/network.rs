//! HTTP and HTTPS, against servers that the tests start on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Barrier};
use std::{fs, thread};

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// From a path and a body to the status, with any headers, and the body. `None` is never answered.
trait Answer: Fn(&str, &str) -> Option<(&'static str, Vec<u8>)> + Send + Sync + 'static {}
impl<F: Fn(&str, &str) -> Option<(&'static str, Vec<u8>)> + Send + Sync + 'static> Answer for F {}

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
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let Some((status, body)) = answer(path, &body) else {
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
        command.env("SSL_CERT_FILE", "trusted.pem");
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
    let address = serve(None, |path: &str, body: &str| match path {
        "/text" => Some(("200 OK", "Grüße".into())),
        "/moved" => Some(("302 Found\r\nlocation: /text", Vec::new())),
        "/echo" => Some(("201 Created", body.into())),
        "/latin" => Some(("200 OK\r\ncontent-type: text/plain; charset=ISO-8859-1", vec![0xE9])),
        "/silent" => None,
        _ => Some(("404 Not Found", Vec::new())),
    });
    let code = "print(http.get('$server/moved'), http.get('$server/latin'), http.post('$server/echo', [1, 'a']));
        attempt(() -> http.get('$server/lost'));
        attempt(() -> http.get('$server/silent', 50));";
    assert_eq!(
        run(tempfile::tempdir().unwrap().path(), &address, code),
        "Grüße é [1, \"a\"]\n\
         http.get: SERVER/lost: the status is 404\n\
         http.get: SERVER/silent: the request has timed out\n"
    );
}

#[test]
fn the_requests_of_tasks_overlap() {
    let all_open = Barrier::new(3);
    let address = serve(None, move |path: &str, _: &str| {
        all_open.wait();
        Some(("200 OK", path.into()))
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
    let address =
        serve(Some(Arc::new(tls.unwrap())), |_: &str, _: &str| Some(("200 OK", "private".into())));
    let folder = tempfile::tempdir().unwrap();
    let [trusted, untrusted] = [own, other].map(|it| {
        fs::write(folder.path().join("trusted.pem"), it.cert.pem()).unwrap();
        run(folder.path(), &address, "attempt(() -> http.get(server));")
    });
    assert_eq!(trusted, "private\n");
    assert!(untrusted.starts_with("http.get: SERVER: invalid peer certificate"), "{untrusted}");
}

#[test]
fn a_registry_is_read_over_http() {
    let address = serve(None, |path: &str, _: &str| {
        let file = [env!("CARGO_MANIFEST_DIR"), "/tests/stored/1/registry", path].concat();
        Some(fs::read(file).map_or(("404 Not Found", Vec::new()), |bytes| ("200 OK", bytes)))
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("cls.json"),
        format!(r#"{{"name": "a", "registry": "{address}"}}"#),
    )
    .unwrap();
    let clx = |arguments| clx(folder.path(), &address, arguments);
    assert_eq!(clx(&["add", "lost"]), "error: the registry has no package `lost`\n");
    clx(&["add", "units"]);
    assert_eq!(clx(&["install"]), "Installed units 1.1.0\n");
    assert_eq!(run(folder.path(), &address, "import 'units'; print(units.version);"), "1.1.0\n");
}

#[test]
fn the_link_checker_finds_what_is_broken() {
    let both_open = Barrier::new(2);
    let address = serve(None, move |path: &str, _: &str| {
        let page = match path {
            "/" => "<a href='docs/a.html#top'>a</a> <A HREF=docs/b.html> <a href=\"mailto:a@example.org\">
                    <!-- <a href=hidden> --> <script>'<a href=code>'</script>",
            "/docs/a.html" => "<img src=\"../lost.png\"> <a href=\"b.html#here\"> <a href=\"./b.html#gone\">",
            "/docs/b.html" => "<h1 id=here> <a href=\"/\">",
            _ => return Some(("404 Not Found", Vec::new())),
        };
        if path != "/" {
            both_open.wait();
        }
        Some(("200 OK", page.into()))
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
