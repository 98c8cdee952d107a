//! The shape of a JSON body: its fields and their types, and none of its values.

use crate::base::text::{regex, words};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const MAX_DEPTH: usize = 10;
const MAX_FIELDS: usize = 200;
const SAMPLED_ITEMS: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Null, or the item of an empty list: data, which says nothing of the contract.
    Unknown,
    Boolean,
    Number,
    String,
    List(Box<Shape>),
    /// An object whose keys are data, such as ids.
    Map(Box<Shape>),
    Object {
        fields: BTreeMap<String, Shape>,
        /// Those that some objects in this place lacked.
        optional: BTreeSet<String>,
    },
    Mixed,
}

/// One difference between two shapes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FieldChange {
    /// The path of the object that holds it, such as `orders[].`.
    pub parent: String,
    pub name: String,
    /// Every field that the object had before.
    pub siblings: BTreeSet<String>,
    pub kind: Difference,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Difference {
    Renamed(String),
    Removed(Shape),
    Retyped(Shape, Shape),
    Added(Shape),
}

impl std::fmt::Display for FieldChange {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let path = format!("{}{}", self.parent, self.name);
        let path = if path.is_empty() { "the body" } else { path.trim_end_matches('.') };
        match &self.kind {
            Difference::Renamed(new) => write!(out, "~ {path} → {}{new}", self.parent),
            Difference::Removed(shape) => write!(out, "- {path}: {}", shape.name()),
            Difference::Retyped(old, new) => write!(out, "~ {path}: {} → {}", old.name(), new.name()),
            Difference::Added(shape) => write!(out, "+ {path}: {}", shape.name()),
        }
    }
}

impl FieldChange {
    /// Whether a reader of the old shape could fail on it.
    pub fn breaks(&self) -> bool {
        !matches!(self.kind, Difference::Added(_))
    }
}

impl Shape {
    pub fn of(json: &Value) -> Self {
        Self::at_depth(json, 0)
    }

    fn at_depth(json: &Value, depth: usize) -> Self {
        let all = |items: &mut dyn Iterator<Item = &Value>| {
            Box::new(
                items.take(SAMPLED_ITEMS).map(|item| Self::at_depth(item, depth + 1)).fold(Self::Unknown, Self::join),
            )
        };
        let is_name = |key: &String| {
            key.len() <= 60 && regex!(r"(?-u)^[@$_]?[A-Za-z_][A-Za-z_:-]*(?:\d{1,2}[A-Za-z_-]*)?$").is_match(key)
        };
        match json {
            _ if depth > MAX_DEPTH => Self::Unknown,
            Value::Null => Self::Unknown,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(items) => Self::List(all(&mut items.iter())),
            Value::Object(fields)
                if fields.len() > MAX_FIELDS || (!fields.is_empty() && !fields.keys().any(is_name)) =>
            {
                Self::Map(all(&mut fields.values()))
            }
            Value::Object(fields) => {
                let named = fields.iter().filter(|(key, _)| is_name(key));
                let fields = named.map(|(key, value)| (key.clone(), Self::at_depth(value, depth + 1))).collect();
                Self::Object { fields, optional: BTreeSet::new() }
            }
        }
    }

    /// The shape that covers both.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => known,
            (Self::List(ours), Self::List(theirs)) => Self::List(ours.join(*theirs).into()),
            (Self::Map(ours), Self::Map(theirs)) => Self::Map(ours.join(*theirs).into()),
            (Self::Object { mut fields, mut optional }, Self::Object { fields: more, optional: also }) => {
                optional.extend(fields.keys().filter(|name| !more.contains_key(*name)).cloned().chain(also));
                for (name, shape) in more {
                    let known = fields.remove(&name);
                    optional.extend(known.is_none().then(|| name.clone()));
                    fields.insert(name, shape.join(known.unwrap_or(Self::Unknown)));
                }
                Self::Object { fields, optional }
            }
            (ours, theirs) if ours == theirs => ours,
            _ => Self::Mixed,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Unknown => "null",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::String => "string",
            Self::List(_) => "list",
            Self::Map(_) | Self::Object { .. } => "object",
            Self::Mixed => "mixed",
        }
    }

    /// A value of this shape that holds nobody's data.
    pub fn placeholder(&self) -> Value {
        match self {
            Self::Unknown | Self::Mixed => Value::Null,
            Self::Boolean => false.into(),
            Self::Number => 0.into(),
            Self::String => "placeholder".into(),
            Self::List(_) => Value::Array(Vec::new()),
            Self::Map(_) => serde_json::Map::new().into(),
            Self::Object { fields, .. } => {
                fields.iter().map(|(name, shape)| (name.clone(), shape.placeholder())).collect()
            }
        }
    }

    /// Whether it is a failure told with a success's status.
    pub fn is_complaint(&self) -> bool {
        let Self::Object { fields, .. } = self else { return false };
        let complains = |name: &str| {
            fields.get(name).is_some_and(|shape| {
                !matches!(shape, Self::Unknown | Self::Boolean) && *shape != Self::List(Self::Unknown.into())
            })
        };
        fields.is_empty() || complains("error") || complains("errors")
    }

    pub fn changes_to(&self, new: &Self) -> Vec<FieldChange> {
        let mut changes = Vec::new();
        compare(self, new, ("", "", &BTreeSet::new()), "", &mut changes);
        changes
    }

    fn may_be(&self, other: &Self) -> bool {
        let is_open = |shape: &Self| matches!(shape, Self::Unknown | Self::Mixed);
        is_open(self) || is_open(other) || self.name() == other.name()
    }
}

