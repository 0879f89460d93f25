use super::*;

fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    words(text, |term| terms.push(term.to_owned()));
    terms
}

fn cut(text: &str, by: fn(&str) -> Vec<std::ops::Range<usize>>) -> Vec<&str> {
    by(text).into_iter().map(|range| &text[range]).collect()
}

#[test]
fn case_accents_width_and_variants_are_folded() {
    for (written, plain) in [
        ("Café CRÈME", "cafe creme"),
        ("cafe\u{301}", "cafe"),
        ("Straße Łódź İzmir", "strasse lodz izmir"),
        ("ΟΔΌΣ ёлка", "οδος елка"),
        ("ＡＢＣ１２ ﬁsh", "abc12 fish"),
        ("co\u{ad}operate Lego™", "cooperate lego"),
        ("我對貝類過敏", "我对贝类过敏"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
    ] {
        assert_eq!(terms(written), terms(plain));
    }
    assert_eq!(terms("हिन्दी भाषा"), ["हिन्दी", "भाषा"]);
    assert_ne!(terms("ガス"), terms("カス"));
}

#[test]
fn clitics_are_dropped_and_negations_kept() {
    assert_eq!(terms("Ann’s dog won't, I'm 'sure'"), ["ann", "dog", "won't", "i", "sure"]);
    assert!(["won't", "never", "不"].into_iter().all(is_negation));
    assert!(!["won", "knot"].into_iter().any(is_negation));
}

#[test]
fn an_exact_token_gives_itself_and_its_parts() {
    assert_eq!(terms("v2.14.1."), ["v2.14.1", "2.14.1", "v2", "14", "1"]);
    assert_eq!(terms("C++, C# or C?"), ["c++", "c", "c#", "c", "or", "c"]);
    assert_eq!(terms("27. Kg2 Bd5+"), ["27", "kg2", "bd5+", "bd5"]);
    assert_eq!(terms("a 30-gallon tank"), ["a", "30-gallon", "30", "gallon", "tank"]);
    assert_eq!(terms("$1,200 for 5kg, 1,2"), ["1200", "for", "5kg", "5", "kg", "1", "2"]);
}

#[test]
fn a_token_is_found_inside_a_longer_one() {
    for (text, token) in [
        ("see https://shop.example/orders/AB-1234-X?tab=2", "AB-1234-X"),
        ("<ann.lee+books@example.com>.", "ann.lee+books@example.com"),
        ("C++/C# jobs", "C#"),
        ("a C++-based tool, C++17", "C++"),
        ("订单号是AB-1234-X。", "AB-1234-X"),
    ] {
        assert!(terms(token).iter().all(|term| terms(text).contains(term)), "{token} in {text}");
    }
}

#[test]
fn unspaced_scripts_give_pairs_and_single_han_characters() {
    assert_eq!(terms("住杭州，猫cat"), ["住", "住杭", "杭", "杭州", "州", "猫", "cat"]);
    assert_eq!(terms("すしを 집 แมว"), ["すし", "しを", "집", "แม", "มว"]);
    assert!(is_unspaced("杭州") && is_unspaced("แม") && !is_unspaced("cat") && !is_unspaced(""));
}

#[test]
fn a_long_term_is_bounded_and_still_exact() {
    let long = |end: &str| terms(&format!("{}{end}", "ж".repeat(500)));
    assert!(long("a")[0].len() <= 64);
    assert_eq!(long("a"), long("A"));
    assert_ne!(long("a"), long("b"));
}

#[test]
fn inflections_share_a_stem() {
    for (a, b) in [("running", "ran"), ("bought", "buys"), ("children", "child"), ("studies", "studied")] {
        assert_eq!(stem(a), stem(b));
    }
    for word in ["v2.14.1", "c++", "杭州", "кошки", ""] {
        assert_eq!(stem(word), word);
    }
}

#[test]
fn function_words_are_stop_words_and_subjects_are_not() {
    assert!(
        terms("What did I do? 我的呢？為什麼").iter().filter(|term| *term != "为").all(|term| is_stop(term))
    );
    assert!(!["may", "tank", "住", "目的", "猫", ""].into_iter().any(is_stop));
}

#[test]
fn sentences_end_at_marks_but_not_at_abbreviations() {
    assert_eq!(
        cut(
            " Dr. Wu paid 3.50, e.g. in cash. \"Why?\" she said!\n1. I don't. Go 他说：「好。」然后走了",
            sentences
        ),
        [
            "Dr. Wu paid 3.50, e.g. in cash.",
            "\"Why?\" she said!",
            "1. I don't.",
            "Go 他说：「好。」",
            "然后走了"
        ]
    );
}

#[test]
fn questions_are_told_by_mark_or_by_wording() {
    for text in ["Nice! Where to? Tell me.", "where do I live", "do you remember it", "你住哪", "你喜歡貓嗎"]
    {
        assert!(is_question(text), "{text}");
    }
    for text in
        ["What a day!", "see example.com/?q=1", "do it now", "When I was ten we moved", "我住在杭州。", ""]
    {
        assert!(!is_question(text), "{text}");
    }
}

#[test]
fn passages_break_at_the_best_place_and_are_balanced() {
    assert_eq!(cut("  Short one.\n\nAnd two. ", passages), ["Short one.\n\nAnd two."]);
    let paragraph = "The cat sat on the mat all day. ".repeat(12);
    assert_eq!(cut(&format!("{paragraph}\n\n{paragraph}"), passages), [paragraph.trim(); 2]);
    assert!(
        cut(&"我上个月搬到成都了，最近开始吃鱼。".repeat(40), passages).iter().all(|p| p.ends_with('。'))
    );
    for count in [161, 170, 300, 1000] {
        let text = "word ".repeat(count);
        let sizes: Vec<_> = cut(&text, passages).iter().map(|p| p.split(' ').count()).collect();
        assert!(sizes.iter().all(|size| (70..=160).contains(size)), "{sizes:?}");
        assert_eq!(sizes.iter().sum::<usize>(), count);
    }
}

#[test]
fn cjk_text_breaks_after_its_marks_and_their_closing_quotes() {
    let wanted = ["她問：『走嗎？』", "〈好。〉", "1.先关水.", "再拆开．", "１．完了……"];
    assert_eq!(cut(&wanted.concat(), sentences), wanted);
    for (clause, end) in
        [("他低声说“我们明天再去，”", "，”"), ("然后我们又去了河边,", ","), ("春夏秋冬「东」", "")]
    {
        let text = clause.repeat(60);
        let found = cut(&text, passages);
        assert!(
            found.len() > 1
                && found
                    .iter()
                    .all(|p| p.ends_with(end) && !p.starts_with(['”', '」']) && !p.ends_with('「')),
            "{found:?}"
        );
    }
}

#[test]
fn the_estimate_is_not_below_real_counts() {
    // Each count is the larger of js-tiktoken's for cl100k and o200k, for the text repeated 20 times.
    for (text, real) in [
        ("I moved to a new flat last month, and I still haven't found the kettle. ", 361),
        ("Ich habe gestern meine Großmutter im Krankenhaus besucht. ", 321),
        ("我對貝類過敏，最喜歡吃麻婆豆腐。", 620),
        ("Вчера я пробежала полумарафон. ", 301),
        ("🦜🎉👩‍👩‍👧 ", 381),
        ("if (x[i] !== y?.z) { return 0x1f; }\n", 380),
        ("4 8 15 1623 42007 ", 240),
        ("q7ZxK0pL9vB+Wm3/TfRaUe8Yc1Hn", 520),
    ] {
        assert!((real..real * 2).contains(&tokens(&text.repeat(20))), "{text}: {}", tokens(&text.repeat(20)));
    }
}

#[test]
fn truncation_fills_the_budget_with_whole_words() {
    assert_eq!(truncate("the cat and the caterpillars", 6), "the cat and the");
    assert_eq!(truncate("the cat", usize::MAX), "the cat");
    assert_eq!(truncate("the cat", 0), "");
}

#[test]
fn any_text_is_covered_in_order_and_fits_its_budget() {
    let pieces: Vec<_> =
        "a|word|É|\u{301}|1|,000|'|'s|n't|+|#|.|-|@|/|?|。|」|猫|か|한|ก|🎉|\u{200d}|\0|\n|\r\n| | |\u{3000}|ﷺ|İ|v|，|, |:|：|\"|```|>|(|سَ"
            .split('|')
            .collect();
    let mut seed = 7_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for _ in 0..300 {
        let kinds = 1 + below(pieces.len());
        let offset = below(pieces.len());
        let text: String = (0..below(600)).map(|_| pieces[(offset + below(kinds)) % pieces.len()]).collect();
        for term in terms(&text) {
            assert!((1..=64).contains(&term.len()) && !stem(&term).is_empty(), "{term:?} of {text:?}");
        }
        for ranges in
            [passages(&text), sentences(&text), classify::clauses(&text), classify::short_clauses(&text)]
        {
            let mut end = 0;
            for range in ranges {
                assert!(text[end..range.start].trim().is_empty() && !range.is_empty());
                assert_eq!(text[range.clone()].trim(), &text[range.clone()]);
                end = range.end;
            }
            assert!(text[end..].trim().is_empty());
        }
        assert!(
            classify::own_sentences(&text)
                .iter()
                .all(|(range, classes)| text.get(range.clone()).is_some() && classes.change() <= 1.0)
        );
        assert!(
            spellings::grouped_numbers(&text)
                .iter()
                .all(|(range, digits)| text[range.clone()].ends_with(&digits[digits.len() - 1..]))
        );
        assert_eq!(is_question(&text), is_question(&format!(" {text} ")));
        assert_eq!(tokens(&format!("{text}x\ny")), tokens(&format!("{text}x")) + tokens("y"));
        let budget = below(200);
        assert!(tokens(truncate(&text, budget)) <= budget);
    }
}

#[test]
fn a_korean_word_of_one_syllable_is_found_under_its_particle() {
    assert!(terms("집에서").contains(&"집".to_owned()));
}

#[test]
fn what_only_asks_is_cut_from_a_question() {
    assert_eq!(without_question_phrases("还记得我的猫叫什么吗 now"), " 我的猫叫 吗 now");
}
