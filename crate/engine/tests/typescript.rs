//! The checked-in TypeScript is what the engine's table of commands generates.

#[test]
fn the_generated_typescript_is_up_to_date() {
    for (name, fresh) in purrsist_engine::generated_files() {
        let path = format!("../../pkg/src/generated/{name}");
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&path, &fresh).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == fresh, "{name} is stale. Run: npm run generate");
    }
}
