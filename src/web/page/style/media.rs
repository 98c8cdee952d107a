//! Media queries, as far as the size of the window settles them.

use crate::base::text::regex;
use serde::Deserialize;

const PIXELS_AN_EM: f64 = 16.0;

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Viewport {
    width: f64,
    height: f64,
}

/// `None` if it turns on something that is not known.
pub fn applies(queries: &str, viewport: Option<Viewport>) -> Option<bool> {
    let queries = queries.to_lowercase();
    let fails = |query: &str| {
        let query = query.trim();
        match query.strip_prefix("not").filter(|rest| rest.starts_with([' ', '('])) {
            Some(rest) => holds(rest, viewport),
            None => holds(query.trim_start_matches("only "), viewport).map(|holds| !holds),
        }
    };
    all(queries.split(',').map(fails)).map(|all_fail| !all_fail)
}

/// One that is false settles it, whatever the unknown ones are.
pub fn all(mut conditions: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_known = true;
    let fails = conditions.any(|holds| {
        is_known &= holds.is_some();
        holds == Some(false)
    });
    if fails { Some(false) } else { is_known.then_some(true) }
}

fn holds(query: &str, viewport: Option<Viewport>) -> Option<bool> {
    all(regex!(r"\band\b").split(query).map(|term| match term.trim() {
        "" | "all" | "screen" => Some(true),
        term if term.chars().all(char::is_alphabetic) => Some(false),
        term => has_size(&term.strip_prefix('(')?.strip_suffix(')')?.replace(char::is_whitespace, ""), viewport?),
    }))
}

/// `min-width:40em`, `width>=40em` or `20em<width<=40em`.
fn has_size(feature: &str, viewport: Viewport) -> Option<bool> {
    let pixels = |term: &str| match term {
        "width" => Some(viewport.width),
        "height" => Some(viewport.height),
        _ => match term.strip_suffix("rem").or(term.strip_suffix("em")) {
            Some(ems) => Some(ems.parse::<f64>().ok()? * PIXELS_AN_EM),
            None => term.trim_end_matches("px").parse().ok(),
        },
    };
    let range = match (feature.strip_prefix("min-"), feature.strip_prefix("max-")) {
        (Some(rest), _) => rest.replace(':', ">="),
        (_, Some(rest)) => rest.replace(':', "<="),
        _ => feature.replace(':', "="),
    };
    let signs = regex!("[<>]=?|=");
    let sizes: Vec<f64> = signs.split(&range).map(pixels).collect::<Option<_>>()?;
    let mut comparisons = signs.find_iter(&range).zip(sizes.windows(2));
    Some(comparisons.all(|(sign, pair)| {
        sign.as_str().contains(match pair[0].total_cmp(&pair[1]) {
            std::cmp::Ordering::Less => '<',
            std::cmp::Ordering::Equal => '=',
            std::cmp::Ordering::Greater => '>',
        })
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_settles_sizes_and_nothing_else() {
        let window = Some(Viewport { width: 1280.0, height: 720.0 });
        for (query, verdict) in [
            ("", Some(true)),
            ("print", Some(false)),
            ("only screen and (min-width:768px)and (max-width: 80em)", Some(true)),
            ("not all and (min-width: 640px)", Some(false)),
            ("print, (40rem <= width < 1280px)", Some(false)),
            ("(hover: none) and (max-height: 500px)", Some(false)),
            ("(hover: none)", None),
            ("((width > 1px) or (height > 1px))", None),
        ] {
            assert_eq!(applies(query, window), verdict, "{query}");
        }
        assert_eq!(applies("(min-width: 768px)", None), None);
    }
}
