//! Compares `FromJson` with serde's own derive.

macro_rules! types {
    ($module:ident, $derive:path) => {
        mod $module {
            #![expect(dead_code, reason = "the fields are compared as they print")]

            #[derive(Clone, Copy, Debug, $derive)]
            #[serde(rename_all = "snake_case")]
            pub enum Ink {
                Red,
                DarkBlue,
                #[serde(rename = "none")]
                Clear,
            }

            #[derive(Debug, $derive)]
            pub struct Pen {
                ink: Ink,
                width: u8,
            }

            #[derive(Debug, $derive)]
            #[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
            pub struct Drawing<T> {
                full_name: String,
                #[serde(default)]
                pens: Vec<Pen>,
                extra: Option<T>,
            }

            pub fn read(json: &str) -> Result<String, (String, String)> {
                purrsist_json::read::<Drawing<bool>>(json)
                    .map(|drawing| format!("{drawing:?}"))
                    .map_err(|fault| (fault.path, fault.cause.to_string()))
            }
        }
    };
}

types!(ours, purrsist_json::FromJson);
types!(theirs, serde::Deserialize);

#[test]
fn values_paths_and_causes_are_those_of_the_derive_of_serde() {
    let pens = [
        r#"{"ink":"dark_blue","width":1,"unknown":[{}]}"#,
        r#"{"width":1,"ink":{"none":null}}"#,
        r#"{"ink":{"red":1},"width":1}"#,
        r#"{"ink":"Clear","width":1}"#,
        r#"{"ink":3}"#,
        r#"{"ink":"red","width":256}"#,
        r#"{"ink":"red"}"#,
        r#"["red",1]"#,
        "{}",
        "null",
    ];
    let drawings = [
        r#"{"fullName":"a","extra":true}"#,
        r#"{"fullName":"a","extra":null}"#,
        r#"{"fullName":"a","extra":null,"extra":true}"#,
        r#"{"fullName":"a","pens":null}"#,
        r#"{"fullName":null}"#,
        r#"{"full_name":"a"}"#,
        r#"{"extra":1,"nmae":1}"#,
        "{}",
        "3",
    ];
    let with_pens = pens.map(|pen| format!(r#"{{"fullName":"","pens":[{pen}]}}"#));
    for json in with_pens.iter().map(String::as_str).chain(drawings) {
        assert_eq!(ours::read(json), theirs::read(json), "{json}");
    }
}