/// `field` is the parent, the name and the siblings of the field that has these shapes, and `path` leads into them.
fn compare(
    old: &Shape,
    new: &Shape,
    field: (&str, &str, &BTreeSet<String>),
    path: &str,
    changes: &mut Vec<FieldChange>,
) {
    let change = |(parent, name, siblings): (&str, &str, &BTreeSet<String>), kind| FieldChange {
        parent: parent.to_owned(),
        name: name.to_owned(),
        siblings: siblings.clone(),
        kind,
    };
    match (old, new) {
        (Shape::List(old), Shape::List(new)) | (Shape::Map(old), Shape::Map(new)) => {
            compare(old, new, field, &format!("{}[].", path.trim_end_matches('.')), changes);
        }
        (Shape::Object { fields, optional }, Shape::Object { fields: now, optional: now_optional }) => {
            let siblings = &fields.keys().cloned().collect();
            let only_in =
                |ours: &BTreeMap<String, Shape>, optional: &BTreeSet<String>, theirs: &BTreeMap<String, Shape>| {
                    let own = ours.iter().filter(|(name, _)| !theirs.contains_key(*name) && !optional.contains(*name));
                    own.map(|(name, shape)| (name.clone(), shape.clone())).collect::<Vec<_>>()
                };
            let (gone, mut added) = (only_in(fields, optional, now), only_in(now, now_optional, fields));
            for (name, shape) in fields {
                let (field, inside) = ((path, name.as_str(), siblings), format!("{path}{name}."));
                if let Some(same) = now.get(name) {
                    compare(shape, same, field, &inside, changes);
                } else if let Some((heir, heirs_shape)) = heir_of(name, &gone, &added).map(|at| added.remove(at)) {
                    changes.push(change(field, Difference::Renamed(heir)));
                    compare(shape, &heirs_shape, field, &inside, changes);
                } else if !optional.contains(name) {
                    changes.push(change(field, Difference::Removed(shape.clone())));
                }
            }
            changes.extend(
                added.into_iter().map(|(name, shape)| change((path, &name, siblings), Difference::Added(shape))),
            );
        }
        _ if old.may_be(new) => {}
        _ => changes.push(change(field, Difference::Retyped(old.clone(), new.clone()))),
    }
}

/// The added field that alone can stand for this lost one: by its type, or else by a word of its name.
fn heir_of(name: &str, gone: &[(String, Shape)], added: &[(String, Shape)]) -> Option<usize> {
    let (_, shape) = gone.iter().find(|(lost, _)| lost == name)?;
    let only = |fits: &dyn Fn(&str, &str) -> bool| {
        let heirs: Vec<usize> =
            (0..added.len()).filter(|at| added[*at].1.may_be(shape) && fits(name, &added[*at].0)).collect();
        let [heir] = heirs[..] else { return None };
        (gone.iter().filter(|(lost, its)| its.may_be(&added[heir].1) && fits(lost, &added[heir].0)).count() == 1)
            .then_some(heir)
    };
    let shares_word = |old: &str, new: &str| words(old).iter().any(|word| words(new).contains(word));
    only(&|old, new| words(old).concat() == words(new).concat())
        .or_else(|| only(&shares_word))
        .or_else(|| only(&|_, _| true))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn diff(old: &Value, new: &Value) -> Vec<String> {
        Shape::of(old).changes_to(&Shape::of(new)).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn renames_removals_and_new_types_are_told_apart() {
        let old = json!({"orders": [{"id": 1, "total": 5, "first_name": "a", "last_name": "b", "paid": true}]});
        let new = json!({"orders": [{"id": "1", "amount": 5, "lastName": "b", "firstName": "a"}], "next": {}});
        let expected = [
            "~ orders[].first_name → orders[].firstName",
            "~ orders[].id: number → string",
            "~ orders[].last_name → orders[].lastName",
            "- orders[].paid: boolean",
            "~ orders[].total → orders[].amount",
            "+ next: object",
        ];
        assert_eq!(diff(&old, &new), expected);
        assert_eq!(
            diff(&json!({"a": 1, "b": 2}), &json!({"c": 1, "d": 2})),
            ["- a: number", "- b: number", "+ c: number", "+ d: number"]
        );
        assert_eq!(diff(&json!([1]), &json!({"items": [1]})), ["~ the body: list → object"]);
    }

    #[test]
    fn other_data_is_no_change_and_no_value_is_kept() {
        let old = json!({"rows": [{"id": 1, "note": "x"}, {"id": 2}], "tags": [{"a": 1}], "owner": {"id": 1}, "by": {"ann@shop.test": 1}});
        let new = json!({"rows": [{"id": 3}], "tags": [], "owner": null, "by": {"bob@shop.test": 2}});
        assert_eq!(diff(&old, &new), [""; 0]);
        assert!(!serde_json::to_string(&Shape::of(&old)).unwrap().contains("ann"));
    }
}
