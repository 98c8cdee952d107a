//! The JVM source files of a build, and the outline of their classes.

use crate::base::text::{self, regex};
use crate::suite::source::language::Language;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Ends a cycle of `extends`.
const MAX_ANCESTORS: usize = 16;

pub struct Sources {
    pub files: Vec<PathBuf>,
    outlines: RefCell<HashMap<PathBuf, Vec<Rc<Class>>>>,
}

pub struct Class {
    /// As the JVM has it: `shop.CartTest$Guest`.
    pub name: String,
    pub file: PathBuf,
    /// With its annotations, as written.
    pub modifiers: String,
    parent: Option<String>,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub name: String,
    pub modifiers: String,
}

pub fn is_jvm_source(file: &Path) -> bool {
    crate::suite::report::artifacts::has_extension(file, &["java", "kt", "groovy", "scala"])
}

/// Files that git does not ignore, less the copies that a build makes.
pub fn written_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_output = |entry: &ignore::DirEntry| {
        let name = entry.file_name();
        name == "node_modules"
            || (name == "target" && entry.path().with_file_name("pom.xml").exists())
            || (name == "build" && entry.path().join("tmp").is_dir())
    };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.require_git(false).sort_by_file_name(Ord::cmp).filter_entry(move |entry| !is_output(entry));
    walk.build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|it| it.is_file()))
        .map(ignore::DirEntry::into_path)
}

pub fn read(file: &Path) -> String {
    std::fs::read(file).map(|bytes| text::decode(&bytes).0.into_owned()).unwrap_or_default()
}

pub fn package_of(source: &str) -> &str {
    regex!(r"(?m)^\s*package\s+([\w.]+)").captures(source).and_then(|found| found.get(1)).map_or("", |it| it.as_str())
}

/// The folder that holds the file's `src`.
pub fn module_of(file: &Path) -> &Path {
    let has_script =
        |folder: &&Path| ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|it| folder.join(it).exists());
    let above_src = file.ancestors().find(|folder| folder.ends_with("src")).and_then(Path::parent);
    above_src.or_else(|| file.ancestors().find(has_script)).unwrap_or(file)
}

pub fn shared_folders(one: &Path, other: &Path) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

impl Sources {
    pub fn under(root: &Path) -> Self {
        Self { files: written_files(root).filter(|file| is_jvm_source(file)).collect(), outlines: RefCell::default() }
    }

    pub fn classes_in(&self, file: &Path) -> Vec<Rc<Class>> {
        self.outlines.borrow_mut().entry(file.to_owned()).or_insert_with(|| outline(file)).clone()
    }

    /// The class of a full or a simple name. Of namesakes, the one closest to `near`.
    pub fn class(&self, name: &str, near: &Path) -> Option<Rc<Class>> {
        let stem = name.rsplit('.').next()?.split('$').next()?;
        let files = self.files.iter().filter(|file| file.file_stem().is_some_and(|own| own == stem));
        let named = files
            .flat_map(|file| self.classes_in(file))
            .filter(|class| class.name == name || (!name.contains('.') && class.name.rsplit('.').next() == Some(name)));
        named.max_by_key(|class| shared_folders(&class.file, near))
    }

    /// The class, then those that it extends.
    pub fn lineage(&self, class: &Rc<Class>) -> Vec<Rc<Class>> {
        let parent = |class: &Rc<Class>| self.class(class.parent.as_ref()?, &class.file);
        std::iter::successors(Some(class.clone()), parent).take(MAX_ANCESTORS).collect()
    }
}

fn outline(file: &Path) -> Vec<Rc<Class>> {
    let source = read(file);
    let package = Some(package_of(&source)).filter(|it| !it.is_empty()).map_or(String::new(), |it| format!("{it}."));
    let tree = file.extension().filter(|it| *it == "java").and_then(|_| Language::Java.parse(&source));
    let Some(tree) = tree else {
        // Of another language's file, only the name is known.
        let name = format!("{package}{}", file.file_stem().unwrap_or_default().display());
        return vec![Rc::new(Class { name, file: file.into(), modifiers: source, parent: None, methods: Vec::new() })];
    };
    let text = |node: Option<tree_sitter::Node>| node.and_then(|it| source.get(it.byte_range())).unwrap_or_default();
    let modifiers = |node: tree_sitter::Node| text(node.child(0).filter(|it| it.kind() == "modifiers")).to_owned();
    let (mut classes, mut bodies) = (Vec::new(), vec![(tree.root_node(), package)]);
    while let Some((outer, prefix)) = bodies.pop() {
        for node in outer.children(&mut outer.walk()).filter(|node| node.kind() == "class_declaration") {
            let Some(body) = node.child_by_field_name("body") else { continue };
            let name = format!("{prefix}{}", text(node.child_by_field_name("name")));
            let parent = regex!(r"extends\s+([\w.]+)").captures(text(node.child_by_field_name("superclass")));
            let methods = (body.children(&mut body.walk()).filter(|node| node.kind() == "method_declaration"))
                .map(|node| Method { name: text(node.child_by_field_name("name")).into(), modifiers: modifiers(node) })
                .collect();
            bodies.push((body, format!("{name}$")));
            let parent = parent.map(|found| found[1].to_owned());
            classes.push(Rc::new(Class { name, file: file.into(), modifiers: modifiers(node), parent, methods }));
        }
    }
    classes
}

impl Class {
    pub fn is_abstract(&self) -> bool {
        regex!(r"(?:^|\s)abstract(?:\s+public)?$|abstract class").is_match(&self.modifiers)
    }

    pub fn is_test(&self, method: &Method) -> bool {
        // TestNG's `@Test` on a class makes tests of its plain public methods.
        regex!(r"@(?:[\w.]*\.)?(?:(?:Parameterized|Repeated)?Test|TestFactory|TestTemplate)\b")
            .is_match(&method.modifiers)
            || (method.modifiers == "public" && regex!(r"@(?:[\w.]*\.)?Test\b").is_match(&self.modifiers))
    }
}

impl Method {
    pub fn is_hook(&self) -> bool {
        regex!(r"@(?:[\w.]*\.)?(?:Before|After)").is_match(&self.modifiers)
    }
}
