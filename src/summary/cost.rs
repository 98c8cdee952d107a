//! What the model's answers cost.

use crate::model::Usage;
use crate::settings::Settings;

/// In US dollars; `None` for a model that `prices` does not list.
pub fn dollars(usage: Usage, settings: &Settings) -> Option<f64> {
    if usage.requests == 0 {
        return Some(0.0);
    }
    let price = settings.prices.get(&settings.model)?;
    let tokens = |count: u64| f64::from(u32::try_from(count).unwrap_or(u32::MAX));
    Some((tokens(usage.input_tokens) * price.input + tokens(usage.output_tokens) * price.output).round() / 1e6)
}

/// "2400 tokens in and 600 out, about $0.022"
pub fn in_words(usage: Usage, settings: &Settings) -> String {
    let cost = match dollars(usage, settings) {
        _ if usage.requests == 0 => return "no model".to_owned(),
        None => format!("cost unknown (`prices` does not list {})", settings.model),
        Some(dollars) if dollars > 0.0 && dollars < 0.001 => "under $0.001".to_owned(),
        Some(dollars) => format!("about ${dollars:.3}"),
    };
    format!("{} tokens in and {} out, {cost}", usage.input_tokens, usage.output_tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_priced_by_the_settings_and_never_by_a_guess() {
        let usage = Usage { requests: 2, input_tokens: 2400, output_tokens: 600 };
        let words = |file: &str| in_words(usage, &Settings::of_text(file));
        let own = "prices.own = { input = 0.1, output = 1 }";
        assert_eq!(words(own), "2400 tokens in and 600 out, about $0.022");
        assert!(words(&format!("model = 'own'\n{own}")).ends_with("under $0.001"));
        assert!(words("model = 'own'").ends_with("cost unknown (`prices` does not list own)"));
        assert_eq!(in_words(Usage::default(), &Settings::of_text("model = 'own'")), "no model");
    }
}
