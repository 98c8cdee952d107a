//! The guard, judged by tree-sitter's grammars rather than by its own parser.

use crate::base::secrets::Redactor;
use crate::base::text::{camel_case, regex};
use crate::rules::edit::reply::Excerpt;
use crate::rules::edit::{Definition, Edit, SourceFile};
use crate::suite::source::language::Language;
use crate::suite::source::{Part, Site};
use crate::web::locator::Locator;
use std::rc::Rc;

/// A file with its site's value between `«` and `»`, and the locator that it gave.
pub const SITES: [(&str, &str, &str); 13] = [
    ("a.ts", "await page.locator(«'#pay'»).click();\r\nend();", "#pay"),
    ("a.ts", "const a = page.getByRole('link', { name: «\"Go\"» }); end();", "getByRole('link', { name: 'Go' })"),
    ("a.ts", "const a = (id) => page.locator(«`#row-${id}`»); end();", "#row-7"),
    ("a.js", "const a = page.getByText(«/paid/i»); end();", "getByText(/paid/i)"),
    ("a.js", "const A = «'text=Pay'»; end();", "getByText('Pay')"),
    ("A.java", "class A { L a = page.locator(«\"#pay\"»); int end; }", "#pay"),
    ("A.java", "class A { By a = By.id(«\"row-\" + id»); int end; }", "By.id: row-7"),
    ("A.java", "class A { @FindBy(css = «\"#pay\"») E a; int end; }", "#pay"),
    ("a.py", "a = page.get_by_role('link', name=«'Go'»)\nend()", "getByRole('link', { name: 'Go' })"),
    ("a.py", "A = (By.ID, «f\"row-{id}\"»)\nend()", "By.id: row-7"),
    ("a.py", "A = «r'#pay'»\nend()", "#pay"),
    ("a.json", "{\"pay\": «\"#pay\"», \"end\": 1}", "#pay"),
    ("a.properties", "pay=«#pay»\nend=1\n", "#pay"),
];

pub fn with_every_site(code: &str) {
    for site in 0..SITES.len() {
        accepts(site, code);
    }
}

/// Offers `code` as a model's reply and as a locator made from a page. Gives how many of the two were accepted.
pub fn accepts(site: usize, code: &str) -> usize {
    thread_local! {
        static DEFINITIONS: [Definition; SITES.len()] = SITES.map(definition);
    }
    DEFINITIONS.with(|definitions| {
        let definition = &definitions[site];
        let excerpt = Excerpt::new(&[definition], true, &Redactor::default());
        let replied = excerpt.replacements(&excerpt.text.replacen(definition.code(), code, 1)).ok();
        let replied = replied.and_then(|codes| definition.read(&codes[0]).ok());
        let offers = replied.into_iter().chain([Locator::parse(code).links]);
        let edits: Vec<Edit> = offers.filter_map(|links| definition.rewrite_unjudged(&links).ok()).collect();
        for edit in &edits {
            changes_only_a_locator(definition, edit);
        }
        edits.len()
    })
}

fn definition((path, marked, locator): (&str, &str, &str)) -> Definition {
    let span = marked.find('«').unwrap_or_default()..marked.replace('«', "").find('»').unwrap_or_default();
    let (file, part, via) = (path.to_owned(), Part::Whole, Vec::new());
    let site = Site {
        file,
        line: 1,
        column: 1,
        span,
        link: 0,
        part,
        reached: true,
        via,
        tied: false,
        is_data: false,
        call: None,
    };
    let file = Rc::new(SourceFile::new(path, marked.replace(['«', '»'], "").into_bytes()));
    Definition::new(&site, file, &Locator::parse(locator)).expect("each site gives its locator")
}

fn changes_only_a_locator(definition: &Definition, edit: &Edit) {
    let (file, range, code) = (&definition.file, &definition.range, edit.code());
    let edited = file.text_with([edit]);
    assert_eq!(edited, format!("{}{code}{}", &file.text[..range.start], &file.text[range.end..]));
    assert!(!code.contains(['\n', '\r']), "{edited}");
    let Some(language) = Language::of(&file.path) else {
        let is_json = file.text.starts_with('{');
        assert!(!is_json || serde_json::from_str::<String>(code).is_ok(), "{edited}");
        return;
    };
    // Java turns these into their characters before it looks for the end of a string.
    let ends_string = regex!(r"(?i)(?:^|[^\\])(?:\\\\)*\\u+00(?:22|5c|0a|0d)");
    assert!(language != Language::Java || !ends_string.is_match(code), "{edited}");
    let tree = language.parse(&edited).expect("the grammar loads");
    assert!(!tree.root_node().has_error(), "{edited}");
    let (inside, mut pending) = (range.start..range.start + code.len(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        let is_literal =
            matches!(node.kind(), "string" | "string_literal" | "regex" | "string_fragment" | "escape_sequence");
        // An f-string's holes are code.
        let holes = node.children(&mut node.walk()).filter(|it| it.kind() == "interpolation").collect::<Vec<_>>();
        if !holes.is_empty() {
            pending.extend(holes);
        } else if node.child_count() > 0 && !is_literal {
            pending.extend(node.children(&mut node.walk()));
        } else if node.start_byte() < inside.end && inside.start < node.end_byte() {
            assert!(inside.start <= node.start_byte() && node.end_byte() <= inside.end, "a token runs out of {edited}");
            let token = &edited[node.byte_range()];
            assert!(is_literal || is_of_a_locator(token, &edited[..node.start_byte()]), "{token} in {edited}");
        }
    }
}

fn is_of_a_locator(token: &str, before: &str) -> bool {
    let known = regex!(
        r"(?x)^(?:[(){}.,:+=`-]|\$\{|[0-9]+|true|false|new|id
        |locator|frameLocator|contentFrame|getBy(?:Role|TestId|Text|Label|Placeholder|AltText|Title)
        |filter|first|last|nth|and|or|visible
        |(?i:(?:set)?(?:name|exact|has(?:Not)?(?:Text)?|visible|checked|disabled|expanded|includeHidden|level|pressed|selected))
        |By|css(?:Selector)?|xpath|className|tagName|linkText|partialLinkText
        |com|microsoft|playwright|options|AriaRole|Page|Locator|Frame|FrameLocator|[A-Za-z]+Options
        |java|util|regex|Pattern|compile|CASE_INSENSITIVE)$"
    );
    let of_python =
        regex!(r"^(?:True|False|re|IGNORECASE|ID|NAME|XPATH|CSS_SELECTOR|(?:CLASS|TAG)_NAME|(?:PARTIAL_)?LINK_TEXT)$");
    known.is_match(&camel_case(token))
        || of_python.is_match(token)
        || known.is_match(token)
        || (before.ends_with("AriaRole.") && token.bytes().all(|byte| byte.is_ascii_uppercase()))
}
