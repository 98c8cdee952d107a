//! Test methods: which ones a wanted test needs, and which result is its own.

use super::sources::{Class, Sources, module_of};
use super::{Job, Pick, Selection, has_run, platform};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::{Context, Test};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use tracing::warn;

/// What runners call a failure of a whole class.
const CLASS_FAILURES: [&str; 4] = ["", "classMethod", "initializationError", "executionError"];

pub struct Methods {
    wanted: Vec<Wanted>,
}

struct Wanted {
    id: TestId,
    /// The test that answers for it: itself, or for a hook a test that the hook serves.
    runs_as: TestId,
    /// That test and all it depends on.
    picks: Vec<Pick>,
    /// How each of its hooks starts a stack frame.
    hook_frames: Vec<String>,
}

type Member = (Rc<Class>, String);

/// The file of the test's class. An inherited method is written elsewhere.
pub fn home(sources: &Sources, id: &TestId) -> Option<PathBuf> {
    Some(member(sources, id, Path::new(""))?.0.file.clone())
}

fn member(sources: &Sources, id: &TestId, near: &Path) -> Option<Member> {
    let TestId::Method { class, method } = id else { return None };
    let own = sources.class(class, near).map(|class| (class, method.clone()));
    // A failed `@BeforeAll` is reported under the class's name alone, which then reads as a method.
    own.or_else(|| Some((sources.class(&id.to_string(), near)?, String::new())))
}

fn id_of(pick: &Pick) -> TestId {
    TestId::Method { class: pick.class.clone(), method: pick.method.clone().unwrap_or_default() }
}

impl Methods {
    pub fn new(context: &Context, sources: &Sources, tests: &[&Test]) -> Self {
        Self { wanted: tests.iter().filter_map(|test| Wanted::new(context, sources, test)).collect() }
    }
}

impl Wanted {
    fn new(context: &Context, sources: &Sources, test: &Test) -> Option<Self> {
        let TestId::Method { class, method } = &test.id else { return None };
        if method == super::cucumber::TESTNG_METHOD {
            return None;
        }
        let near = context.root.join(test.file.as_deref().unwrap_or_default());
        let Some((class, method)) = member(sources, &test.id, &near) else {
            // With no package, the name might fit a test that must not be repeated.
            let is_safe = class.contains('.') || context.settings.never_rerun.is_empty();
            let picks = vec![Pick { class: class.clone(), method: Some(method.clone()), file: None }];
            return is_safe.then(|| Self {
                id: test.id.clone(),
                runs_as: test.id.clone(),
                picks,
                hook_frames: Vec::new(),
            });
        };
        let lineage = sources.lineage(&class);
        let declared = || lineage.iter().flat_map(|owner| owner.methods.iter().map(move |method| (owner, method)));
        let is_hook =
            CLASS_FAILURES.contains(&method.as_str()) || declared().any(|(_, it)| it.name == method && it.is_hook());
        let candidates: Vec<String> = if is_hook {
            let is_off = |modifiers: &str| regex!(r"@Disabled\b|@Ignore\b|enabled\s*=\s*false").is_match(modifiers);
            let tests = declared().filter(|(owner, it)| owner.is_test(it) && !is_off(&it.modifiers));
            tests.map(|(_, it)| it.name.clone()).collect()
        } else {
            vec![method]
        };
        let picks =
            candidates.into_iter().map(|name| with_dependencies(sources, (class.clone(), name))).find(|picks| {
                let barred = picks.iter().map(id_of).find(|id| !context.settings.may_rerun(&id.to_string()));
                let barred = barred.inspect(|id| {
                    warn!("{} is not run: it needs {id}, which `never_rerun` names", id_of(&picks[0]));
                });
                barred.is_none()
            })?;
        let hook_frames = declared()
            .filter(|(_, it)| it.is_hook())
            .map(|(owner, it)| format!("{}.{}(", owner.name, it.name))
            .collect();
        Some(Self { id: test.id.clone(), runs_as: id_of(picks.first()?), picks, hook_frames })
    }

    /// A test that its hook stopped has failed, with the hook's error.
    fn result_in(&self, run: &TestRun) -> Option<TestResult> {
        // A base class's hook also fails for other classes, which says nothing of a test that this start did not hold.
        let is_held = |failed: &TestId| {
            run.result_of(&self.runs_as).is_some() || failed.to_string().contains(&self.picks[0].class)
        };
        let is_hook_failure = |result: &&TestResult| {
            result.status == Status::Failed
                && is_held(&result.id)
                && self.hook_frames.iter().any(|frame| result.error.contains(frame))
        };
        let stopped_by = if has_run(run, &self.runs_as) { None } else { run.results.iter().find(is_hook_failure) };
        let result = stopped_by.or_else(|| run.result_of(&self.runs_as))?;
        let id = if self.id.names(&result.id) { &result.id } else { &self.id };
        Some(result.clone().known_as(id))
    }
}

impl Job for Methods {
    fn select(&self, so_far: &TestRun, _: &Path) -> Selection {
        let mut picks = Vec::new();
        for pick in self.wanted.iter().filter(|it| so_far.result_of(&it.id).is_none()).flat_map(|it| &it.picks) {
            if !picks.contains(pick) {
                picks.push(pick.clone());
            }
        }
        Selection { picks, ..Selection::default() }
    }

