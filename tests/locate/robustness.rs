//! Code that never ends, or barely parses, spoils nothing else.

use super::{check, css, cypress};
use std::fmt::Write;

/// The lookup after `statements` is still reached.
#[track_caller]
fn check_script_survives(top: &str, statements: &str, others: &str) {
    let files =
        format!("--- e2e/a.cy.js\n{top}\nit('saves it', () => {{ {statements};\ncy.get(¦'#save'); }});\n{others}");
    check("whole", "saves it", &cypress("#save"), &files);
}

#[track_caller]
fn check_java_survives(classes: &str, statements: &str) {
    let test = format!("class CartTest {{ @Test void pays() {{ {statements};\n$(¦\"#save\").click(); }} }}");
    check("whole", "CartTest#pays", &css("#save"), &format!("--- src/test/java/CartTest.java\n{test}\n{classes}"));
}

#[test]
fn cyclic_imports_and_settings_end() {
    let others = r#"--- e2e/b.js
        export * from './c'; import { y } from './c'; export const x = y;
        --- e2e/c.js
        export * from './b'; import { x } from './b'; export const y = x;
        --- e2e/tsconfig.json
        { "extends": "./tsconfig.json" }"#;
    check_script_survives("import { x, z } from './b'; import q from 'lib';", "cy.log(x, z, q)", others);
}

#[test]
fn cyclic_inheritance_and_construction_end() {
    let classes = "class A extends B { A() { this(); } A next = new A(); } class B extends A { B() { new B(); } }";
    check_java_survives(classes, "new A().next.next.missing(); new B()");
}

#[test]
fn recursion_and_fan_out_do_not_starve_the_test() {
    let mut top = "const f0 = s => f0(s + s) + f0(s);".to_owned();
    for level in 1..40 {
        _ = write!(top, "const f{level} = s => {{ f{0}(s + s); f{0}([...s, ...s]); f{0}(s); }};", level - 1);
    }
    check_script_survives(&top, "f39('ab')", "");
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let depth = 20_000;
    let (nested, chained) = (format!("{}1{}", "(".repeat(depth), ")".repeat(depth)), ".a()".repeat(depth));
    let code = format!("x = {nested}; y{chained}; z = \"a\"{}", " + b".repeat(depth));
    check_script_survives(
        "import data from './a.json';",
        &format!("{code}; data.a"),
        &format!("--- e2e/a.json\n{}", "[".repeat(depth)),
    );
    check_java_survives("", &code);
}

#[test]
fn a_long_line_of_ancestors_overflows_no_stack() {
    let mut classes = String::new();
    for level in 0..3000 {
        _ = writeln!(classes, "class C{level} extends C{} {{ }}", level + 1);
    }
    check_java_survives(&classes, "new C0().go()");
}

#[test]
fn broken_code_spoils_only_itself() {
    let others = "--- e2e/b.js\nexport class { é( `${ '\0\n--- e2e/c.feature\n|\nExamples:\n|é\nScenario:";
    check_script_survives("import { b } from './b';", "b.open()", others);
    check_java_survives("class Broken { void a( { \"\"\" ", "new Broken().a()");
}
