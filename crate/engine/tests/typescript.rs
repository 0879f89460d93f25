//! The checked-in TypeScript types are the ones that the engine's own types generate.

#[test]
fn the_typescript_declarations_are_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../pkg/src/generated/types.ts");
    let fresh = purrsist_engine::declarations();
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, &fresh).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == fresh,
        "run: UPDATE=1 cargo test -p purrsist-engine typescript"
    );
}