    fn read(&self, mut run: TestRun, folder: &Path) -> Result<TestRun> {
        let exact = platform::read(folder, |place| match place {
            platform::Place::Method { class, method } => Some(TestId::method(class, method)),
            platform::Place::Scenario { .. } => None,
        })?;
        if !exact.results.is_empty() {
            // The reports repeat these under display names, but another module may be off the Platform.
            let unanswered: Vec<&Wanted> =
                self.wanted.iter().filter(|it| exact.result_of(&it.runs_as).is_none()).collect();
            run.results = unanswered.iter().filter_map(|wanted| wanted.result_in(&run)).collect();
            run.absorb(exact);
        }
        let own: Vec<TestResult> = self.wanted.iter().filter_map(|wanted| wanted.result_in(&run)).collect();
        let is_answered =
            |id: &TestId| own.iter().any(|it| it.id == *id) || self.wanted.iter().any(|it| it.runs_as == *id);
        run.results.retain(|result| !is_answered(&result.id));
        run.results.extend(own);
        Ok(run)
    }
}

/// The test, then those that its TestNG `dependsOnMethods` and `dependsOnGroups` lead to.
fn with_dependencies(sources: &Sources, test: Member) -> Vec<Pick> {
    let (mut members, mut next) = (vec![test], 0);
    while let Some((class, method)) = members.get(next).cloned() {
        next += 1;
        let mut needed = Vec::new();
        for pattern in attribute(sources, &class, &method, "dependsOnMethods") {
            let other = pattern.rsplit_once('.').and_then(|(name, own)| Some((sources.class(name, &class.file)?, own)));
            let (owner, pattern) = other.unwrap_or((class.clone(), &pattern));
            needed.extend(tests_of(sources, &owner).into_iter().filter(|(_, name)| fits(pattern, name)));
        }
        let groups = attribute(sources, &class, &method, "dependsOnGroups");
        if !groups.is_empty() {
            let files = sources.files.iter().filter(|file| module_of(file) == module_of(&class.file));
            let classes = files.flat_map(|file| sources.classes_in(file)).filter(|class| !class.is_abstract());
            needed.extend(classes.flat_map(|class| tests_of(sources, &class)).filter(|(class, name)| {
                attribute(sources, class, name, "groups").iter().any(|own| groups.iter().any(|group| fits(group, own)))
            }));
        }
        for member in needed {
            if !members.iter().any(|(class, name)| class.name == member.0.name && *name == member.1) {
                members.push(member);
            }
        }
    }
    let pick =
        |(class, name): Member| Pick { class: class.name.clone(), method: Some(name), file: Some(class.file.clone()) };
    members.into_iter().map(pick).collect()
}

fn tests_of(sources: &Sources, class: &Rc<Class>) -> Vec<Member> {
    let lineage = sources.lineage(class);
    let tests = lineage.iter().flat_map(|owner| owner.methods.iter().filter(|method| owner.is_test(method)));
    tests.map(|method| (class.clone(), method.name.clone())).collect()
}

/// The values that a test's annotations, and its class's, give an attribute. A constant is known by its simple name.
fn attribute(sources: &Sources, class: &Rc<Class>, method: &str, name: &str) -> Vec<String> {
    let lineage = sources.lineage(class);
    let own = lineage.iter().flat_map(|owner| &owner.methods).find(|it| it.name == method).map(|it| &it.modifiers);
    let settings =
        regex!(r#""(?:\\.|[^"\\])*"|(\w+)\s*=\s*(\{(?:"(?:\\.|[^"\\])*"|[^}])*\}|"(?:\\.|[^"\\])*"|[\w.]+)"#);
    let settings =
        own.into_iter().chain(lineage.iter().map(|it| &it.modifiers)).flat_map(|it| settings.captures_iter(it));
    let lists =
        settings.filter(|found| found.get(1).is_some_and(|key| key.as_str() == name)).filter_map(|it| it.get(2));
    let values = lists.flat_map(|list| regex!(r#""((?:\\.|[^"\\])*)"|(?:\w+\.)*(\w+)"#).captures_iter(list.as_str()));
    values.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().replace(r"\\", r"\"))).collect()
}

/// TestNG takes these names for regular expressions.
fn fits(pattern: &str, name: &str) -> bool {
    pattern == name
        || (!regex!(r"^\w*$").is_match(pattern)
            && regex::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|pattern| pattern.is_match(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_are_followed_through_parents_patterns_constants_and_cycles() {
        let folder = tempfile::tempdir().unwrap();
        let sources = folder.path().join("src");
        std::fs::create_dir(&sources).unwrap();
        for (name, code) in [
            ("Base", r#"abstract class Base { @Test(dependsOnMethods = "pays") void opens() {} }"#),
            ("Stock", "@Test(groups = {Groups.STOCK}) class Stock { public void fills() {} void helps() {} }"),
            ("Other", r#"class Other { @Test void first() {} @Test(description = "groups = STOCK") void idle() {} }"#),
            (
                "Pay",
                r#"class Pay extends Base {
                    @Test(dependsOnMethods = {"op.*", "a.Other.first"}, dependsOnGroups = STOCK) void pays() {}
                    @Test void idle() {} }"#,
            ),
        ] {
            std::fs::write(sources.join(format!("{name}.java")), format!("package a; {code}")).unwrap();
        }
        let sources = Sources::under(folder.path());
        let test = member(&sources, &TestId::parse("Pay.pays"), folder.path()).unwrap();
        let names: Vec<String> = with_dependencies(&sources, test).iter().map(|it| id_of(it).to_string()).collect();
        assert_eq!(names, ["a.Pay.pays", "a.Pay.opens", "a.Other.first", "a.Stock.fills"]);
    }
}
