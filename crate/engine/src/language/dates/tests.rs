use serde_json::json;

use super::*;
use crate::time::Time;

const UTC: fn(i64) -> i32 = |_| 0;

fn day(text: &str) -> Day {
    Time::parse_text(text, &UTC).unwrap().day(&UTC)
}

/// Each line is a text, `=>`, and its dates as seen on Wednesday 17 April 2024. 2024 is left out of them.
fn assert_dates(table: &str) {
    let mut wrong = Vec::new();
    for (text, wanted) in table.lines().filter_map(|line| line.split_once("=>")) {
        let show = |mention: &Mention| match mention.days {
            Days { first, last } if first == last => first.to_string(),
            Days { first, last } => format!("{first}..{last}"),
        };
        let found: Vec<_> = mentions(text.trim(), || day("2024-04-17")).iter().map(show).collect();
        let found = found.join(" ").replace("2024-", "");
        if found != wanted.trim() {
            wrong.push(format!("{} gave {found}, not {wanted}", text.trim()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn times_are_read_in_every_iso_form_and_written_as_javascript_does() {
    let shanghai = |_| 8 * 3600;
    for (value, iso) in [
        (json!("2026-03-04"), "2026-03-03T16:00:00.000Z"),
        (json!("2026-03-04 10:00"), "2026-03-04T02:00:00.000Z"),
        (json!("2026-03-04T10:00:05.123456Z"), "2026-03-04T10:00:05.123Z"),
        (json!("2026-03-04T10:00:05.5-0330"), "2026-03-04T13:30:05.500Z"),
        (json!("0001-01-01T00:00:00+00"), "0001-01-01T00:00:00.000Z"),
        (json!("9999-12-31T23:59:59.999+00:00"), "9999-12-31T23:59:59.999Z"),
        (json!("2026-03-04T24:00"), "2026-03-04T16:00:00.000Z"),
        (json!("2026-03-04t10:00:05,25z"), "2026-03-04T10:00:05.250Z"),
        (json!("20260304T100005Z"), "2026-03-04T10:00:05.000Z"),
        (json!("2016-12-31T23:59:60Z"), "2016-12-31T23:59:59.000Z"),
        (json!("1969-12-31T23:59:59.9999Z"), "1969-12-31T23:59:59.999Z"),
        (json!(-1), "1969-12-31T23:59:59.999Z"),
        (json!(1500.7), "1970-01-01T00:00:01.500Z"),
    ] {
        assert_eq!(Time::parse(&value, &shanghai).unwrap().iso(), iso);
    }
}

#[test]
fn what_is_not_a_time_is_refused_with_what_is_wanted() {
    let texts = [
        "",
        "soon",
        "2026-02-30",
        "0000-01-01",
        "2026-03-04T24:01",
        "2026-03-04T10:00Zx",
        "2026-03-04T24:00:01",
        "2026-03-04T10:00[Asia/Tokyo]",
        "1772618400",
        "26-03-04",
        "２０２６-03-04",
    ];
    for value in texts.map(|text| json!(text)).into_iter().chain([json!(1e300), json!(null), json!(true)]) {
        assert!(Time::parse(&value, &UTC).unwrap_err().contains("ISO 8601"), "{value}");
    }
}

#[test]
fn days_follow_the_zone_across_a_change_of_clocks() {
    // Clocks go from midnight to one o'clock on 4 November 2018, as they did in São Paulo.
    let change = Time::parse_text("2018-11-04T03:00Z", &UTC).unwrap();
    let zone = |ms: i64| if ms < change.0 { -3 * 3600 } else { -2 * 3600 };
    assert_eq!(day("2018-11-04").start(&zone), change);
    assert_eq!(Time(change.0 - 1).day(&zone).to_string(), "2018-11-03");
    assert_eq!(day("2018-11-05").start(&zone).iso(), "2018-11-05T02:00:00.000Z");
    assert_eq!([Day(0), Day(-4), day("2026-03-04")].map(Day::weekday), ["Thu", "Sun", "Wed"]);
}

#[test]
fn english_dates_are_counted_from_today() {
    assert_dates(
        "Yesterday I ran, and last night I slept => 04-16 04-16
        the day before yesterday, this morning, the day after tomorrow => 04-15 04-17 04-19
        last Friday, last Wednesday, next Monday, this Friday => 04-12 04-10 04-22 04-19
        I swam on Saturday. I'll swim on Saturday => 04-13 04-20
        Tuesday last week, the Friday two months ago => 04-09 02-02..03-03
        What did I start three days ago? => 04-14
        last week, this week, the week before last => 04-08..04-14 04-15..04-21 04-01..04-07
        last weekend or over the weekend, this past weekend => 04-13..04-14 04-13..04-14 04-13..04-14
        this weekend. This weekend was fun => 04-20..04-21 04-13..04-14
        last month and next year => 03-01..03-31 2025-01-01..2025-12-31
        last March, last April, next March => 03-01..03-31 2023-04-01..2023-04-30 2025-03-01..2025-03-31
        last summer, last winter, this spring => 2023-06-01..2023-08-31 2023-12-01..02-29 03-01..05-31
        3 days ago, two weeks ago, a few days ago => 04-14 03-31..04-06 04-12..04-15
        twenty-five days ago, 2-3 days ago, two weekends ago => 03-23 04-14..04-15 04-06..04-07
        a month ago, the other day => 03-02..04-01 04-10..04-16
        in the past three months, in the last week => 01-17..04-17 04-10..04-17
        over the next couple of days => 04-17..04-22
        We will leave in two days. I read it in two days => 04-19",
    );
}

#[test]
fn english_dates_are_read_from_the_calendar() {
    assert_dates(
        "What did I do on 1 May? => 2023-05-01
        what did i do on 1 may => 2023-05-01
        We are going there on May 1st => 05-01
        May 1st 2023; the 3rd of June, 2022; Sept. 5, 2021 => 2023-05-01 2022-06-03 2021-09-05
        Friday, March 8 and 29 February => 03-08 02-29
        in March, in may, March of last year => 03-01..03-31 2023-05-01..2023-05-31 2023-03-01..2023-03-31
        the first week of May, the last week of March => 2023-05-01..2023-05-07 03-25..03-31
        the second Friday in March, the last weekend of March => 03-08 03-30..03-31
        early June, mid-June => 2023-06-01..2023-06-10 2023-06-11..2023-06-20
        31 February 2023 => 2023-02-01..2023-02-28
        in January and March; July 3, 1878 => 01-01..01-31 03-01..03-31 1878-07-03
        the last weekend before April 10, 2023 => 2023-04-08..2023-04-09
        the end of June 2022 => 2022-06-21..2022-06-30
        2023-05-01T10:00Z, 2023/5/2, 25.12.2023, 12/26/2023 => 2023-05-01 2023-05-02 2023-12-25 2023-12-26
        in 2022, in the summer of 2021 => 2022-01-01..2022-12-31 2021-06-01..2021-08-31
        the Friday before 9 June 2023, the week after 1 May 2023 => 2023-06-02 2023-05-02..2023-05-08",
    );
}

#[test]
fn ranges_share_what_one_end_leaves_out() {
    assert_dates(
        "between March and May 2022 => 2022-03-01..2022-05-31
        from December to February => 2023-12-01..02-29
        between 2019 and 2021 => 2019-01-01..2021-12-31
        from Monday to Friday => 04-15..04-19
        May 1-5, 2023 or between 2 and 4 March => 2023-05-01..2023-05-05 03-02..03-04
        since March, since last Friday => 03-01..04-17 04-12..04-17
        before 2020, after 1 April => 0001-01-01..2019-12-31 04-02..04-17
        a note from yesterday => 04-16",
    );
}

#[test]
fn chinese_dates_are_read_in_both_scripts() {
    assert_dates(
        "昨天和前天，大後天 => 04-16 04-15 04-20
        其实我上个月搬到成都了 => 03-01..03-31
        上週三、上個禮拜天、这周末、星期一 => 04-10 04-14 04-20..04-21 04-15
        上周一起吃饭，晚上周二 => 04-08..04-14 04-16
        去年三月，去年夏天，上个月5号 => 2023-03-01..2023-03-31 2023-06-01..2023-08-31 03-05
        三天前，兩週前，二十天以前，前几天 => 04-14 03-31..04-06 03-28 04-10..04-16
        2024年5月1日，二〇二三年十二月二十五日，５月１号 => 05-01 2023-12-25 2023-05-01
        我打算5月1号去 => 05-01
        三月初，2023年底 => 03-01..03-10 2023-09-01..2023-12-31
        最近三个月，三月以来 => 01-17..04-17 03-01..04-17
        从3月1日到5日 => 03-01..03-05",
    );
}

#[test]
fn chinese_dates_are_read_as_people_write_them() {
    assert_dates(
        "上个礼拜天，上週的週五，上周星期二，上個週末 => 04-14 04-12 04-09 04-13..04-14
        上周一下午，周二十点，周一点了外卖 => 04-08 04-16 04-15
        上周三次迟到，上周的三个会，上周日语课 => 04-08..04-14 04-08..04-14 04-08..04-14
        明天是周四，4月12日（週五），今天星期三 => 04-18 04-12 04-17
        五月一号，2024 年 3 月 5 日本来有课，上个月的廿三號 => 2023-05-01 03-05 03-23
        ２０２３年１２月２５日，23年5月，98年3月2号 => 2023-12-25 2023-05-01..2023-05-31 1998-03-02
        民國112年5月1日，一九八九年，2023年多次 => 2023-05-01 1989-01-01..1989-12-31 2023-01-01..2023-12-31
        半年前，半個月前，3 天前 => 2023-10-02..2023-11-01 03-31..04-06 04-14
        一两天前，七八天前，十幾天前，20多天前 => 04-15..04-16 04-09..04-10 03-29..04-06 03-19..03-27
        一个半月前，一年半以前 => 02-02..04-01 2021-10-17..2023-10-16
        前陣子，過去的兩週，三月到現在 => 03-17..04-13 04-03..04-17 03-01..04-17
        這個夏天，上个冬天，去年的今天 => 06-01..08-31 2023-12-01..02-29 2023-04-17
        月底，上半年，去年的年底 => 04-21..04-30 01-01..07-01 2023-09-01..2023-12-31
        年底换了工作 => 2023-09-01..2023-12-31
        1到3月，3月1-5号，2019至2021年 => 01-01..03-31 03-01..03-05 2019-01-01..2021-12-31
        周一去了医院，周五要复查 => 04-15 04-19
        我打算去旅行，5月1号出发 => 05-01
        他说明天来，所以前天很忙，可以下周再约 => 04-18 04-15 04-22..04-28
        参加上周的会，从前天开始，周六打麻将 => 04-08..04-14 04-15 04-13",
    );
}

#[test]
fn chinese_words_that_only_look_like_dates_are_left_alone() {
    assert_dates(
        "快一点，十分好，万一下雨，学了三个月，天天去日本看月亮 =>
        税前年薪，婚后天天做饭，小明年纪小，这周围很吵，这月饼好吃 =>
        每年三月，每個月5號，每個週末，農曆八月十五，每月月底 =>
        第十二周三次产检，几十年前，一百二十天前，5000年的历史，将近三年 =>
        我的2048分，三年级，十周年，3号线，一年中，3到5年 =>",
    );
}

#[test]
fn a_weekday_alone_may_be_of_any_week() {
    let found =
        mentions("on Monday, last Monday, 週三，周末，上周三，周一到周五", || Day(20_000));
    let weekless: Vec<_> = found.iter().map(|mention| mention.weekless).collect();
    assert_eq!(weekless, [true, false, true, true, false, false]);
}

#[test]
fn words_that_only_look_like_dates_are_left_alone() {
    assert_dates(
        "May I ask? You may march 5 miles, and this may help. The first may be best =>
        April and June went to the march, with a friend of a friend =>
        I fall asleep in 2000 words, every Friday, on my last day, for three years =>
        my last year of school, 1.5 years ago =>
        order 77-2023-05-01, v2.14.1, 2023-13-01 =>
        我每周三跑步，一周三次，学了三年，目前天气好 =>",
    );
}

#[test]
fn a_mention_says_where_it_is_and_how_sure() {
    let text = "Café last Friday, 1 May, a few days ago, 2023-05-01 和上週三";
    let found = mentions(text, || Day(20_000));
    let found: Vec<_> =
        found.iter().map(|m| (&text[m.span.clone()], m.relative, m.vague, m.yearless)).collect();
    let wanted = [
        ("last Friday", true, false, false),
        ("1 May", false, false, true),
        ("a few days ago", true, true, false),
        ("2023-05-01", false, false, false),
        ("上週三", true, false, false),
    ];
    assert_eq!(found, wanted);
}

#[test]
fn today_is_asked_for_once_and_only_when_needed() {
    for (text, wanted) in [("A good day. We met on 1 May 2023.", 0), ("yesterday. Tomorrow", 1)] {
        let mut calls = 0;
        mentions(text, || {
            calls += 1;
            Day(0)
        });
        assert_eq!(calls, wanted);
    }
}

#[test]
fn any_text_on_any_day_gives_ordered_ranges() {
    let pieces: Vec<_> = "last |next |this |past |the |of |in |between |and |to |since |before |after |ago |early |\
        May |Friday |week |weekend |year |days |winter |first |a |few |0 |1 |31 |999 |2024 |9999|-|.|,|/|é|\n|\
        上周|去年|年|月|日|周|末|底|三|十|二|〇|前|到|以来|个月|个半月|月底|几|多|百|的|，|民国|今天|前几年"
        .split('|')
        .collect();
    let mut seed = 11_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for _ in 0..10_000 {
        let text: String = (0..below(30)).map(|_| pieces[below(pieces.len())]).collect();
        let today = [Day(19_830), Day::MIN, Day::MAX, Day(i32::MAX)][below(4)];
        let mut end = 0;
        for Mention { days, span, .. } in mentions(&text, || today) {
            assert!(
                Day::MIN <= days.first && days.first <= days.last && days.last <= Day::MAX,
                "{text} {today}"
            );
            assert!(end <= span.start && !text[span.clone()].is_empty(), "{text}");
            end = span.end;
        }
    }
}
