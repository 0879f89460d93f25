use serde_json::{Value, json};

use super::*;
use crate::time::Time;

const WANTED: Wanted = Wanted { max_tokens: 300, takes_beginning: |_| false };

fn endpoint(provider: Provider, base_url: &str) -> Endpoint {
    let (base_url, model) = (Some(base_url.to_owned()), Some("small".to_owned()));
    Endpoint { provider, base_url, model, timeout_ms: 5000, extra_body: Default::default() }
}

fn local() -> Endpoint {
    endpoint(Provider::OpenAi, "http://localhost:1/v1")
}

/// The call as the host sees it, with its body parsed.
fn sent(endpoint: &Endpoint, dialect: &Dialect) -> Value {
    let prompt = Prompt {
        system: "List facts.".into(),
        examples: vec![("Hi".into(), "{}".into())],
        user: "I \"moved\"".into(),
        schema: json!({ "type": "object", "properties": { "facts": {} }, "required": ["facts"], "additionalProperties": false }),
        max_tokens: 300,
    };
    let mut call = json!(call(endpoint, dialect, &prompt));
    if let Some(body) = call["body"].as_str() {
        call["body"] = serde_json::from_str(body).unwrap();
    }
    call
}

fn http(dialect: &mut Dialect, status: u16, body: impl ToString) -> Outcome {
    let reply = LlmReply::Http { status, retry_after: None, body: body.to_string() };
    read(&local(), dialect, WANTED, &reply, Time(0)).0
}

fn said(text: &str, finish_reason: &str) -> Outcome {
    let body = json!({ "choices": [{ "message": { "content": text }, "finish_reason": finish_reason }] });
    http(&mut Dialect::default(), 200, body)
}

fn error(message: &str) -> Value {
    json!({ "error": { "message": message, "type": "invalid_request_error" } })
}

#[test]
fn base_urls_work_as_their_providers_write_them() {
    let url = |provider, base| sent(&endpoint(provider, base), &Dialect::default())["url"].clone();
    for base in ["http://h", "http://h/", "http://h/v1", "http://h/v1/", "http://h/v1/messages"] {
        assert_eq!(url(Provider::Anthropic, base), "http://h/v1/messages");
    }
    assert_eq!(url(Provider::OpenAi, "http://[::1]:8/模?a[]=/"), "http://[::1]:8/模/chat/completions?a[]=/");
    assert_eq!(url(Provider::OpenAi, "http://h"), "http://h/chat/completions");
    assert_eq!(url(Provider::OpenAi, "http://h/api/v4/?v=1"), "http://h/api/v4/chat/completions?v=1");
    assert_eq!(url(Provider::OpenAi, "http://h/v1/chat/completions"), "http://h/v1/chat/completions");
}

#[test]
fn bad_settings_are_refused_by_name_without_quoting_secrets() {
    assert!(local().check().is_ok());
    let refusal = |endpoint: Endpoint| endpoint.check().unwrap_err().to_string();
    for base in ["", "localhost:1", "ftp://h", "http://", "http://h/a b", "http://me:secret@h"] {
        let message = refusal(endpoint(Provider::OpenAi, base));
        assert!(message.contains("llm.baseUrl") && !message.contains("me:secret"));
    }
    assert!(refusal(Endpoint { model: None, ..local() }).contains("llm.model"));
    assert!(refusal(Endpoint { timeout_ms: 0, ..local() }).contains("llm.timeoutMs"));
    let extra_body = [("stream".to_owned(), json!(true))].into_iter().collect();
    assert!(refusal(Endpoint { extra_body, ..local() }).contains("stream"));
}

