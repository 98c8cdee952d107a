//! The HTTP plumbing of the stand-ins: a recording loopback server and a blocking client.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use reqwest::Url;
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub url: Url,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Exchange {
    pub request: Request,
    pub response: Response,
}

type Hook = Option<Box<dyn Fn() + Send>>;

pub struct Server {
    hook: Arc<Mutex<Hook>>,
    url: String,
    listener: Arc<tiny_http::Server>,
    exchanges: Arc<Mutex<Vec<Exchange>>>,
    thread: Option<JoinHandle<()>>,
}

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.to_owned(), url: url.parse().unwrap(), headers: Vec::new(), body: String::new() }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(other, _)| other != name);
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn with_json(mut self, body: &Value) -> Self {
        self.body = body.to_string();
        self.with_header("content-type", "application/json")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(other, _)| other == name).map(|(_, value)| value.into_owned())
    }

    pub fn is_json(&self) -> bool {
        self.header("content-type").is_some_and(|value| value.starts_with("application/json"))
    }

    /// `Null` if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// For a server that stands between locmend and a stand-in.
    pub fn passed_on_to(&self, origin: &str) -> Response {
        let url = format!("{origin}{}?{}", self.url.path(), self.url.query().unwrap_or_default());
        Self { url: url.parse().unwrap(), ..self.clone() }.send()
    }

    pub fn send(self) -> Response {
        self.try_send().unwrap()
    }

    pub fn try_send(self) -> reqwest::Result<Response> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let client = reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .timeout(Duration::from_mins(1))
                .build()?;
            let mut request = client.request(self.method.parse().unwrap(), self.url).body(self.body);
            for (name, value) in self.headers {
                request = request.header(name, value);
            }
            let response = request.send().await?;
            let headers = response
                .headers()
                .iter()
                .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
                .collect();
            Ok(Response { status: response.status().as_u16(), headers, body: response.text().await? })
        })
    }
}

impl Response {
    pub fn from_text(status: u16, body: &str) -> Self {
        Self { status, headers: BTreeMap::new(), body: body.to_owned() }.with_header("content-type", "text/plain")
    }

    pub fn from_json(status: u16, body: &Value) -> Self {
        Self::from_text(status, &body.to_string()).with_header("content-type", "application/json")
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.to_owned(), value.to_owned());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", listener.server_addr());
        let exchanges = Arc::new(Mutex::new(Vec::new()));
        let hook = Arc::new(Mutex::new(Hook::None));
        let thread = thread::spawn({
            let hook = hook.clone();
            let (listener, url, exchanges) = (listener.clone(), url.clone(), exchanges.clone());
            move || {
                for mut incoming in listener.incoming_requests() {
                    // A client that a test kills may hang up at any point.
                    let Ok(request) = read(&mut incoming, &url) else {
                        continue;
                    };
                    let response = answer(&request);
                    let outgoing = outgoing(&response);
                    exchanges.lock().unwrap().push(Exchange { request, response });
                    hook.lock().unwrap().iter().for_each(|hook| hook());
                    incoming.respond(outgoing).ok();
                }
            }
        });
        Self { hook, url, listener, exchanges, thread: Some(thread) }
    }

    /// The hook runs when a request has taken effect, and before it is answered.
    pub fn after_each(&self, hook: Hook) {
        *self.hook.lock().unwrap() = hook;
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        self.exchanges.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
        let panicked = self.thread.take().is_some_and(|thread| thread.join().is_err());
        // Otherwise an assertion that fails in a test's reply closure would go unnoticed.
        assert!(!panicked || thread::panicking(), "the stand-in at {} panicked", self.url);
    }
}

/// The first key of a JSON object that is not among the known ones.
pub fn unknown_field<'a>(object: &'a Value, known: &[&str]) -> Option<&'a str> {
    object.as_object()?.keys().map(String::as_str).find(|key| !known.contains(key))
}

fn read(incoming: &mut tiny_http::Request, origin: &str) -> std::io::Result<Request> {
    // A proxy is sent the whole address.
    let origin = if incoming.url().starts_with('/') { origin } else { "" };
    let mut request = Request::new(incoming.method().as_str(), &format!("{origin}{}", incoming.url()));
    request.headers = incoming
        .headers()
        .iter()
        .map(|header| (header.field.to_string().to_lowercase(), header.value.to_string()))
        .collect();
    incoming.as_reader().read_to_string(&mut request.body)?;
    Ok(request)
}

fn outgoing(response: &Response) -> tiny_http::ResponseBox {
    let mut outgoing = tiny_http::Response::from_data(response.body.as_bytes()).with_status_code(response.status);
    for (name, value) in &response.headers {
        outgoing.add_header(tiny_http::Header::from_bytes(name.as_bytes(), value.as_bytes()).unwrap());
    }
    outgoing.boxed()
}
