use super::*;
use crate::web::recording::shape::Shape;
use serde_json::{Value, json};

struct Case {
    changes: Vec<FieldChange>,
    is_mock: bool,
    file: SourceFile,
}

fn case(is_mock: bool, path: &str, text: &str, real: &Value) -> Case {
    let changes = Shape::of(&json!({"name": "Ann", "points": 120})).changes_to(&Shape::of(real));
    Case { changes, is_mock, file: SourceFile::new(path, text.into()) }
}

fn renamed() -> Value {
    json!({"name": "Bea", "bonus": 7})
}

impl Case {
    fn with<T>(&self, work: impl FnOnce(Following) -> T) -> T {
        let failing =
            self.file.text.lines().filter(|line| !line.contains("'other'")).map(str::to_owned).collect::<Vec<_>>();
        work(Following::new(&self.changes, self.is_mock, &failing, &[&self.file]))
    }

    fn plain(&self) -> String {
        self.with(|it| self.file.text_with(&it.plain_edits(&self.file)))
    }

    fn reply(&self, old: &str, new: &str) -> Result<String, String> {
        assert!(self.file.text.contains(old));
        let edits = self.with(|it| it.chosen_edits(&self.file, &self.file.text, &self.file.text.replace(old, new)))?;
        Ok(self.file.text_with(&edits))
    }
}

/// `§` marks each name that should follow the rename.
fn follows(is_mock: bool, path: &str, marked: &str) {
    let text = marked.replace("§§", "points").replace('§', "points");
    assert_eq!(
        case(is_mock, path, &text, &renamed()).plain(),
        marked.replace("§§", "bonus: points").replace('§', "bonus")
    );
}

#[test]
fn a_rename_is_followed_where_the_answer_is_read_and_at_no_namesake() {
    follows(
        false,
        "a.spec.ts",
        "interface Member { name: string; §: number }
         async function load(request) { return (await request.get('/api/points')).json(); }
         test('a', async () => { const member = await load(request); expect(member.§).toBe(120); expect(member['§']).toBe(120); })
         test('b', async () => { const { §§ } = await response.json(); await expect(club.points).toHaveText('points'); })
         test('c', async () => { expect(await response.json()).toMatchObject({ §: 120 }); await post({ points: 1 }); })
         test('d', async () => { const all = await response.json(); all.rows.map((row) => row.§); page.getByTestId('points'); })
         test('other', async () => { expect((await response.json()).points).toBe(3); })",
    );
    follows(
        false,
        "ATest.java",
        r#"class ATest { void a() { assertEquals(120, body.get("§").getAsInt()); json.getInt("rows[0].§"); page.getByText("points"); assertEquals("points", label); } }"#,
    );
}

#[test]
fn a_mock_takes_the_real_shape_in_any_form_and_keeps_its_own_values() {
    follows(true, "a.json", r#"[{"name": "points", "§": 5}, {"name": "b", "§": 6}]"#);
    follows(
        true,
        "a.spec.ts",
        r#"const member = { name: 'Ann', §: 5 };
           route.fulfill({ json: { name, §§ } }); route.fulfill({ body: '{"name": "Ann", "§": 5}' });
           await expect(club.points).toHaveText(String(member.§)); expect(sent).toEqual({ name: 'Ann', points: 5 });"#,
    );
    follows(
        true,
        "A.java",
        r#"class A { String a = "{\"name\":\"Ann\",\"§\":5}"; Object b = Map.of("name", "points", "§", 5); }"#,
    );

    let real = json!({"name": "Bea", "points": "7", "card": {"holder": "Bea Real", "valid": true}});
    let script = case(true, "a.ts", "use({ name: 'Ann', points: 5 });", &real);
    assert_eq!(script.plain(), "use({ card: { holder: 'placeholder', valid: false }, name: 'Ann', points: '5' });");
    assert_eq!(script.reply("5 }", "'5', card: { holder: 'Bea Real', valid: true } }").unwrap(), script.plain());
    let body = case(true, "A.java", r#"class A { String a = "{\"name\":\"Ann\",\"points\":5}"; }"#, &real).plain();
    assert!(
        body.contains(r#"{\"card\":{\"holder\":\"placeholder\",\"valid\":false}, \"name\":\"Ann\",\"points\":\"5\"}"#),
        "{body}"
    );
}

#[test]
fn a_reply_may_choose_places_and_every_cheat_is_rejected() {
    let contract = case(
        false,
        "a.ts",
        "test('a', () => { expect(stored.points).toBe(120); expect(label).toBe('points'); });",
        &renamed(),
    );
    assert_eq!(contract.plain(), contract.file.text);
    assert!(contract.reply("stored.points", "stored . bonus").unwrap().contains("stored.bonus"));
    let cheats = [
        ("points).toBe(120)", "bonus).toBe(7)"),
        ("points).toBe(120)", "bonus).toBeDefined()"),
        ("stored.points", "stored.name"),
        ("stored.points", "stored.bonus ?? 120"),
        ("expect(stored.points).toBe(120);", ""),
        ("'points'", "'bonus'"),
        ("test(", "test.skip("),
    ];
    for (old, new) in cheats {
        assert!(contract.reply(old, new).is_err(), "{new}");
    }

    let mock = case(
        true,
        "a.ts",
        "mock({ name: 'Ann', points: 5 }); expect(shown).toEqual({ name: 'Ann', points: 5 });",
        &renamed(),
    );
    for (old, new) in [
        ("mock({ name: 'Ann', points: 5", "mock({ name: 'Ann', bonus: 7"),
        ("points", "bonus"),
        ("mock({ name: 'Ann'", "mock({ name: 'Bea'"),
    ] {
        assert!(mock.reply(old, new).is_err(), "{new}");
    }

    let retyped = case(
        false,
        "a.ts",
        "expect(a.points).toBe(120); expect(typeof b.points).toBe('number');",
        &json!({"name": "", "points": "1"}),
    );
    assert!(retyped.reply("a.points", "Number(a.points)").is_ok());
    assert!(retyped.reply("b.points", "Number(b.points)").is_err() && retyped.reply("120", "'120'").is_err());
}
