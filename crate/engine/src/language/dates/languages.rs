//! Each language's words for time. Adding a language is adding a table.
//!
//! Spellings are separated by white space, in lower case, and simplified where the script is Chinese.
//! `two_words` is a phrase. In a script without spaces the longest spelling wins.

use Unit::{Day, Month, Week, Weekend, Year};
use Word::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Day,
    Week,
    Weekend,
    Month,
    Year,
}

/// What a word means to the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// So many units from the present one: "yesterday".
    Near(Unit, i32),
    /// "last", "this", "next".
    Shift(i32),
    /// "past", as in "the past three months".
    Past,
    /// From one to so many units ago: "the other day".
    Lately(Unit, i32),
    /// A length of time.
    Length(Unit),
    /// The same, and a part of one more: the 个半月 of 一个半月.
    Over(Unit),
    /// Years are counted from this one: 民国.
    Era(i32),
    /// What marks a number as a field of a date: the 月 of 5月.
    Label(Unit),
    TimeOfDay,
    MonthName(u32),
    /// A month whose name is also a person's or a verb.
    MonthOrNot(u32),
    /// Days since Monday.
    Weekday(i32),
    /// By its first month, north of the equator.
    Season(u32),
    /// The first number's share, out of so many equal ones: "early" is 0 of 3.
    Part(i32, i32),
    /// The same, after its period.
    PartAfter(i32, i32),
    /// The same, with its unit, so that it can stand alone: 月底.
    PartOf(Unit, i32, i32),
    /// The end of the week, month or year just named: the 末 of 周末.
    End,
    Number(i32),
    /// A numeral that is written digit by digit, with 10 for "ten".
    Numeral(i32),
    /// A numeral that counts no time. It takes in the numerals around it: the 百 of 一百二十.
    Uncounted,
    Ordinal(i32),
    Article,
    /// From the one number to the other.
    Few(i32, i32),
    /// "odd", after a number or a length.
    More,
    Half,
    Ago,
    Hence,
    /// "before" and "after" that follow what they count from.
    Earlier,
    Later,
    Before,
    After,
    Since,
    SinceThen,
    Between,
    From,
    To,
    And,
    In,
    Of,
    /// "of", with the whole before its part.
    Whose,
    The,
    /// What follows is no one date.
    Every,
    /// Shows that the number before it is an amount.
    Counter,
    FutureTense,
    PastTense,
    Sign(char),
    /// Ends a clause, which may have a tense of its own.
    Pause,
    Other,
}

impl Word {
    pub fn is_number(self) -> bool {
        matches!(self, Number(_) | Numeral(_) | Uncounted | Few(..))
    }

    pub fn is_dash(self) -> bool {
        matches!(self, To | Sign('-' | '–' | '—' | '~'))
    }
}

/// Words that are numbered by their place, from 1, and separated by commas.
type Series = (fn(i32) -> Word, &'static str);

pub(super) struct Language {
    pub words: &'static [(Word, &'static str)],
    pub series: &'static [Series],
}

pub(super) static LANGUAGES: [Language; 2] = [ENGLISH, CHINESE];

const ENGLISH: Language = Language {
    words: &[
        (Near(Day, -1), "yesterday last_night last_evening"),
        (Near(Day, 0), "today tonight"),
        (Near(Day, 1), "tomorrow"),
        (Shift(-1), "last previous"),
        (Shift(0), "this"),
        (Shift(1), "next coming upcoming"),
        (Past, "past"),
        (Lately(Day, 7), "other_day other_night"),
        (Length(Day), "day days nights"),
        (Length(Week), "week weeks"),
        (Length(Weekend), "weekend weekends"),
        (Length(Month), "month months"),
        (Length(Year), "year years yr yrs"),
        (TimeOfDay, "morning afternoon evening"),
        (Season(3), "spring"),
        (Season(6), "summer"),
        (Season(9), "autumn fall"),
        (Season(12), "winter"),
        (Part(0, 3), "early beginning_of start_of"),
        (Part(1, 3), "mid middle_of"),
        (Part(2, 3), "late end_of"),
        (Part(0, 2), "first_half"),
        (Part(1, 2), "second_half"),
        (Number(15), "fifteen"),
        (Number(18), "eighteen"),
        (Number(20), "twenty"),
        (Number(30), "thirty"),
        (Number(40), "forty"),
        (Number(50), "fifty"),
        (Article, "a an"),
        (Few(2, 5), "few several couple some"),
        (Half, "half"),
        (Ago, "ago back"),
        (Hence, "from_now"),
        (Before, "before prior_to"),
        (After, "after"),
        (Since, "since"),
        (Between, "between"),
        (From, "from"),
        (To, "to until till through"),
        (And, "and"),
        (In, "in on during over around throughout by as_of"),
        (Of, "of"),
        (The, "the"),
        (Every, "every each"),
        (
            Counter,
            "words characters dollars euros steps calories miles km meters metres feet pages times people",
        ),
        (FutureTense, "will ll shall gonna going plan plans planning scheduled due soon forward_to"),
        (PastTense, "did was were had went"),
    ],
    series: &[
        (
            |place| MonthName(place as u32),
            "january, february feb, , , , , july, , september sept, october oct,
            november nov, december",
        ),
        (
            |place| MonthOrNot(place as u32),
            "jan, , march mar, april apr, may, june jun, jul, august aug, sep, , , dec",
        ),
        (
            |place| Weekday(place - 1),
            "monday, tuesday tues, wednesday, thursday thurs, friday fri, saturday, sunday",
        ),
        (
            Number,
            "one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen",
        ),
        (Ordinal, "first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth"),
    ],
};

