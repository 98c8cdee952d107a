//! Lists, streams, maps and enums, as far as locators are kept in them.

use super::value::{Handle, Value};
use super::{ClassId, ListId, Machine, Object, ObjectId};
use crate::suite::source::ir::Expr;

const MAX_ITEMS: usize = 256;

impl<'s> Machine<'s> {
    pub fn new_list(&mut self, mut items: Vec<Value<'s>>) -> Value<'s> {
        items.truncate(MAX_ITEMS);
        self.lists.push(items);
        Value::List(ListId(self.lists.len() - 1))
    }

    pub fn new_map(&mut self, entries: impl IntoIterator<Item = (Value<'s>, Value<'s>)>) -> Value<'s> {
        let map = Value::Object(self.new_object(Object::default()));
        for (key, value) in entries {
            self.put(&map, &key, value);
        }
        map
    }

    /// What a loop goes over. A list that looks empty may have been filled out of sight.
    pub fn items(&self, source: &Value<'s>) -> Vec<Value<'s>> {
        let items = source.options().iter().flat_map(|option| match option {
            Value::List(list) => self.lists[list.0].as_slice(),
            Value::Library(_) => std::slice::from_ref(option),
            _ => &[],
        });
        let items: Vec<Value> = items.take(MAX_ITEMS).cloned().collect();
        if items.is_empty() { vec![Value::Unknown] } else { items }
    }

    /// The items of a list, or the two fields of a named pair.
    pub fn sequence(&mut self, value: &Value<'s>) -> Option<Vec<Value<'s>>> {
        match value {
            Value::List(list) => Some(self.lists[list.0].clone()),
            Value::Object(pair)
                if self.objects[pair.0].class.is_some() && self.objects[pair.0].properties.len() == 2 =>
            {
                Some(self.entries(*pair).into_iter().map(|(_, value)| value).collect())
            }
            _ => None,
        }
    }

    pub(super) fn list_method(&mut self, list: ListId, name: &'s str, arguments: &[Value<'s>]) -> Value<'s> {
        let whole = Value::List(list);
        let items = self.items(&whole);
        match (name, arguments) {
            ("push" | "add" | "unshift" | "append", _) if self.lists[list.0].len() < MAX_ITEMS => {
                self.lists[list.0].extend(arguments.iter().cloned());
                whole
            }
            ("addAll" | "concat", [more]) => {
                let all = [self.lists[list.0].clone(), self.items(more)].concat();
                if name == "addAll" {
                    self.lists[list.0] = all.iter().take(MAX_ITEMS).cloned().collect();
                }
                self.new_list(all)
            }
            ("get" | "at", [index]) => self.index(&whole, index),
            ("join" | "toString", _) => {
                self.concatenate(&items, arguments.first().and_then(Value::string).unwrap_or_default())
            }
            ("reduce", [step @ Value::Function(_), start]) => {
                items.into_iter().fold(start.clone(), |so_far, item| self.apply(step, None, &[so_far, item]))
            }
            ("size" | "isEmpty" | "includes" | "contains" | "indexOf" | "count", _) => Value::Unknown,
            _ => {
                let visit = arguments.iter().find(|argument| argument.closure().is_some());
                let results = visit.map(|visit| {
                    (0..)
                        .zip(&items)
                        .map(|(at, item)| self.apply(visit, None, &[item.clone(), Value::Number(at)]))
                        .collect()
                });
                match (name, results) {
                    ("map" | "flatMap", Some(results)) => self.new_list(results),
                    ("some" | "every" | "anyMatch" | "allMatch" | "noneMatch", _) => Value::Unknown,
                    ("find" | "findFirst" | "findAny" | "pop" | "shift" | "next" | "getFirst" | "getLast", _) => {
                        Value::either(items)
                    }
                    _ => whole,
                }
            }
        }
    }

    /// The methods that every map, enum constant or object has.
    pub(super) fn object_method(&mut self, object: ObjectId, name: &str, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        let (whole, Object { class, constant, .. }) = (Value::Object(object), &self.objects[object.0]);
        let is_map = class.is_none_or(|class| self.code(class).name.is_empty());
        Some(match (name, arguments) {
            ("name" | "toString", []) => constant.clone().unwrap_or_default(),
            ("getClass", []) => Value::Class((*class)?),
            ("equals", [other]) => self.equal(&whole, other).into(),
            ("ifPresent" | "map", [next @ Value::Function(_)]) => self.apply(next, None, &[whole]),
            ("get" | "getOrDefault" | "getProperty", [key, ..]) if is_map => match self.index(&whole, key) {
                Value::Null => arguments.get(1).cloned().or_else(|| self.keyed_value(key)).unwrap_or_default(),
                found => found,
            },
            ("put" | "set" | "putIfAbsent", [key, value]) if is_map => {
                self.put(&whole, key, value.clone());
                whole
            }
            ("putAll", [Value::Object(more)]) if is_map => self.merge(object, *more),
            ("build", []) if is_map => whole,
            ("values" | "keys" | "entries" | "items", []) if is_map => self.listing(name, object),
            ("forEach", [visit]) if is_map => {
                for (key, value) in self.entries(object) {
                    let pair = if self.caller().maps_give_key_first { vec![key, value] } else { vec![value, key] };
                    self.apply(visit, None, &pair);
                }
                Value::Unknown
            }
            _ => return None,
        })
    }

