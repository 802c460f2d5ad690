use serde_json::{Value, json};

use super::*;
use crate::base::Result;

#[derive(Clone, Default)]
struct Device {
    name: u8,
    log: Vec<Change>,
}

impl Device {
    fn run(&mut self, command: Value) -> Result<String> {
        let fresh = Id::of(&[&[self.name, self.log.len() as u8]]);
        let outcome = Notes::replay(self.log.iter(), None).run(&command, None, fresh)?;
        self.log.extend(outcome.changes);
        self.log.retain(|change| !outcome.deleted.contains(&change.0));
        Ok(outcome.reply)
    }

    fn create(&mut self, path: &str, text: &str) -> Result<String> {
        self.run(json!({ "command": "create", "path": path, "file_text": text }))
    }
}

#[test]
fn no_path_leaves_the_root() {
    for path in [
        "/memories/../x",
        "/memoriesx/a",
        "memories/a",
        "/memories/%2E%2e%2fx",
        "/memories/a\\..\\b",
        "/memories/a\nb",
        "",
    ] {
        assert!(Device::default().create(path, "x").is_err(), "{path}");
    }
    assert_eq!(path::clean("/memories//a/./b..c/").unwrap(), "/memories/a/b..c");
}

#[test]
fn a_path_is_a_file_or_a_directory_and_never_both() {
    let mut device = Device::default();
    device.create("/memories/a/b", "x").unwrap();
    for path in ["/memories", "/memories/a", "/memories/a/b", "/memories/a/b/c"] {
        assert!(device.create(path, "y").is_err(), "{path}");
    }
    assert!(
        device
            .run(json!({ "command": "rename", "old_path": "/memories/a", "new_path": "/memories/a/c" }))
            .is_err()
    );
    assert!(device.run(json!({ "command": "delete", "path": "/memories/" })).is_err());
}

#[test]
fn a_listing_goes_two_levels_deep_and_skips_hidden_names() {
    let mut device = Device::default();
    for path in ["a/b/c/d", "a/b/e", "a.md", ".hidden"] {
        device.create(&format!("/memories/{path}"), &"x".repeat(768)).unwrap();
    }
    let listing = device.run(json!({ "command": "view", "path": "/memories" })).unwrap();
    let lines: Vec<&str> = listing.lines().skip(1).collect();
    assert_eq!(
        lines,
        ["3K\t/memories", "768B\t/memories/a.md", "1.5K\t/memories/a/", "1.5K\t/memories/a/b/"]
    );
}

#[test]
fn what_two_devices_write_apart_all_survives() {
    let mut first = Device::default();
    first.create("/memories/plan", "tea\nwalk").unwrap();
    let mut second = Device { name: 1, ..first.clone() };
    let replace = |old, new| json!({ "command": "str_replace", "path": "/memories/plan", "old_str": old, "new_str": new });
    first.run(replace("tea", "coffee")).unwrap();
    first.create("/memories/new", "one").unwrap();
    second.run(replace("walk", "run")).unwrap();
    second.run(replace("tea", "milk")).unwrap();
    second.create("/memories/new", "two").unwrap();

    let merged = Notes::replay(first.log.iter().chain(&second.log[1..]), None);
    let texts: Vec<&str> = merged.files.iter().map(|file| file.text.as_str()).collect();
    assert_eq!(texts, ["one", "two", "coffee\nrun\nmilk"]);
    assert!(merged.files[1].path.starts_with("/memories/new."));
}
