//! What a name means in Java: a nested class, an import, or a class of the same package.

use crate::suite::source::files::{FileId, Files, folder};
use crate::suite::source::run::value::Value;
use crate::suite::source::run::{Machine, ScopeId};

impl<'s> Machine<'s> {
    pub(super) fn call_unqualified(&mut self, name: &'s str, arguments: &[Value<'s>], scope: ScopeId) -> Value<'s> {
        for (_, this) in self.classes_around(scope) {
            if let Some(value) = self.call_member(&this, name, arguments) {
                return value;
            }
        }
        let mut callee = Value::library(name).handle();
        for owner in self.static_imports(name, scope) {
            if let Some(value) = self.call_member(&owner, name, arguments) {
                return value;
            }
            if matches!(owner.handle().name, "Map" | "List" | "Arrays" | "MessageFormat") {
                callee.owner = owner.handle().name;
            }
        }
        self.call_library(&callee, arguments)
    }

    pub(super) fn java_name(&mut self, name: &'s str, scope: ScopeId) -> Value<'s> {
        if name.contains('.') {
            return self.qualified(name, scope);
        }
        if let Some(nested) =
            self.classes_around(scope).into_iter().find_map(|(class, _)| self.nested_class(class, name))
        {
            return Value::Class(nested);
        }
        let file = self.file(scope);
        if let Some(known) = self.imported.get(&(file, name)) {
            return known.clone();
        }
        self.imported.insert((file, name), Value::Unknown);
        let value = self.java_import(name, file).unwrap_or_else(|| Value::library(name));
        if self.is_spent() {
            self.imported.remove(&(file, name));
        } else {
            self.imported.insert((file, name), value.clone());
        }
        value
    }

    fn java_import(&mut self, name: &'s str, file: FileId) -> Option<Value<'s>> {
        let (module, top) = (self.files.module(file), self.module_scope(file));
        let imports = || module.imports.iter().filter_map(|import| import.path.rsplit_once('.'));
        if let Some(import) = module.imports.iter().find(|it| it.path.rsplit('.').next() == Some(name)) {
            return Some(self.qualified(&import.path, top));
        }
        let packages = std::iter::once(module.package.as_str());
        let mut packages = packages.chain(imports().filter(|(_, last)| *last == "*").map(|(package, _)| package));
        if let Some(home) = packages.find_map(|package| self.files.java_class(file, package, name)) {
            return self.export(home, name);
        }
        imports().filter(|(_, last)| *last == "*").find_map(|(owner, _)| match self.qualified(owner, top) {
            Value::Class(class) => self.static_member(class, name),
            _ => None,
        })
    }

    /// `shop.pages.Cart.Row` or `Cart.Row`.
    fn qualified(&mut self, path: &'s str, scope: ScopeId) -> Value<'s> {
        let mut parts = path.split('.');
        let (mut length, mut start) = (0_usize, None);
        for part in parts.by_ref() {
            if length == 0 && part.starts_with(char::is_uppercase) {
                start = Some(self.type_named(part, scope));
            } else if let Some(home) = self.files.java_class(self.file(scope), &path[..length.saturating_sub(1)], part)
            {
                start = self.export(home, part);
            }
            if start.is_some() {
                break;
            }
            length += part.len() + 1;
        }
        match start {
            Some(start) => parts.fold(start, |owner, part| self.member(&owner, part)),
            None => Value::library(path.rsplit('.').next().unwrap_or(path)),
        }
    }

    /// The classes whose static method `name` a Java file may have imported.
    fn static_imports(&mut self, name: &str, scope: ScopeId) -> Vec<Value<'s>> {
        let imports = self.files.module(self.file(scope)).imports.iter().filter(|import| import.is_static);
        let mut owners: Vec<_> = imports.filter_map(|import| import.path.rsplit_once('.')).collect();
        owners.retain(|(_, last)| *last == name || *last == "*");
        owners.sort_by_key(|(_, last)| *last == "*");
        owners.into_iter().map(|(owner, _)| self.qualified(owner, scope)).collect()
    }
}

impl Files {
    /// The file of a top-level Java class. Of several modules that have it, the closest wins.
    fn java_class(&self, from: FileId, package: &str, name: &str) -> Option<FileId> {
        let named = self.named(&format!("{name}.java")).iter().copied();
        let package_folder = package.replace('.', "/");
        let in_package = |file: &FileId| {
            let is_in_place = !package.is_empty() && folder(self.path(*file)).ends_with(&package_folder);
            let declares = || package.is_empty() || self.text(*file).contains(package);
            is_in_place || (declares() && self.module(*file).package == package)
        };
        named.filter(in_package).max_by_key(|file| self.closeness(from, *file))
    }
}
