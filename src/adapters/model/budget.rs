//! What calls cost, the limits on that, and the answers that need not be paid for twice.

use super::{ConnectedModel, Question, Reply, Usage};
use crate::adapters::store::{Spend, Store};
use crate::base::settings::{Budget, Price, Settings};
use crate::base::text::regex;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::Serialize;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use tracing::warn;

/// The highest on Anthropic's price list. A guess that is too low would let the budget be overspent.
const UNKNOWN_PRICE: Price = Price { input: 15.0, output: 75.0 };

/// The budget is used up. Unlike an outage, that is no reason to keep a handoff waiting.
#[derive(Debug)]
pub struct Spent(&'static str, Allowance);

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Allowance {
    pub limit_usd: f64,
    pub spent_usd: f64,
    pub remaining_usd: f64,
    pub since: Timestamp,
    pub resets_at: Timestamp,
}

/// Days and months are UTC's.
#[derive(Debug, Serialize)]
pub struct Status {
    pub daily: Allowance,
    pub monthly: Allowance,
    pub is_spent: bool,
    /// This month's, where they were asked for.
    pub calls: Vec<Spend>,
}

pub struct Ledger {
    root: PathBuf,
    store: OnceCell<Option<Store>>,
    pub budget: Budget,
    /// A model with no price counts as the dearest that has one, and as `UNKNOWN_PRICE` at least.
    dearest: Price,
}

impl std::fmt::Display for Spent {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self(period, Allowance { limit_usd, resets_at, .. }) = self;
        write!(out, "the {period} budget of ${limit_usd} is spent until {}", crate::base::text::minute(*resets_at))
    }
}

impl std::error::Error for Spent {}

impl Price {
    fn of(self, usage: Usage) -> f64 {
        let tokens = |count: u64| f64::from(u32::try_from(count).unwrap_or(u32::MAX));
        (tokens(usage.input_tokens) * self.input + tokens(usage.output_tokens) * self.output) / 1e6
    }
}

impl Status {
    pub fn of(store: &Store, budget: &Budget, now: Timestamp) -> Result<Self> {
        let today = now.to_zoned_datetime(TimeZone::UTC).date();
        let start = |day: jiff::civil::Date| anyhow::Ok(day.to_zoned_datetime(TimeZone::UTC)?.timestamp());
        let allowance = |limit_usd: f64, first, last: jiff::civil::Date| {
            let (since, resets_at) = (start(first)?, start(last.tomorrow()?)?);
            let spent_usd = (store.spent_since(since)? * 1e6).round() / 1e6;
            let remaining_usd = ((limit_usd - spent_usd).max(0.0) * 1e6).round() / 1e6;
            anyhow::Ok(Allowance { limit_usd, spent_usd, remaining_usd, since, resets_at })
        };
        let daily = allowance(budget.daily_usd, today, today)?;
        let monthly = allowance(budget.monthly_usd, today.first_of_month(), today.last_of_month())?;
        Ok(Self {
            daily,
            monthly,
            calls: Vec::new(),
            is_spent: daily.remaining_usd <= 0.0 || monthly.remaining_usd <= 0.0,
        })
    }

    pub fn with_calls(store: &Store, budget: &Budget) -> Result<Self> {
        let status = Self::of(store, budget, Timestamp::now())?;
        Ok(Self { calls: store.spend_since(status.monthly.since)?, ..status })
    }

    fn check(&self) -> Result<(), Spent> {
        let periods = [Spent("monthly", self.monthly), Spent("daily", self.daily)];
        periods.into_iter().find(|Spent(_, allowance)| allowance.remaining_usd <= 0.0).map_or(Ok(()), Err)
    }
}

impl Question {
    /// The same for the same failure on the same code, whatever port the application had and however often it was polled.
    pub(super) fn signature(&self, model: &str) -> String {
        let steady = regex!(r"(localhost|127\.0\.0\.1):\d+|\d+ × ").replace_all(&self.prompt, "$1");
        crate::base::files::digest(&[model, self.system, &steady])
    }
}

impl Ledger {
    pub(super) fn new(root: &Path, settings: &Settings) -> Self {
        let most = |part: fn(&Price) -> f64| settings.prices.values().map(part).fold(part(&UNKNOWN_PRICE), f64::max);
        let dearest = Price { input: most(|price| price.input), output: most(|price| price.output) };
        Self { root: root.to_owned(), store: OnceCell::new(), budget: settings.budget.clone(), dearest }
    }

