//! Commands to paste, with this service's own address, folders and suite filled in.

use super::visit::{View, address};
use crate::base::files::real_path;
use crate::front::service::Service;
use crate::front::setup::survey::Survey;
use maud::{Markup, html};

const BLOB_REPORT: &str = "PLAYWRIGHT_BLOB_OUTPUT_FILE=report.zip npx playwright test --trace on --reporter blob";

fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

impl Service {
    /// Runs the repository's largest suite under locmend. Finding it reads every test, so that is done once.
    fn run_command(&self) -> Option<&str> {
        let find = || {
            let own = shlex::split(&self.settings.runner_command).filter(|words| !words.is_empty());
            let (folder, words) = if let Some(words) = own {
                // One with a placeholder runs only the tests that it is given.
                (self.root.clone(), Some(words).filter(|words| !words.concat().contains('{'))?)
            } else {
                let suite = Survey::of(&self.root, &self.settings).ok()?.suites.into_iter().next()?;
                (self.root.join(suite.folder).components().collect(), suite.command)
            };
            let [folder, root, queue] =
                [&folder, &self.root, &self.queue.folder].map(|it| quoted(&it.to_string_lossy()));
            let place =
                if self.queue.folder == self.root.join("queue") { String::new() } else { format!(" --queue {queue}") };
            let place = if folder == root { place } else { format!(" --repo {root}{place}") };
            let words = shlex::try_join(words.iter().map(String::as_str)).ok()?;
            Some(format!("cd {folder} && locmend run{place} -- {words}"))
        };
        self.run_command.get_or_init(find).as_deref()
    }
}

/// `None` if the service has no secret, and so takes no upload.
fn upload(view: &View, file: &str, workflow: &str) -> Option<String> {
    let (header, path) =
        (view.service.access.upload_header()?, address("/api/reports", Some(view.branch), &[("workflow", workflow)]));
    Some(format!(
        "curl -H \"{header}\" --data-binary @{file} \\\n  \"{}{path}&build=upload-$(date +%s)\"",
        view.visit.origin
    ))
}

fn command(text: &str) -> Markup {
    html! { pre.command { (text) } }
}

fn no_upload() -> Markup {
    html! { p.quiet { "Uploads are off. To turn them on, start the service again with " code { "WEBHOOK_SECRET" } " set to a long random text." } }
}

pub fn first_build(view: &View) -> Markup {
    let service = view.service;
    let folder = Some(&service.settings.serve.reports).filter(|it| !it.is_empty());
    let folder = folder.map(|it| service.root.join(it));
    let folder = folder.map(|it| quoted(&real_path(&it).unwrap_or(it).to_string_lossy()));
    html! {
        h2 { "No build is recorded yet" }
        p.lead { "Send one in any of these ways, and it appears here within seconds." }
        article.inside.steps {
            h3 { "Run the tests on the service's machine" }
            @if let Some(it) = service.run_command() { (command(it)) } @else {
                p { "In the repository, put " code { "locmend run --" } " before the command that runs your tests." }
            }
            h3 { "Upload a report" }
            @if let Some(it) = upload(view, "report.xml", "") {
                p {
                    "Run this where your report is, in a shell that has the same secret as the service. Change "
                    code { "report.xml" } " to its name; JUnit XML, Playwright's JSON and the other formats all work."
                }
                (command(&it))
            } @else { (no_upload()) }
            @if let Some(folder) = folder {
                h3 { "Copy a report into the watched folder" }
                (command(&format!("cp report.xml {folder}/copy-$(date +%s).xml")))
            }
        }
    }
}

/// `id` keeps it open while the page updates.
pub fn send_a_trace(view: &View, id: &str, workflow: &str) -> Markup {
    html! {
        details id={ "trace-" (id) } {
            summary { "No trace came with this failure. How to send one" }
            .inside {
                p { "A trace holds the pages and requests of a test. Send it for passing builds too, so that locmend can see what changed." }
                p { "With Playwright Test, write a blob report, which has the traces inside, and upload that:" }
                (command(BLOB_REPORT))
                @if let Some(it) = upload(view, "report.zip", workflow) { (command(&it)) } @else { (no_upload()) }
                p { "With Selenium, Selenide and the other frameworks, put " code { "locmend run --" } " before your test command, in the service's repository. It records the pages itself." }
                @if let Some(it) = view.service.run_command() { (command(it)) }
            }
        }
    }
}
