//! The ways out of a program that a host can give it.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

pub type Output = dyn Fn(&str) -> io::Result<()> + Send + Sync;
pub type Input = dyn Fn(&str) -> io::Result<String> + Send + Sync;
pub type Exchange = Pin<Box<dyn Future<Output = Result<Response, String>>>>;

#[derive(Clone, Copy, Debug)]
pub enum Capability {
    Output,
    Input,
    Clock,
    Arguments,
    Files,
    Network,
    Imports,
}

#[derive(Clone, Default)]
pub struct Capabilities {
    pub output: Option<Arc<Output>>,
    pub input: Option<Arc<Input>>,
    pub clock: Option<Clock>,
    pub arguments: Option<Arc<[String]>>,
    pub files: Option<Arc<dyn Files>>,
    pub network: Option<Arc<dyn Fn(Request) -> Exchange + Send + Sync>>,
    pub has_imports: bool,
    /// It is asked now and then whether the program is to stop.
    pub interrupt: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

/// What the runtime needs of the system around it, which it has no other way to reach.
#[derive(Clone, Copy)]
pub struct Platform {
    /// The time since some moment, by a clock that never goes back.
    pub now: fn() -> Duration,
    /// Blocks for at most so long, or until the waker is woken.
    pub park: fn(Duration),
    pub waker: fn() -> Waker,
}

/// One on which time stands still.
impl Default for Platform {
    fn default() -> Self {
        Self { now: Duration::default, park: drop, waker: || Waker::noop().clone() }
    }
}

#[derive(Clone)]
pub struct Clock {
    pub now: Arc<dyn Fn() -> Duration + Send + Sync>,
    pub sleep: Arc<dyn Fn(Duration) + Send + Sync>,
}

/// What a program asks of the network.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// `GET` or `POST`.
    pub method: String,
    /// The address, as the program has written it.
    pub url: String,
    /// What is to be sent. An array, a record or the like has become JSON.
    pub body: Option<String>,
    /// How long it may take, if the program has said so.
    pub timeout: Option<Duration>,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// Any but 200 to 299 is an error in the program.
    pub status: u16,
    /// What the program gets.
    pub body: String,
}

impl Response {
    /// A response with these parts.
    pub fn new(status: u16, body: impl Into<String>) -> Self {
        Self { status, body: body.into() }
    }
}

/// What stands behind the module `fs`. Paths come as the program has written them. All but reading
/// a file is refused unless it is implemented.
pub trait Files: Send + Sync + 'static {
    /// The text of a file.
    fn read(&self, path: &str) -> io::Result<String>;

    /// Replaces or makes a file.
    fn write(&self, _path: &str, _text: &str) -> io::Result<()> {
        refuse()
    }

    /// Whether there is such a file or folder.
    fn exists(&self, path: &str) -> io::Result<bool> {
        Ok(self.is_folder(path)? || self.read(path).is_ok())
    }

    /// Whether there is such a folder.
    fn is_folder(&self, path: &str) -> io::Result<bool> {
        Ok(self.list(path).is_ok())
    }

    /// The names in a folder, in any order.
    fn list(&self, _path: &str) -> io::Result<Vec<String>> {
        refuse()
    }

    /// Makes a folder, and those above it.
    fn make_folder(&self, _path: &str) -> io::Result<()> {
        refuse()
    }

    /// Removes a file, or a folder with all in it.
    fn remove(&self, _path: &str) -> io::Result<()> {
        refuse()
    }

    /// The folder from which relative paths start.
    fn current_folder(&self) -> io::Result<String> {
        refuse()
    }
}

fn refuse<T>() -> io::Result<T> {
    Err(io::ErrorKind::Unsupported.into())
}

impl Capabilities {
    pub fn has(&self, capability: Option<Capability>) -> bool {
        capability.is_none_or(|capability| match capability {
            Capability::Output => self.output.is_some(),
            Capability::Input => self.input.is_some(),
            Capability::Clock => self.clock.is_some(),
            Capability::Arguments => self.arguments.is_some(),
            Capability::Files => self.files.is_some(),
            Capability::Network => self.network.is_some(),
            Capability::Imports => self.has_imports,
        })
    }
}
