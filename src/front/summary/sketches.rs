//! The old and the new page in the report, each with the element outlined.

use crate::web::page::sketch::{Shape, Sketch};
use maud::{Markup, html};

pub fn side_by_side(sketches: &[Option<Sketch>; 2]) -> Markup {
    let captions = ["The page in the last green run", "The page now"];
    html! {
        @if sketches.iter().any(Option::is_some) {
            .columns {
                @for (sketch, caption) in sketches.iter().zip(captions) {
                    @if let Some(sketch) = sketch {
                        figure { .sketch { (drawn(sketch)) } figcaption { (caption) ", without its styles" } }
                    }
                }
            }
        }
    }
}

fn drawn(sketch: &Sketch) -> Markup {
    let class = match sketch.shape {
        Shape::Words => "words",
        Shape::Block => "block",
        Shape::Row => "row",
        Shape::Heading => "heading",
        Shape::Link => "link",
        Shape::Button => "control",
        Shape::Field => "field",
        Shape::Picture => "picture",
    };
    html! {
        span.(class).outlined[sketch.is_the_element] {
            (sketch.text)
            @for child in &sketch.children { (drawn(child)) }
        }
    }
}
