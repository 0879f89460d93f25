//! Chinese, simplified and traditional.

mod cues;
mod dates;
pub mod facts;
mod simplified;
pub mod tokens;

use super::{Language, Numerals};

pub const CHINESE: Language = Language {
    stop_words: "的 了 着 过 吗 呢 吧 啊 呀 嘛 哦 啦 么 我 你 您 他 她 它 们 咱 是 在 有 和 与 或 也 都 就 还 又
        很 把 被 给 从 对 这 那 哪 谁 啥 什 怎 几 个 些 之 而 但 不 没 请
        为什 为何 如何 多少 多久 哪里 哪儿 这里 那里 这儿 那儿 怎样 么样 这样 那样 时候 么时 一个 一下 一些 可以
        因为 所以 如果 或者 而且 然后 虽然 已经 其实 自己 关于 是否 请问",
    question_phrases: "为什么 什么时候 什么样 什么 甚么 怎么样 怎么办 怎么 怎样 为何 如何 何时 多少 多久 多长时间 哪里 哪儿 哪些 哪个
        哪一个 哪一家 哪家 哪一种 哪种 哪一天 哪天 哪一 哪位 哪款 几个 这个 那个 这些 那些 那家 那种 那款 那位 那次 这次 这里
        那里 这样 那样 一个 一下 一些 的时候 时候 是不是 有没有 能不能 要不要 会不会 是否 可以 因为 所以 如果 或者 还是 而且
        然后 虽然 已经 其实 自己 关于 请问 我们 你们 他们 她们 还记得 记不记得 记得 告诉我 告诉过 跟你说 和你说 跟我说 帮我 给我
        提到 提过 提起 说过 聊过 讲过 来着 到底 究竟 分别 一共 总共 具体 大概 现在 目前 如今 之前 以前 上次 当时 当初 后来 最近
        曾经 东西 事情 什么事 做了什么 做过什么 做什么 做了啥 干了什么 干什么 干嘛 干啥 发生了什么 去哪 那天",
    negations: "不 没 未 无 别 勿 没有 不再 不是 从未 从不",
    // Traditional characters in common use. Where several became one, all fold to it.
    variant: simplified::simplified,
    question_parts: "什么 怎么 怎样 为何 如何 多少 多久 哪 谁 啥 是否 是不是 有没有 能不能 要不要 会不会 请问 几点",
    question_ends: "吗 呢",
    first_person: "我",
    thesaurus: include_str!("thesaurus.txt"),
    numerals: Some(Numerals {
        one_to_ten: ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十"],
        two_before_unit: "两",
        others: "零百千万几第点",
        units: "加仑 公升 毫升 升 公斤 千克 克 斤 磅 吨 公里 英里 厘米 公分 毫米 米 英寸 英尺 寸 吋 平米 坪 岁 分钟",
    }),
    dates: dates::DATES,
    cues: Some(cues::CUES),
    ..Language::EMPTY
};