    fn merge(&mut self, target: ObjectId, source: ObjectId) -> Value<'s> {
        let mut more = self.objects[source.0].properties.clone();
        more.retain(|property| !self.objects[target.0].properties.contains(property));
        self.objects[target.0].properties.extend(more);
        Value::Object(target)
    }

    fn listing(&mut self, what: &str, object: ObjectId) -> Value<'s> {
        let entries = self.entries(object).into_iter().map(|(key, value)| match what {
            "keys" => key,
            "values" => value,
            _ => self.new_list(vec![key, value]),
        });
        let items = entries.collect();
        self.new_list(items)
    }

    /// An enum's `values` and `valueOf`, and reflection.
    pub(super) fn class_method(&mut self, class: ClassId, name: &str, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        let whole = Value::Class(class);
        Some(match (name, arguments) {
            ("values", []) => {
                let fields = self.code(class).fields.iter();
                let constants = fields.filter(|it| matches!(&it.value, Some(Expr::New(new)) if new.constant.is_some()));
                let values = constants.filter_map(|constant| self.static_member(class, &constant.name)).collect();
                self.new_list(values)
            }
            ("valueOf", [name]) => self.index(&whole, name),
            ("equals", [other]) => self.equal(&whole, other).into(),
            ("getConstructor" | "getDeclaredConstructor", _) => whole,
            ("cast", [instance @ Value::Object(_)]) => instance.clone(),
            ("newInstance" | "cast", _) => Value::Object(self.stand_in(class)),
            _ => return None,
        })
    }

    /// The static helpers of the standard libraries.
    pub(super) fn standard_function(&mut self, callee: &Handle, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        Some(match (callee.owner, callee.name, arguments) {
            (_, "format" | "sprintf", [template, fills @ ..] | [_, template, fills @ ..])
                if template.texts().next().is_some() =>
            {
                let templates: Vec<_> = template.texts().cloned().collect();
                let formatted = Value::either(templates.iter().map(|template| self.format(template, fills)));
                self.mention(&formatted);
                formatted
            }
            ("String", "join", [separator, parts @ ..]) => {
                let parts = if let [list @ Value::List(_)] = parts { self.items(list) } else { parts.to_vec() };
                self.concatenate(&parts, separator.string()?)
            }
            ("String", "valueOf" | "raw", [value]) | ("", "String", [value]) => {
                Value::either(self.spellings(value).into_iter().map(Value::Text))
            }
            ("Object", "typeof", [Value::Text(_)]) => super::text::Text::new("string", None).into(),
            ("Object", "typeof", [Value::Library(handle)]) if !handle.terms.is_empty() => {
                super::text::Text::new("object", None).into()
            }
            ("Object", "keys" | "values" | "entries", [Value::Object(object)]) => self.listing(callee.name, *object),
            ("Object", "assign", [Value::Object(target), sources @ ..]) => {
                for source in sources {
                    if let Value::Object(source) = source {
                        self.merge(*target, *source);
                    }
                }
                Value::Object(*target)
            }
            ("Map" | "ImmutableMap", "of" | "builder", _) => {
                self.new_map(arguments.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())))
            }
            // Lodash, which suites declare their tests with.
            (_, "each" | "forEach", [source @ (Value::List(_) | Value::Object(_)), visit @ Value::Function(_)]) => {
                self.invoke(source, "forEach", std::slice::from_ref(visit))
            }
            (_, "ofEntries", _) => self.map_of_pairs(arguments),
            ("Arrays" | "Array", "stream" | "asList" | "from", [list @ Value::List(_)]) => list.clone(),
            ("List" | "Set" | "Stream" | "ImmutableList", "of", _) | (_, "asList" | "entry" | "singletonList", _) => {
                self.new_list(arguments.to_vec())
            }
            ("Optional", "of" | "ofNullable", [value])
            | ("Promise", "resolve" | "all", [value])
            | ("Pattern", "compile", [value, ..])
            | ("JSON", "parse", [value])
            | (_, "requireNonNull" | "freeze" | "unmodifiableMap" | "unmodifiableList" | "copyOf", [value, ..]) => {
                value.clone()
            }
            _ => return None,
        })
    }

    fn map_of_pairs(&mut self, pairs: &[Value<'s>]) -> Value<'s> {
        let entries =
            pairs.iter().map(|pair| (self.index(pair, &Value::Number(0)), self.index(pair, &Value::Number(1))));
        let entries: Vec<_> = entries.collect();
        self.new_map(entries)
    }

    pub(super) fn create_from_library(&mut self, class: &Handle<'s>, arguments: Vec<Value<'s>>) -> Value<'s> {
        match (class.name, arguments.first()) {
            ("RegExp" | "String", Some(text)) => text.clone(),
            ("Map", Some(pairs)) => self.map_of_pairs(&self.items(pairs)),
            ("StringBuilder" | "StringBuffer", _) => self.new_list(arguments),
            ("ArrayList" | "LinkedList" | "HashSet" | "Set", source) => {
                self.new_list(source.map(|source| self.items(source)).unwrap_or_default())
            }
            (name, source) if name.ends_with("Map") => {
                let map = self.new_object(Object::default());
                if let Some(Value::Object(source)) = source { self.merge(map, *source) } else { Value::Object(map) }
            }
            _ => self.call_library(class, &arguments),
        }
    }
}
