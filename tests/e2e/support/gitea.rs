//! A real Gitea on loopback, with one user and one empty private repository.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::http::Request;
use super::process::{Daemon, stdout_of};

pub const OWNER: &str = "bot";
pub const NAME: &str = "shop-tests";

pub struct Gitea {
    // Declared before its home, so that it is stopped before that is deleted.
    server: Daemon,
    home: TempDir,
    url: String,
    token: String,
    /// The account that it runs as, and whether the tests run as root.
    user: (String, bool),
}

impl Gitea {
    pub fn start() -> Self {
        let home = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let is_root = home.path().metadata().unwrap().uid() == 0;
        let user = if is_root { "nobody".to_owned() } else { stdout_of(Command::new("id").arg("-un")) };
        fs::write(home.path().join("app.ini"), settings(home.path(), &user, port)).unwrap();
        if is_root {
            stdout_of(Command::new("chown").args(["-R", "nobody:nogroup"]).arg(home.path()));
        }

        let gitea = |arguments: &str| {
            let mut command = gitea_command(home.path(), &user, is_root);
            command.args(arguments.split(' '));
            command
        };
        stdout_of(&mut gitea("migrate"));
        let token = add_user(&gitea, OWNER, "all");
        let log = File::create(home.path().join("web.log")).unwrap();
        let server = Daemon(gitea("web").stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());

        let mut gitea = Self { server, home, url: format!("http://127.0.0.1:{port}"), token, user: (user, is_root) };
        gitea.wait_until_up();
        let repository = json!({"name": NAME, "private": true, "default_branch": "main"});
        let created = gitea.request("POST", "/user/repos").with_json(&repository).send();
        assert_eq!(created.status, 201, "{created:?}");
        gitea
    }

    /// Gives a token with no more scopes than the manual asks for.
    pub fn add_user(&self, name: &str) -> String {
        let gitea = |arguments: &str| {
            let mut command = gitea_command(self.home.path(), &self.user.0, self.user.1);
            command.args(arguments.split(' '));
            command
        };
        add_user(&gitea, name, "write:repository,write:issue")
    }

    pub fn api_url(&self) -> String {
        format!("{}/api/v1", self.url)
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// The repository's address, without credentials.
    pub fn clone_url(&self) -> String {
        format!("{}/{OWNER}/{NAME}.git", self.url)
    }

    /// The repository's address, with the token in it.
    pub fn push_url(&self) -> String {
        self.clone_url().replacen("://", &format!("://{OWNER}:{}@", self.token()), 1)
    }

    /// Reads a path under the repository, such as `/pulls`.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let response = self.request("GET", &format!("/repos/{OWNER}/{NAME}{path}")).send();
        assert_eq!(response.status, 200, "{response:?}");
        response.json()
    }

    /// An authenticated request to a path under the API's root.
    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(method, &format!("{}{path}", self.api_url()))
            .with_header("authorization", &format!("Bearer {}", self.token))
    }

    fn wait_until_up(&mut self) {
        let deadline = Instant::now() + Duration::from_mins(2);
        while !self.request("GET", "/version").try_send().is_ok_and(|response| response.status == 200) {
            assert!(
                self.server.0.try_wait().unwrap().is_none() && Instant::now() < deadline,
                "Gitea did not come up:\n{}",
                fs::read_to_string(self.home.path().join("web.log")).unwrap()
            );
            sleep(Duration::from_millis(200));
        }
    }
}

fn add_user(gitea: &dyn Fn(&str) -> Command, name: &str, scopes: &str) -> String {
    stdout_of(&mut gitea(&format!(
        "admin user create --username {name} --random-password --email {name}@example.invalid \
         --must-change-password=false"
    )));
    let output = stdout_of(&mut gitea(&format!("admin user generate-access-token -u {name} --scopes {scopes} --raw")));
    output.lines().last().expect("the last line is the token").to_owned()
}

fn gitea_command(home: &Path, user: &str, is_root: bool) -> Command {
    let program = std::env::var_os("GITEA").expect("GITEA is not set: run scripts/test --gitea");
    // Gitea refuses to run as root.
    let mut command = if is_root {
        let mut setpriv = Command::new("setpriv");
        setpriv.args(["--reuid=nobody", "--regid=nogroup", "--clear-groups"]).arg(program);
        setpriv
    } else {
        Command::new(program)
    };
    command
        .current_dir(home)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .env("HOME", home)
        .env("USER", user)
        .arg("--config")
        .arg(home.join("app.ini"));
    command
}

fn settings(home: &Path, user: &str, port: u16) -> String {
    let home = home.display();
    format!(
        "RUN_USER = {user}
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"
    )
}
