//! Lays the edits out as the repository's formatter wants them, so that its check passes in the pull request.

use super::board::Board;
use super::context::Context;
use crate::rules::edit::{Edit, SourceFile, layout};
use anyhow::{Context as _, Result};
use std::collections::HashMap;
use tracing::warn;

pub fn tidy(context: &Context, board: &mut Board) {
    let standing = board.standing();
    // A repair's edits are committed as one stretch of code.
    let repairs = standing.iter().map(|id| &board.fixes[*id]).filter(|fix| fix.repair.is_some());
    let repaired: Vec<&str> = repairs.flat_map(|fix| fix.edits().map(|(file, _)| file.path.as_str())).collect();
    let mut layouts = HashMap::new();
    for (file, edits) in board.edits_by_file(&standing).into_iter().filter(|(file, _)| !repaired.contains(&&*file.path))
    {
        match laid_out(context, file, &edits) {
            Ok(wide) => layouts.extend(edits.iter().map(|edit| (file.path.clone(), edit.range())).zip(wide)),
            Err(error) => {
                warn!("the edits in {} are not formatted: {}", file.path, context.redacted(&format!("{error:#}")));
            }
        }
    }
    board.layouts = layouts;
}

/// Empty if the edits need nothing, or if the file did not pass the formatter before them.
fn laid_out(context: &Context, file: &SourceFile, edits: &[&Edit]) -> Result<Vec<Edit>> {
    let format = |text: &str| context.runner.format(&file.path, text).context("the formatter could not be used");
    let edited = file.text_with(edits.iter().copied());
    let formatted = format(&edited)?;
    if formatted == edited || format(&file.text)? != file.text {
        return Ok(Vec::new());
    }
    layout::laid_out(file, edits, &formatted).context("the formatter would change more than their layout")
}
