//! Cues: the words that say what kind of question is asked, and what kind of statement is made.
//!
//! Each language has a table. Its lists are separated by white space and folded like index terms. In a
//! question's cue, `_` joins words and `*` is any ending; a cue in an unspaced script is found anywhere.

use super::{fold_char, is_unspaced, stem, words};

struct Cues {
    /// The question is about what the assistant said,
    assistant: &'static str,
    /// about the asker,
    asker: &'static str,
    /// about what was said next,
    next: &'static str,
    /// about the present,
    latest: &'static str,
    /// about how things used to be,
    former: &'static str,
    /// about a beginning,
    earliest: &'static str,
    /// about a time,
    when: &'static str,
    /// or about an amount.
    amount: &'static str,
    /// It asks for help rather than for a memory,
    advice: &'static str,
    /// unless it also looks back.
    recollection: &'static str,
    /// Single terms that belong to the asking rather than to the answer.
    frame: &'static str,
    /// What a fact calls the user.
    user: &'static str,
    /// Single terms by which speakers talk of themselves,
    own: &'static str,
    /// of a taste,
    taste: &'static str,
    /// of a need that advice must respect,
    need: &'static str,
    /// or count.
    numbers: &'static str,
}

const TABLES: [Cues; 2] = [
    Cues {
        assistant: "did_you didn't_you have_you had_you you_*ed you_said you_told you_gave you_wrote you_made
            you_sent you_came you_had you_were your_suggestion* your_recommendation* your_advice your_answer*
            your_repl* your_idea* your_list your_move we_discussed we_talked assistant",
        asker: "i my myself",
        next: "came_after come_after comes_after came_next followed what_next next_move reply replied respond*
            say_after said_after answer_to answered",
        latest: "now nowadays currently current presently latest most_recent* these_days still anymore
            at_the_moment so_far newest last_time",
        former: "used_to use_to before formerly previous* did was were had",
        earliest: "first earliest initially initial originally original at_the_start",
        when: "when how_long what_date what_day which_day which_month what_month which_year what_year what_time",
        amount: "how_many how_much how_long how_old how_often how_far what_number total",
        advice: "recommend recommendation* suggest suggestion* tips advice ideas should_i help_me plan_a plan_my
            what_can_i how_can_i how_do_i give_me find_me any_good do_you_think",
        recollection: "did was were had remind remember recall ago earlier previous*",
        frame: "name called mention say tell remember remind recall kind type sort ago conversation chat earlier
            previous previously discuss talk know currently",
        user: "user i me",
        own: "i my me mine myself we our",
        taste: "love prefer favorite favourite hate dislike enjoy avoid fan",
        need: "allergic allergy intolerant intolerance vegan vegetarian pescatarian diabetic diabetes coeliac celiac
            halal kosher pregnant sober phobia afraid wheelchair asthma",
        numbers: "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred
            thousand dozen twice couple second third",
    },
    Cues {
        assistant: "你推荐的 你推荐过 你推荐了 你说 你提到 你提过 你建议的 你建议过 你给我的 你给的 你写的 你告诉 你列
            你之前 你上次 你当时 你的建议 你的回答 你的推荐",
        asker: "我说 我的 我提 我有 我在 我是 我去 我买 我最",
        next: "之后是 下一步 接下来 后面是 回复 回应",
        latest: "现在 目前 如今 最新 最近一次 眼下 当前 还在",
        former: "以前 之前 从前 曾经 过去",
        earliest: "第一次 最早 最初 起初 一开始 原来 首次",
        when: "什么时候 何时 哪天 哪一天 几号 几月 哪年 哪一年 多久 多长时间",
        amount: "多少 几 多久 多大 多远 总共 一共",
        advice: "推荐 建议 帮我 怎么办 应该 有什么好 主意",
        recollection: "过 了 之前 上次 当时 记得 推荐的 建议的",
        frame: "名字 记得 提到 说过 告诉 之前",
        user: "用户 用戶 使用者 我",
        own: "我 咱",
        taste: "喜欢 最爱 讨厌 偏爱 爱吃 爱好",
        need: "过敏 素食 吃素 不吃 忌口 害怕 怀孕 清真 戒酒",
        numbers: "两 二 三 四 五 六 七 八 九 十 百 千 万",
    },
];

/// What kind of question a text is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    pub assistant: bool,
    pub asker: bool,
    pub next: bool,
    pub latest: bool,
    pub former: bool,
    pub earliest: bool,
    pub when: bool,
    pub amount: bool,
    pub advice: bool,
}

