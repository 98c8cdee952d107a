//! What the model's answers cost.

use crate::rules::usage::Usage;

/// In US dollars; `None` if a model was asked that `prices` does not list.
pub fn dollars(usage: Usage) -> Option<f64> {
    (!usage.lacks_price).then(|| (usage.dollars * 1e6).round() / 1e6)
}

/// "2400 tokens in and 600 out, about $0.022"
pub fn in_words(usage: Usage) -> String {
    let cost = match dollars(usage) {
        _ if usage.requests == 0 => return "no model".to_owned(),
        None => "cost unknown (`prices` does not list the model)".to_owned(),
        Some(dollars) if dollars > 0.0 && dollars < 0.001 => "under $0.001".to_owned(),
        Some(dollars) => format!("about ${dollars:.3}"),
    };
    format!("{} tokens in and {} out, {cost}", usage.input_tokens, usage.output_tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_is_never_a_guess() {
        let usage = Usage { requests: 2, input_tokens: 2400, output_tokens: 600, dollars: 0.0216, lacks_price: false };
        assert_eq!(in_words(usage), "2400 tokens in and 600 out, about $0.022");
        assert!(in_words(Usage { dollars: 0.0008, ..usage }).ends_with("under $0.001"));
        assert!(in_words(Usage { lacks_price: true, ..usage }).contains("cost unknown"));
        assert_eq!(in_words(Usage::default()), "no model");
    }
}