const CHINESE: Language = Language {
    words: &[
        (Near(Day, -3), "大前天"),
        (Near(Day, -2), "前天 前晚"),
        (Near(Day, -1), "昨天 昨日 昨晚 昨夜 昨早 昨儿"),
        (Near(Day, 0), "今天 今日 今晚 今早 今夜 今晨 今儿 刚才"),
        (Near(Day, 1), "明天 明日 明晚 明早"),
        (Near(Day, 2), "后天"),
        (Near(Day, 3), "大后天"),
        (Near(Week, -2), "上上周 上上星期 上上个星期 上上礼拜 上上个礼拜"),
        (Near(Week, -1), "上周 上一周 上个周 上星期 上个星期 上礼拜 上个礼拜 上一个星期"),
        (Near(Week, 0), "这周 本周 这一周 这个周 这星期 本星期 这个星期 这礼拜 这个礼拜"),
        (Near(Week, 1), "下周 下一周 下个周 下星期 下个星期 下礼拜 下个礼拜"),
        (Near(Week, 2), "下下周 下下星期 下下个星期 下下礼拜 下下个礼拜"),
        (Near(Month, -2), "上上个月 上上月"),
        (Near(Month, -1), "上个月 上月 上一个月"),
        (Near(Month, 0), "这个月 本月 这月"),
        (Near(Month, 1), "下个月 下月 下一个月"),
        (Near(Month, 2), "下下个月"),
        (Near(Year, -3), "大前年"),
        (Near(Year, -2), "前年"),
        (Near(Year, -1), "去年"),
        (Near(Year, 0), "今年"),
        (Near(Year, 1), "明年"),
        (Near(Year, 2), "后年"),
        (Shift(-1), "上个"),
        (Shift(0), "这个"),
        (Shift(1), "下个 未来 接下来 今后"),
        (Past, "过去 最近 近 这"),
        (Lately(Day, 7), "前两天 前几天 前些天"),
        (Lately(Week, 4), "前几周 前阵子 前一阵 前段时间 前些日子 前不久 不久前"),
        (Lately(Month, 5), "前几个月"),
        (Lately(Year, 5), "前两年 前几年 前些年"),
        (Length(Day), "天"),
        (Length(Week), "个星期 个礼拜"),
        (Length(Month), "个月"),
        (Over(Week), "个多星期 个多礼拜"),
        (Over(Month), "个多月 个半月"),
        (Era(1911), "民国"),
        (Label(Day), "日 号"),
        (Label(Week), "周 星期 礼拜"),
        (Label(Month), "月 月份"),
        (Label(Year), "年"),
        (Season(3), "春天 春季"),
        (Season(6), "夏天 夏季"),
        (Season(9), "秋天 秋季"),
        (Season(12), "冬天 冬季"),
        (PartAfter(0, 3), "初 上旬"),
        (PartAfter(1, 3), "中旬 年中"),
        (PartAfter(2, 3), "底 下旬"),
        (PartOf(Month, 0, 3), "月初"),
        (PartOf(Month, 2, 3), "月底 月末"),
        (PartOf(Year, 0, 3), "年初"),
        (PartOf(Year, 2, 3), "年底 年末"),
        (PartOf(Year, 0, 2), "上半年"),
        (PartOf(Year, 1, 2), "下半年"),
        (End, "末"),
        (Numeral(0), "零 〇"),
        // The 一 of 周一下午 is not that of 一下.
        (Numeral(1), "一下午 一下班 一起床"),
        (Numeral(20), "廿"),
        (Uncounted, "百 千 万 第"),
        (Few(2, 5), "几 好几"),
        (More, "多"),
        (Half, "半"),
        (Ago, "前"),
        (Hence, "后"),
        (Earlier, "之前 以前"),
        (Later, "之后 以后"),
        (SinceThen, "以来 至今 到现在"),
        (Since, "自从"),
        (From, "从"),
        (To, "到 至"),
        (Whose, "的"),
        (Every, "每 每个 每逢 每年 每年的 每月 每个月 农历 阴历"),
        (Counter, "次 个 件 本 位 点 岁 块 元 场 顿 公里 小时 分钟"),
        (FutureTense, "将 将要 打算 计划 计画 准备 要 会去 预计 即将"),
        (PastTense, "了 曾经 当时"),
        // Words that would otherwise lend a character to a date, or to one of these.
        (
            Other,
            "晚上 早上 马上 网上 路上 身上 手上 楼上 线上 加上 以上 一下 以下 剩下 楼下 线下 所以 可以 参加 \
             一起 一直 一共 一般 一定 一样 一些 一切 天气 天天 天津 目前 提前 当前 面前 税前 婚前 睡前 \
             然后 最后 税后 婚后 饭后 如今 当今 证明 聪明 文明 小明 日本 日语 日记 日常 日子 日程 今日头条 \
             基本 根本 成本 本来 周围 这周围 周年 年轻 年级 年龄 月饼 这月饼 月亮 初中 初一 底下 底薪 \
             需要 重要 主要 只要 不要 麻将 为了 除了 了解 失去 附近 将近 接近",
        ),
    ],
    series: &[(Numeral, "一, 二 两, 三, 四, 五, 六, 七, 八, 九, 十")],
};
