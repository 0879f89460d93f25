//! No module of the engine uses one that stands after it in `lib.rs`.

use std::fs;
use std::path::Path;

fn sources(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => {
            fs::read_to_string(path).into_iter().collect()
        }
        Err(_) => Vec::new(),
    }
}

/// The first name of each path that begins at the crate's root, also within `crate::{a, b::c}`. Comments may name any.
fn roots_named(source: &str) -> Vec<String> {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join(" ");
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()).collect()
}

#[test]
fn each_module_uses_only_those_before_it() {
    // Relative, since checkouts may share this binary. Cargo runs a test in its crate's folder.
    let src = Path::new("src");
    let lib = fs::read_to_string(src.join("lib.rs")).unwrap();
    let modules: Vec<_> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    for (position, module) in modules.iter().enumerate() {
        let own = [sources(&src.join(module)), sources(&src.join(format!("{module}.rs")))].concat();
        assert!(!own.is_empty(), "{module} has no source");
        // What the root exports for hosts is reached by its own module, so that this check sees it.
        for named in own.iter().flat_map(|source| roots_named(source)) {
            assert!(modules[..=position].contains(&&*named), "`{module}` uses `crate::{named}`");
        }
    }
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let source = "/// [`crate::doc`]\nuse crate::{json,\n view::View};\nfn f() { crate::api::run(); }";
    assert_eq!(roots_named(source), ["json", "view", "api"]);
}