impl Intent {
    pub fn of(text: &str) -> Self {
        let folded: String = text.chars().map(fold_char).collect();
        let mut terms = Vec::new();
        words(text, |word| terms.push(word.to_owned()));
        let says = |cue: &str| {
            if is_unspaced(cue) {
                return folded.contains(cue);
            }
            let cue: Vec<_> = cue.split('_').collect();
            terms
                .windows(cue.len())
                .any(|run| run.iter().zip(&cue).all(|(term, pattern)| fits(term, pattern)))
        };
        let has = |list: fn(&Cues) -> &'static str| {
            TABLES.iter().flat_map(|table| list(table).split_ascii_whitespace()).any(says)
        };
        let assistant = has(|cues| cues.assistant);
        Self {
            assistant,
            asker: has(|cues| cues.asker),
            next: has(|cues| cues.next),
            latest: has(|cues| cues.latest),
            former: has(|cues| cues.former) && !has(|cues| cues.latest),
            earliest: has(|cues| cues.earliest),
            when: has(|cues| cues.when),
            amount: has(|cues| cues.amount),
            advice: has(|cues| cues.advice) && !assistant && !looks_back(text, &|list| has(list)),
        }
    }
}

/// A request may tell a story first, so only its last sentence can make it a question about the past.
fn looks_back(text: &str, has: &dyn Fn(fn(&Cues) -> &'static str) -> bool) -> bool {
    match super::sentences(text).as_slice() {
        [_, .., last] => !Intent::of(&text[last.clone()]).advice && has(|cues| cues.recollection),
        _ => has(|cues| cues.recollection),
    }
}

fn fits(term: &str, pattern: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => term.starts_with(start) && term.ends_with(end) && term != "need",
        None => term == pattern,
    }
}

pub fn is_the_user(name: &str) -> bool {
    TABLES
        .iter()
        .flat_map(|table| table.user.split_ascii_whitespace())
        .any(|user| user.eq_ignore_ascii_case(name))
}

/// What the terms of a passage say about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub own: bool,
    pub taste: bool,
    pub need: bool,
    pub frame: bool,
    pub number: bool,
}

impl From<Traits> for u8 {
    fn from(Traits { own, taste, need, frame, number }: Traits) -> Self {
        [number, frame, need, taste, own].iter().fold(0, |bits, bit| bits << 1 | Self::from(*bit))
    }
}

impl From<u8> for Traits {
    fn from(bits: u8) -> Self {
        let bit = |n: u8| bits >> n & 1 == 1;
        Self { own: bit(0), taste: bit(1), need: bit(2), frame: bit(3), number: bit(4) }
    }
}

impl Traits {
    pub fn of(term: &str) -> Self {
        let base = stem(term);
        let listed = |list: fn(&Cues) -> &'static str, is_it: &dyn Fn(&str) -> bool| {
            TABLES.iter().flat_map(|table| list(table).split_ascii_whitespace()).any(is_it)
        };
        // Stemming every cue for every new word would slow opening down.
        let inflects = |cue: &str| cue.bytes().take(3).eq(term.bytes().take(3)) && stem(cue) == base;
        Self {
            own: listed(|cues| cues.own, &|cue| cue == term),
            taste: listed(|cues| cues.taste, &inflects),
            need: listed(|cues| cues.need, &inflects),
            frame: listed(|cues| cues.frame, &|cue| cue == base || inflects(cue)),
            number: term.starts_with(|c: char| c.is_ascii_digit())
                || listed(|cues| cues.numbers, &|cue| cue == term),
        }
    }

    /// Adds a term's traits. One that is only asked about states no preference.
    pub fn join(self, other: Self, asked: bool) -> Self {
        Self {
            own: self.own | other.own,
            taste: self.taste | (other.taste && !asked),
            need: self.need | other.need,
            frame: false,
            number: self.number | other.number,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn asking_for_a_recommendation_differs_from_asking_about_one() {
        for request in
            ["Can you recommend a film?", "I was ill all week. Any tips for sleeping?", "推荐一部电影"]
        {
            let intent = Intent::of(request);
            assert!(intent.advice && !intent.assistant, "{request}");
        }
        for recollection in
            ["Which film did you recommend?", "The film you suggested?", "你推薦的電影叫什麼？"]
        {
            let intent = Intent::of(recollection);
            assert!(!intent.advice && intent.assistant, "{recollection}");
        }
        assert!(!Intent::of("What advice did my aunt give me?").advice);
    }

    #[test]
    fn a_preference_is_known_in_any_inflection() {
        assert!(Traits::of("loved").taste && Traits::of("allergies").need && Traits::of("过敏").need);
        assert!(!Traits::of("lorry").taste);
    }
}
