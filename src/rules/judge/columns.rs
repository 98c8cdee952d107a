//! The headings that a cell stands under, in a table or in a grid made of roles.

use crate::web::page::Node;

/// A cell that spans more than this is a mistake in the page.
const WIDEST: usize = 100;
const MOST_HEADER_ROWS: usize = 4;

fn is_heading(cell: Node) -> bool {
    cell.tag() == "th" || cell.role() == Some("columnheader")
}

fn is_row(element: &Node) -> bool {
    element.tag() == "tr" || element.role() == Some("row")
}

fn span(cell: Node, name: &str) -> usize {
    cell.attribute(name).and_then(|it| it.parse().ok()).unwrap_or(1).clamp(1, WIDEST)
}

/// Nearest first. None if the row is not as wide as the headings, since its cells then cannot be placed.
pub fn headings_of(cell: Node) -> Vec<Node> {
    let is_cell = cell.tag() == "td" || matches!(cell.role(), Some("cell" | "gridcell"));
    let is_table = |it: &Node| it.tag() == "table" || matches!(it.role(), Some("table" | "grid" | "treegrid"));
    let Some(table) = cell.ancestors().take_while(|_| is_cell).find(is_table) else { return Vec::new() };
    let is_header_row = |row: &Node| row.children().last().is_some_and(is_heading);
    let rows: Vec<Node> = table.descendants().filter(is_row).take(MOST_HEADER_ROWS).take_while(is_header_row).collect();

    // For each column, its headings from the top.
    let mut columns: Vec<Vec<Node>> = Vec::new();
    for (depth, row) in rows.iter().enumerate() {
        let mut at = 0;
        for heading in row.children() {
            while columns.get(at).is_some_and(|column| column.len() > depth) {
                at += 1;
            }
            let end = at + span(heading, "colspan");
            columns.resize(columns.len().max(end), Vec::new());
            for column in &mut columns[at..end] {
                column.extend(std::iter::repeat_n(heading, span(heading, "rowspan")));
            }
            at = end;
        }
    }
    let width =
        |until: usize| cell.siblings().take_while(|it| it.id < until).map(|it| span(it, "colspan")).sum::<usize>();
    match columns.get(width(cell.id)) {
        Some(column) if width(usize::MAX) == columns.len() => {
            column.iter().rev().copied().filter(|it| is_heading(*it)).collect()
        }
        _ => Vec::new(),
    }
}