#[test]
fn each_protocol_gets_its_own_request() {
    let fields = |call: &Value| call["body"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let openai = sent(&local(), &Dialect::default());
    assert_eq!(fields(&openai), ["model", "messages", "max_tokens", "response_format"]);
    assert_eq!(openai["body"]["messages"][3], json!({ "role": "user", "content": "I \"moved\"" }));
    assert_eq!(openai["body"]["response_format"]["json_schema"]["strict"], true);
    assert_eq!((&openai["keyHeader"], &openai["keyPrefix"]), (&json!("authorization"), &json!("Bearer ")));
    let own = sent(&Endpoint { base_url: None, ..local() }, &Dialect::default());
    assert_eq!(own["body"]["max_completion_tokens"], 300);

    let mut anthropic = endpoint(Provider::Anthropic, "http://h");
    anthropic.extra_body.insert("output_config".into(), json!({ "effort": "low" }));
    let anthropic = sent(&anthropic, &Dialect::default());
    assert_eq!(fields(&anthropic), ["model", "max_tokens", "system", "messages", "output_config"]);
    assert_eq!(anthropic["body"]["output_config"]["format"]["type"], "json_schema");
    assert_eq!(anthropic["body"]["output_config"]["effort"], "low");
    assert_eq!(anthropic["headers"]["anthropic-dangerous-direct-browser-access"], "true");

    let function = sent(&endpoint(Provider::Function, ""), &Dialect::default());
    assert_eq!((&function["type"], &function["maxTokens"]), (&json!("function"), &json!(300)));
    assert!(function["messages"][0]["content"].as_str().unwrap().contains("\"facts\""));
}

#[test]
fn the_dialect_falls_back_step_by_step_and_is_remembered() {
    let mut dialect = Dialect::default();
    assert_eq!(http(&mut dialect, 400, error("Unsupported parameter: 'max_tokens'")), Outcome::Adjusted);
    assert_eq!(http(&mut dialect, 400, error("This response_format type is unavailable")), Outcome::Adjusted);
    let body = &sent(&local(), &dialect)["body"];
    assert_eq!(body["response_format"], json!({ "type": "json_object" }));
    assert!(body["max_tokens"].is_null() && body["max_completion_tokens"] == 300);
    assert_eq!(http(&mut dialect, 500, error("json_object is not implemented")), Outcome::Adjusted);
    http(&mut dialect, 200, json!({ "choices": [{ "message": { "content": "{}" } }] }));
    assert!(matches!(http(&mut dialect, 400, error("No.")), Outcome::Rejected(_)));
    assert!(sent(&local(), &dialect)["body"]["response_format"].is_null());
}

#[test]
fn a_fallback_that_does_not_help_ends_and_is_undone() {
    for message in ["No.", "unknown max_tokens and response_format"] {
        let mut dialect = Dialect::default();
        let outcome =
            (0..4).map(|_| http(&mut dialect, 400, error(message))).find(|o| *o != Outcome::Adjusted);
        assert!(matches!(outcome, Some(Outcome::Rejected(_))));
        assert_eq!(dialect, Dialect::default());
    }
}

#[test]
fn whole_json_is_found_wherever_it_is() {
    let answer = r#"{"facts":[{"text":"says \"}\" and </think>\n"}]}"#;
    for frame in [
        "@",
        "```json\n@\n```",
        "<think>Maybe {\"facts\": [ \"a much longer draft than the answer is, left open</think>@",
        "I think {\"a\": \n</think>\n\n@",
        "Sure [1], {as asked}: @ If none I would say {\"facts\":[]}.",
    ] {
        let wanted = Outcome::Json(serde_json::from_str(answer).unwrap());
        assert_eq!(said(&frame.replace('@', answer), "stop"), wanted, "{frame}");
    }
    assert_eq!(said("[{\"a\": [1, ], },]", "length"), Outcome::Json(json!([{ "a": [1] }])));
}

#[test]
fn part_of_an_answer_never_passes_for_all_of_it() {
    for text in [r#"{"facts":[{"text":"a"},{"te"#, "<think>{\"facts\":[]}", ""] {
        assert_eq!(said(text, "length"), Outcome::NeedsRoom, "{text}");
    }
    let deep = format!("{}1{}", "{\"a\":".repeat(10_000), "}".repeat(10_000));
    for text in
        [r#"{"facts":[{"text":"a"} oops]} {}"#, r#"{facts: [{"text":"a"}]}"#, "No facts.", "42", &deep]
    {
        assert!(matches!(said(text, "stop"), Outcome::Unusable(_)), "{text}");
    }
    assert!(matches!(said("{}", "content_filter"), Outcome::Unusable(_)));
}

#[test]
fn anthropic_blocks_are_picked_by_type_and_tokens_counted() {
    let body = json!({
        "content": [{ "type": "thinking", "text": "{\"draft\":true}" }, { "type": "text", "text": "{\"a\":1}" }],
        "usage": { "input_tokens": 5, "cache_read_input_tokens": 70, "output_tokens": 9 },
    });
    let reply =
        serde_json::from_value(json!({ "type": "http", "status": 200, "body": body.to_string() })).unwrap();
    assert_eq!(
        read(&endpoint(Provider::Anthropic, "http://h"), &mut Dialect::default(), WANTED, &reply, Time(0)),
        (Outcome::Json(json!({ "a": 1 })), Some(Usage { input: Some(75), output: Some(9) }))
    );
}

#[test]
fn a_model_gets_more_room_only_while_its_thoughts_crowd_out_the_answer() {
    let cut =
        |text: &str| json!({ "choices": [{ "message": { "content": text }, "finish_reason": "length" }] });
    let room = |dialect: &Dialect| sent(&local(), dialect)["body"]["max_tokens"].clone();
    let mut dialect = Dialect::default();
    let long_answer = format!(r#"{{"facts":[{}"#, r#"{"text":"User rows"},"#.repeat(50));
    assert!(matches!(http(&mut dialect, 200, cut(&long_answer)), Outcome::Unusable(_)));
    assert_eq!(room(&dialect), 300);

    assert_eq!(http(&mut dialect, 200, cut("")), Outcome::NeedsRoom);
    assert_eq!(http(&mut dialect, 200, cut(&"Let me think. ".repeat(500))), Outcome::NeedsRoom);
    assert_eq!(room(&dialect), 300 + 4096);
    // The server does not take that much, so lengths in between are tried, and then the last that it took.
    assert_eq!(http(&mut dialect, 400, error("No.")), Outcome::Adjusted);
    assert_eq!(room(&dialect), 300 + 3072);
    assert!((0..6).any(|_| matches!(http(&mut dialect, 400, error("No.")), Outcome::Rejected(_))));
    assert_eq!(room(&dialect), 300 + 2048);
    assert!((0..6).any(|_| matches!(http(&mut dialect, 200, cut("")), Outcome::Unusable(_))));
}

#[test]
fn failures_are_sorted_by_their_status_and_never_echo_the_prompt() {
    let coded = |code: Value| json!({ "error": { "code": code, "message": "Chengdu" } });
    let mut proven = Dialect::default();
    proven.accept(300);
    for (status, body, wanted) in [
        (401, error("Chengdu"), "Denied"),
        (402, error("Chengdu"), "Denied"),
        (404, coded(json!("I moved to Chengdu")), "Denied"),
        (408, json!(null), "Busy"),
        (429, coded(json!("insufficient_quota")), "Busy"),
        (429, coded(json!("rate_limit_exceeded")), "Busy"),
        (529, error("Overloaded"), "Busy"),
        (500, error("Chengdu"), "Broke"),
        (200, coded(json!(502)), "Broke"),
        (400, error("Your credit balance is too low"), "Rejected"),
        (400, json!([error("API key not valid")]), "Rejected"),
        (400, error("Model Not Exist"), "Rejected"),
        (400, coded(json!("context_length_exceeded")), "Rejected"),
        (400, coded(json!("content_filter")), "Rejected"),
        (403, json!("Chengdu"), "Rejected"),
        (403, error("Input was flagged: Chengdu"), "Rejected"),
        (413, json!(null), "Rejected"),
        (200, error("Chengdu"), "Rejected"),
        (200, json!({ "choices": [] }), "Rejected"),
        (200, json!({ "choices": [{ "message": { "refusal": "Chengdu" } }] }), "Unusable"),
    ] {
        let outcome = format!("{:?}", http(&mut proven.clone(), status, &body));
        assert!(outcome.starts_with(wanted) && !outcome.contains("Chengdu"), "{status} {body}: {outcome}");
    }
    assert!(matches!(http(&mut Dialect::default(), 200, "<html>"), Outcome::Denied(_)));
    for (kind, wanted, is_billed) in [
        (FailureKind::Network, "Broke", false),
        (FailureKind::Timeout, "Broke", true),
        (FailureKind::Key, "Denied", false),
        (FailureKind::Thrown, "Broke", false),
    ] {
        let (outcome, cost) =
            read(&local(), &mut Dialect::default(), WANTED, &LlmReply::Failure { kind }, Time(0));
        assert!(format!("{outcome:?}").starts_with(wanted) && cost.is_some() == is_billed, "{kind:?}");
    }
}

#[test]
fn retry_after_is_read_as_seconds_or_as_a_date() {
    for (header, wanted) in [
        ("1.5", Some(1500)),
        ("Thu, 01 Jan 1970 00:01:00 GMT", Some(59_000)),
        ("1e99", Some(86_400_000)),
        ("-1", None),
        ("soon", None),
    ] {
        let reply = LlmReply::Http { status: 429, retry_after: Some(header.into()), body: String::new() };
        let (outcome, _) = read(&local(), &mut Dialect::default(), WANTED, &reply, Time(1000));
        assert!(
            matches!(outcome, Outcome::Busy { retry_after_ms, .. } if retry_after_ms == wanted),
            "{header}"
        );
    }
}
