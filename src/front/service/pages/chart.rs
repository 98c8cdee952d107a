//! Bar charts with a scale on both sides. They are SVG, since the page's policy allows no inline style.

use crate::base::text::clip;
use maud::{Markup, html};

const HEIGHT: f64 = 100.0;
/// In percent of the chart's width.
const WIDEST_BAR: f64 = 4.0;
/// With more bars than this, a centred name under the first or the last would stick out.
const FEW: usize = 5;

pub struct Bar {
    pub tone: &'static str,
    /// Of the full height.
    pub share: f64,
    pub name: String,
    pub value: String,
}

/// `bars` are oldest first. `scale` names the bottom, the middle and the top.
pub fn chart(label: &str, bars: &[Bar], scale: &[String; 3]) -> Markup {
    let slot = 100.0 / f64::from(u32::try_from(bars.len().max(1)).unwrap_or(u32::MAX));
    let (width, last) = ((slot * 0.8).min(WIDEST_BAR), bars.len().saturating_sub(1));
    let percent = |value: f64| format!("{value:.2}%");
    html! {
        svg.chart role="img" aria-label=(label) {
            @for (name, y) in scale.iter().zip([HEIGHT, HEIGHT / 2.0, 0.0]) {
                line x1="0" x2="100%" y1=(y) y2=(y) {}
                text x="-8" y=(y + 4.0) text-anchor="end" { (name) }
            }
            @for ((index, bar), place) in bars.iter().enumerate().zip(0u32..) {
                @let (middle, height) = ((f64::from(place) + 0.5) * slot, (bar.share * HEIGHT).clamp(1.5, HEIGHT));
                rect class=(bar.tone) x=(percent(middle - width / 2.0)) y=(format!("{:.1}", HEIGHT - height)) width=(percent(width)) height=(format!("{height:.1}")) {
                    title { (bar.name) ": " (bar.value) }
                }
                @if index == 0 || index == last {
                    @let (anchor, x) = match index {
                        _ if bars.len() <= FEW => ("middle", middle),
                        0 => ("start", middle - width / 2.0),
                        _ => ("end", middle + width / 2.0),
                    };
                    text x=(percent(x)) y=(HEIGHT + 18.0) text-anchor=(anchor) { (clip(&bar.name, 18)) }
                }
            }
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that holds `most`, so that a scale has round numbers.
pub fn round_up(most: f64) -> f64 {
    let power = 10f64.powf(most.log10().floor());
    [1.0, 2.0, 5.0].map(|step| step * power).into_iter().find(|top| *top >= most).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_scale_ends_at_a_round_number() {
        let tops = [0.013, 0.5, 1.0, 7.2, 31.0].map(|most| format!("{:.2}", super::round_up(most)));
        assert_eq!(tops, ["0.02", "0.50", "1.00", "10.00", "50.00"]);
    }
}
