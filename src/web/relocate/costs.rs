//! What each way of changing a locator costs. Costs only order the proposals, and never approve one.

/// The unit: one part of the locator takes a close relative.
pub const ONE_CHANGE: f64 = 1.0;

/// Below a change of tag, since the step then still hits the field and not what wraps it.
pub const NAME_ON_WRAPPER: f64 = 0.9;
pub const DROP_REDUNDANT_CLASS: f64 = 1.2;
pub const ADD_ANCESTOR: f64 = 1.5;
pub const OTHER_UNNAMED_ROLE: f64 = 1.5;

/// A tag or a role of another family.
pub const OTHER_KIND: f64 = 1.6;

/// Dropping a part loosens the locator, so every other single change comes first.
pub const DROP_VALUE: f64 = 1.9;
pub const DROP_TAG: f64 = 2.0;

/// What follows is added to one of the above.
pub const PLUS_EXACT: f64 = 0.1;
pub const PLUS_OTHER_ROLE: f64 = 0.3;
pub const PLUS_LOST_WORDS: f64 = 0.3;

/// A value that many elements share, or that only styles, names nothing.
pub const PLUS_MEANINGLESS: f64 = 2.0;
pub const PLUS_SECOND_CHANGE: f64 = 0.3;
pub const PLUS_STATE: f64 = 1.5;
pub const MINUS_SAME_WORDS: f64 = 0.8;

/// Ways to write it anew, from the one that keeps most of the author's locator.
pub const ADD_SCOPE: f64 = 1.6;
pub const OTHER_ATTRIBUTE: f64 = 1.9;
pub const ADD_OWN_NAME: f64 = 2.0;
pub const ONLY_FRAME: f64 = 2.0;
pub const LONGER_NAMES: f64 = 2.2;
pub const FRESH: f64 = 2.3;
pub const FRESH_IN_SCOPE: f64 = 3.6;
pub const EXCLUDE_RIVAL: f64 = 4.5;

/// One CSS step, by how likely it is to outlast the next release.
pub const CSS_TEST_ID: f64 = 0.0;
pub const CSS_ID: f64 = 0.1;
pub const CSS_FIELD_NAME: f64 = 0.3;
pub const CSS_CLASS: f64 = 0.4;
pub const CSS_TAG_AND_CLASS: f64 = 0.45;
pub const CSS_ARIA: f64 = 0.5;
pub const CSS_DATA: f64 = 0.7;
pub const CSS_OTHER_ATTRIBUTE: f64 = 0.8;
pub const CSS_TAG: f64 = 0.9;

/// A whole link, in the order that the frameworks' own guides recommend.
pub const BY_TEST_ID: f64 = 0.0;
pub const BY_ROLE: f64 = 0.1;
pub const BY_LABEL: f64 = 0.2;
pub const BY_CSS: f64 = 0.3;
pub const BY_ID: f64 = 0.35;
pub const BY_HINT: f64 = 0.5;
pub const BY_TEXT: f64 = 0.65;
/// Its text or its icon, where the old locator went by words.
pub const BY_WHAT_IT_SHOWS: f64 = 0.68;
pub const BY_ICON: f64 = 0.85;
pub const BY_TAG_AND_TEXT: f64 = 1.0;
pub const BY_TEXT_THAT_MAY_BE_READ: f64 = 3.5;

/// Only to order equals: loose before exact, and a near scope before a far one.
pub const TIE_BREAK: f64 = 0.05;