    /// If the database cannot be had, the limits still hold for this run.
    fn store(&self) -> Option<&Store> {
        let open = || {
            let told = |error: &anyhow::Error| warn!("earlier spending is not counted: {error:#}");
            Store::open(&self.root).inspect_err(told).or_else(|_| Store::empty()).ok()
        };
        self.store.get_or_init(open).as_ref()
    }

    fn oldest_answer(&self) -> Timestamp {
        let age = SignedDuration::from_hours(self.budget.cache_hours.into());
        Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN)
    }

    pub fn recall(&self, signature: &str) -> Option<String> {
        self.store()?.answer(signature, self.oldest_answer()).ok()?
    }

    pub fn remember(&self, signature: &str, answer: &str) {
        if self.budget.cache_hours > 0
            && let Some(store) = self.store()
        {
            _ = store.keep_answer(signature, answer, Timestamp::now(), self.oldest_answer());
        }
    }

    /// An estimate is booked first, so that calls made side by side cannot all pass on the same remainder.
    pub(super) async fn pay_for(&self, choice: &ConnectedModel, question: &Question) -> Result<(Reply<String>, Usage)> {
        let store = self.store().ok_or_else(|| anyhow::anyhow!("the budget cannot be checked"))?;
        let (price, now) = (choice.price.unwrap_or(self.dearest), Timestamp::now());
        if choice.price.is_none() {
            static TOLD: std::sync::Once = std::sync::Once::new();
            let (model, Price { input, output }) = (&choice.model, price);
            TOLD.call_once(|| {
                warn!("`prices` does not list {model}, so the budget counts ${input} for a million tokens in and ${output} out; add its price to locmend.toml");
            });
        }
        let tokens = (question.system.len() + question.prompt.len()) as u64 / 3;
        let estimate = price.of(Usage::of_call(tokens, tokens / 2));
        let call = store.atomically(|| {
            if estimate > 0.0 {
                Status::of(store, &self.budget, now)?.check()?;
            }
            store.open_call(&choice.model, question.purpose, estimate, now)
        })?;
        let (reply, usage) = choice.provider.ask(question).await.inspect_err(|_| _ = store.cancel_call(call))?;
        let is_metered = usage.input_tokens > 0 || usage.output_tokens > 0;
        let dollars = if is_metered { price.of(usage) } else { estimate };
        store.close_call(call, &choice.model, usage, dollars).unwrap_or_else(|error| warn!("{error:#}"));
        let known = if choice.price.is_some() { dollars } else { 0.0 };
        Ok((reply, Usage { dollars: known, lacks_price: choice.price.is_none(), ..usage }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_and_the_month_each_start_anew() {
        let (store, budget) = (Store::empty().unwrap(), Settings::of_text("budget.monthly_usd = 15").budget);
        let time = |text: &str| text.parse::<Timestamp>().unwrap();
        let verdict = |now| Status::of(&store, &budget, time(now)).unwrap().check().map_err(|spent| spent.to_string());
        store.open_call("m", "heal", 10.0, time("2026-02-27T23:00:00Z")).unwrap();
        assert_eq!(
            verdict("2026-02-27T23:59:00Z").unwrap_err(),
            "the daily budget of $10 is spent until 2026-02-28 00:00 UTC"
        );
        assert!(verdict("2026-02-28T00:00:00Z").is_ok());
        store.open_call("m", "heal", 5.0, time("2026-02-28T01:00:00Z")).unwrap();
        assert!(verdict("2026-02-28T02:00:00Z").unwrap_err().starts_with("the monthly budget"));
        assert!(verdict("2026-03-01T00:00:00Z").is_ok());
    }

    #[test]
    fn a_model_with_no_price_counts_as_dearer_than_any_known() {
        let counted = |text| {
            let Price { input, output } = Ledger::new(Path::new("."), &Settings::of_text(text)).dearest;
            format!("{input} {output}")
        };
        assert_eq!(["", "prices.own = { input = 1, output = 600 }"].map(counted), ["15 75", "15 600"]);
    }

    #[test]
    fn an_answer_is_kept_for_a_day() {
        let (store, now, day) = (Store::empty().unwrap(), Timestamp::now(), SignedDuration::from_hours(24));
        store.keep_answer("signature", "yes", now, now - day).unwrap();
        assert_eq!([now - day, now].map(|since| store.answer("signature", since).unwrap().is_some()), [true, false]);
    }
}
