//! Cues: the words that say what kind of question is asked, and what kind of statement is made.
//!
//! Each language has a table. Its lists are separated by white space and folded like index terms. In a
//! question's cue, `_` joins words and `*` is any ending; a cue in an unspaced script is found anywhere, and
//! its `*` is a few characters of the same clause.

use super::{fold_char, is_unspaced, stem, words};

/// The most characters that a `*` stands for, as in 你*推荐的 for 你上个礼拜给我推荐的.
const LONGEST_GAP: usize = 8;

struct Cues {
    /// For an unspaced script, `written:read`, in order: words that only look like cues, and other forms of cues.
    readings: &'static str,
    /// What a `*` cannot stand for there, because the verb after it has another subject or is a request.
    breaks: &'static str,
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
        readings: "",
        breaks: "",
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
        readings: "您:你 妳:你 迷你: 我们:咱们 因为: 所以: 你说我:我 你说说: 告诉你:说 跟你: 和你: 对你: 给你: 向你: 问你:问
            给我:给 帮我:帮忙 跟我: 和我: 对我: 向我: 为我: 教我:教 告诉我:告诉 建议我:建议
            过敏: 不过: 难过: 通过: 超过: 过年: 过程: 过期: 过来: 几乎: 茶几: 这几: 前几: 好几: 出现: 发现:
            么推荐的:么推荐 啥推荐的:推荐 有推荐的:推荐 得推荐的:推荐 么建议的:么建议",
        breaks: "我 他 她 能 可以 觉得 知道 记得 什么",
        assistant: "你*过 你*来着 你说 你告诉 你*提到 你*说的 你*说了 你*推荐的 你*推荐了 你*推荐给 你*建议的 你*建议了
            你*给的 你*给了 你*写的 你*写了 你*列的 你*列了 你*列出的 你*介绍的 你*介绍了 你*教的 你*讲的 你*发的 你*回了
            你之前 你以前 你上次 你上回 你当时 你刚才 之前你 上次你 上回你 当时你 刚才你
            你的建议 你的回答 你的回复 你的推荐 咱们*聊 咱们*讨论 助手",
        asker: "我",
        next: "之后是 后面是 之后呢 然后呢 后是什么 之后*走 后面*走 下一步 下一手 下一句 接下来 接着 回复 回应 回了 怎么回",
        latest: "现在 目前 如今 最新 最近 近来 近期 眼下 当前 还在 仍然 至今 最后一次 上一次 上次",
        former: "以前 之前 从前 先前 曾经 过 原来 原先 原本 本来 当时 当初 那时",
        earliest: "第一 头一 最早 最初 最先 起初 一开始 最开始 刚开始 原来 原先 原本 首次",
        when: "什么时候 啥时候 什么时间 何时 哪天 哪一天 哪个月 哪年 哪一年 几号 几月 几点 几天 几周 几个月 几年 周几
            星期几 礼拜几 多久 多少天 多长时间",
        amount: "多少 几 多久 多大 多远 多长 多高 多重 总共 一共",
        advice: "推荐 建议 帮忙 怎么办 我应该 我该 该不该 要不要 什么好 哪个好 哪里好 主意 点子 你觉得 给点 给个 来点
            适合我 怎么才能 怎样才能 如何才能",
        recollection: "之前 以前 上次 上回 当时 那天 记得 回忆 来着 提到 说过 提过 给过 给了 推荐的 推荐过 推荐了
            建议的 建议过 建议了",
        frame: "名字 叫 记得 提到 提过 说 说过 聊 聊过 讨论 告诉 知道 之前 以前 上次 现在 目前",
        user: "用户 用戶 使用者 我",
        own: "我 咱",
        taste: "喜欢 最爱 讨厌 偏爱 爱吃 爱好 爱喝 爱看 爱听 喜爱 偏好 不爱",
        need: "过敏 素食 吃素 不吃 忌口 害怕 怀孕 清真 戒酒 纯素 不耐 麸质 糖尿 痛风 哮喘 轮椅 恐高",
        numbers: "两 俩 二 三 四 五 六 七 八 九 十 百 千 万",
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
        let mut folded: String = text.chars().map(fold_char).collect();
        for (written, read) in listed(|cues| cues.readings).filter_map(|pair| pair.split_once(':')) {
            folded = folded.replace(written, read);
        }
        let mut terms = Vec::new();
        words(text, |word| terms.push(word.to_owned()));
        let says = |cue: &str| {
            if is_unspaced(cue) {
                return holds(&folded, cue);
            }
            let cue: Vec<_> = cue.split('_').collect();
            terms
                .windows(cue.len())
                .any(|run| run.iter().zip(&cue).all(|(term, pattern)| fits(term, pattern)))
        };
        let has = |list: fn(&Cues) -> &'static str| listed(list).any(says);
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

/// The entries of one list, in all languages.
fn listed(list: fn(&Cues) -> &'static str) -> impl Iterator<Item = &'static str> {
    TABLES.iter().flat_map(move |table| list(table).split_ascii_whitespace())
}

/// A request may tell a story first, so only its last sentence can make it a question about the past. Chinese
/// joins sentences with commas.
fn looks_back(text: &str, has: &dyn Fn(fn(&Cues) -> &'static str) -> bool) -> bool {
    let sentence = super::sentences(text).pop().map_or(text, |last| &text[last]);
    let last = sentence.rsplit('，').next().unwrap_or(sentence);
    has(|cues| cues.recollection) && (last.len() >= text.trim().len() || !Intent::of(last).advice)
}

/// Whether a folded text has a cue of an unspaced script.
fn holds(text: &str, cue: &str) -> bool {
    let (start, end) = cue.split_once('*').unwrap_or((cue, ""));
    text.match_indices(start).any(|(at, _)| {
        let rest = &text[at + start.len()..];
        rest.find(end).map(|length| &rest[..length]).is_some_and(|gap| {
            gap.chars().count() <= LONGEST_GAP
                && gap.chars().all(|c| c.is_alphanumeric() || c == ' ')
                && !listed(|cues| cues.breaks).any(|word| gap.contains(word))
        })
    })
}

fn fits(term: &str, pattern: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => term.starts_with(start) && term.ends_with(end) && term != "need",
        None => term == pattern,
    }
}

pub fn is_the_user(name: &str) -> bool {
    listed(|cues| cues.user).any(|user| user.eq_ignore_ascii_case(name))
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
        let listed = |list: fn(&Cues) -> &'static str, is_it: &dyn Fn(&str) -> bool| listed(list).any(is_it);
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
    fn chinese_questions_say_who_spoke_and_what_is_wanted() {
        for (question, wanted) in [
            ("你上个礼拜给我推荐的那本书叫什么？", "assistant"),
            ("您說過哪家店好吃？", "assistant former"),
            ("我跟你说过哪家店？", "asker former"),
            ("你還記得我提到的那家店嗎？", "asker"),
            ("你有什么推荐的吗？", "advice"),
            ("我对花生过敏，饿了，推荐个晚餐", "asker advice"),
            ("我之前没去日本，給我一點建議", "asker former advice"),
            ("朋友推荐的电影叫什么？", ""),
            ("我現在有幾輛車？", "asker latest amount"),
            ("第一次见面是哪天？", "earliest when"),
            ("最后一次体检是什么时候？", "latest when"),
            ("这一步之后是什么？", "next"),
            ("迷你茶几几乎没出现在照片里", ""),
        ] {
            let Intent { assistant, asker, next, latest, former, earliest, when, amount, advice } =
                Intent::of(question);
            let names = "assistant asker next latest former earliest when amount advice".split(' ');
            let kinds = names.zip([assistant, asker, next, latest, former, earliest, when, amount, advice]);
            let found: Vec<_> = kinds.filter_map(|(name, is)| is.then_some(name)).collect();
            assert_eq!(found.join(" "), wanted, "{question}");
        }
    }

    #[test]
    fn a_preference_is_known_in_any_inflection() {
        assert!(Traits::of("loved").taste && Traits::of("allergies").need && Traits::of("过敏").need);
        assert!(!Traits::of("lorry").taste);
    }
}
