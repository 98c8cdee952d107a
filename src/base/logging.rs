//! What a person or a log collector sees of `tracing`'s events. It all goes to standard error.

use super::secrets::Redactor;
use super::settings::variable;
use super::terminal::{Lines, Tone};
use clap::ValueEnum;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde::Serialize;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Duration;
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Set only where a running clock is wanted. It draws on a terminal alone.
static CLOCKS: OnceLock<MultiProgress> = OnceLock::new();

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The aliases are other programs' words, since `LOG_LEVEL` is often set for a whole pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Level {
    #[value(aliases = ["fatal", "critical", "silent", "off"])]
    Error,
    #[value(alias = "warning")]
    Warn,
    Info,
    #[value(aliases = ["trace", "verbose"])]
    Debug,
}

#[derive(Default, Serialize)]
struct Record {
    time: String,
    level: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<String>,
    message: String,
}

/// Without a level, `LOG_LEVEL` gives it. That may be meant for another program, so an unknown word is no error.
pub fn configure(format: Format, level: Option<Level>) {
    let shared = if level.is_none() { variable("LOG_LEVEL") } else { None };
    let parsed = shared.as_ref().and_then(|word| Level::from_str(word, true).ok());
    let most = match level.or(parsed).unwrap_or(Level::Info) {
        Level::Error => tracing::Level::ERROR,
        Level::Warn => tracing::Level::WARN,
        Level::Info => tracing::Level::INFO,
        Level::Debug => tracing::Level::DEBUG,
    };
    // The libraries' own events may hold headers and bodies.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), most);
    _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(format).with(ours));
    let has_colour = anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
    if format == Format::Text && most == tracing::Level::INFO && has_colour {
        CLOCKS.get_or_init(MultiProgress::new);
    }
    if let (Some(word), None) = (shared, parsed) {
        tracing::warn!("LOG_LEVEL is {word:?}, which is not error, warn, info or debug; using info");
    }
}

/// Counts the seconds that `work` takes, on a line that is erased afterwards.
pub fn with_clock<T>(work: impl FnOnce() -> T) -> T {
    let Some(clocks) = CLOCKS.get() else { return work() };
    let style = ProgressStyle::with_template("{elapsed:>10.dim}").expect("a fixed template is valid");
    let clock = clocks.add(ProgressBar::new_spinner().with_style(style));
    clock.enable_steady_tick(Duration::from_secs(1));
    let output = work();
    clock.finish_and_clear();
    clocks.remove(&clock);
    output
}

impl Visit for Record {
    fn record_str(&mut self, field: &Field, value: &str) {
        if field.name() == "step" {
            self.step = Some(value.to_owned());
        }
    }

    fn record_debug(&mut self, _: &Field, value: &dyn std::fmt::Debug) {
        self.message = format!("{value:?}");
    }
}

impl<S: Subscriber> Layer<S> for Format {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let (level, mut record) = (*event.metadata().level(), Record::default());
        event.record(&mut record);
        if level == tracing::Level::DEBUG {
            record.message = Redactor::from_environment().redact_log(&record.message);
        }
        let text = &record.message;
        let lines = match (self, &record.step, level) {
            (Self::Json, ..) => {
                let (time, level) = (format!("{:.3}", jiff::Timestamp::now()), level.as_str().to_lowercase());
                let record = Record { time, level, message: text.trim().to_owned(), step: record.step };
                serde_json::to_string(&record).unwrap_or_default().into()
            }
            (_, Some(step), _) => Lines::labelled(Tone::Step, &format!("{step:>10}  "), text),
            (.., tracing::Level::ERROR) => Lines::labelled(Tone::Bad, "error: ", text),
            (.., tracing::Level::WARN) => Lines::labelled(Tone::Doubtful, "warning: ", text),
            (.., tracing::Level::INFO) => text.into(),
            _ => Lines::labelled(Tone::Faint, "debug: ", text),
        };
        let write = || _ = writeln!(anstream::stderr(), "{lines}");
        CLOCKS.get().map_or_else(write, |clocks| clocks.suspend(write));
    }
}
