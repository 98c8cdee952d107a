use super::review::objection;
use crate::web::locator::Locator;

#[test]
fn a_reviewers_objections_hold_for_any_proposal() {
    let objection = |new: &str| objection(&Locator::parse("button.save").links, &Locator::parse(new).links, None);
    assert_eq!(objection("button.store"), None);
    for new in [
        "locator('.store').first()",
        ".store:nth-child(2)",
        "//div[2]/button[@id='a']",
        "/html/body/button[@id='a']",
        "#ember123",
        "button",
        ".save, .store",
        "getByText(/sa|st/)",
        "[class*=sav]",
        "#input-23",
        "[class='btn store']",
    ] {
        assert!(objection(new).is_some(), "{new}");
    }
}
