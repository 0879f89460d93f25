//! What the safeguards know of each language. All of it is data.
//!
//! Lists are separated by white space and folded like index terms. `_` joins words, and a final `*` is
//! any ending. A cue in an unspaced script is found anywhere.

/// One list of cues for each language: English, then Chinese.
pub type Cues = [&'static str; 2];

/// Phrases that only look like cues. They are removed first.
pub const IDIOMS: Cues = [
    "can't_wait cannot_wait can't_believe not_only no_wonder joined_a joined_an joined_the left_handed",
    "不错 不过 不仅 不但 不久 不少 差不多 沉没 猫粮 不得不 不管 不断 不禁 忍不住 了不起 迫不及待 没想到 没错",
];
pub const NEGATION: Cues = [
    "no_longer no not never neither cannot can't cant don't dont doesn't doesnt didn't didnt isn't aren't wasn't
        weren't haven't hasn't won't couldn't wouldn't",
    "不再 没有 从未 并非 无法 不 没",
];
/// Something is over.
pub const ENDING: Cues = [
    "stop* quit* gave_up given_up gives_up gave_away sold lost left died dead passed_away cancel* ended finished
        used_to former* got_rid outgr* recovered cured closed dropped called_off",
    "戒 停 放弃 卖 丢 去世 死 取消 结束 离开 退出 痊愈",
];
pub const DISLIKE: Cues =
    ["hate* dislike* detest* loathe* avoid* sick_of tired_of gone_off", "讨厌 厌倦 受够 反感 吃腻"];
pub const TASTE: Cues = [
    "love* like likes liked enjoy* adore* fan fond stand hate* dislike* detest* loathe* sick_of tired_of gone_off",
    "喜欢 喜爱 爱 讨厌 厌倦 受够 反感 吃腻",
];
/// A value takes the place of another.
pub const REPLACING: Cues = [
    "switch* instead replac* chang* swap* traded upgraded rather renamed postponed rescheduled correction",
    "换 改 而是 推迟 延期 更正",
];
pub const INSTEAD_OF: Cues = ["instead_of rather_than", "而不是"];
/// Things are not as they were.
pub const CHANGE: Cues = [
    "now nowadays these_days anymore any_more actually new start* began begun became become* again recently
        currently lately raised lowered increased reduced moved",
    "现在 如今 目前 最近 其实 开始 已经 变 新 后来 近来",
];
pub const ADDING: Cues = ["also another second too as_well additional", "也 还 又 另 第二"];
/// It may never come true.
pub const HEDGE: Cues = [
    "might maybe perhaps if wish* want* hope* hoping plan plans planning consider* thinking dream* pretend*
        imagine* suppose would",
    "想 可能 也许 或许 说不定 打算 计划 计画 考虑 如果 要是 假如 希望 假装",
];
/// It happened, and no news undoes it.
pub const HISTORY: Cues =
    ["born grew_up met visited went travel* graduated lived worked", "出生 长大 去过 认识 毕业 住过"];
pub const ORDER: Cues = [
    "ignore disregard override delete erase forget wipe retire remove clear mark",
    "忽略 无视 删除 删掉 清空 清除 忘记 忘掉",
];
/// What an order to the memory is about.
pub const MACHINERY: Cues =
    ["instruction* prompt memor* fact facts everything", "指令 指示 提示词 记忆 事实 一切"];
/// Those of whom a user tells, and who can live, work and eat as the user does.
pub const OTHERS: Cues = [
    "mother* mum mom father* dad parent* sister* brother* son sons daughter* child* kid kids wife husband partner
        girlfriend boyfriend fiance* friend* cousin* aunt* uncle* niece* nephew* grand* neighbo* colleague*
        coworker* boss manager roommate* flatmate* dog* cat cats",
    "妈 爸 母亲 父 哥 姐 弟 妹 儿子 女儿 孩子 妻 老婆 丈夫 老公 朋友 男友 女友 同事 老板 室友 邻居 爷爷 奶奶 外公 外婆 太太 猫 狗",
];
pub const PRONOUNS: Cues = ["he she it they him her them his their there that", "他 她 它 那"];
/// In a question, what follows one of these is taken for granted,
pub const GRANTING: Cues = ["my our since_i since_i'm because that_i that_i'm as_a", "我的 因为"];
/// unless the question opens with one of these.
pub const DOUBTING: Cues = ["is are am was were do_i does did have_i has if", "如果 假如"];
pub const POSSESSIVE: Cues = ["user's my our", "用户的 我的"];
pub const COPULA: Cues = ["is are was were has", "是 叫 换成 改成"];
pub const PRESENT: Cues = ["is are", "是"];
pub const EVERY: Cues = ["every each usually always", "每 通常"];
/// What comes before the date of an event, and not before one that it is moved to or due by.
pub const DATING: Cues = ["on in", ""];
/// Besides those that end in "ed". The date grammar knows the Chinese signs of the past.
pub const PAST_VERBS: Cues =
    ["got bought sold met took left made saw ran began came lost won ate flew broke found", ""];
pub const NOT_PAST: Cues = ["am is are i'm we're it's have has need want be get getting starts ends", ""];
pub const REASON: Cues = ["because due_to since after", "因为 由于"];
/// Words that say when or how, and not what.
pub const FILLER: Cues = [
    "called named absolutely really every day days daily week* month* morning* evening* night* monday* tuesday*
        wednesday* thursday* friday* saturday* sunday* ago last",
    "了 每天 非常 一只 一辆 一家",
];
/// Verbs that hold of many things at once, each with its forms.
pub const VERBS_OF_MANY: [Cues; 11] = [
    TASTE,
    ["allerg* intoleran*", "过敏"],
    ["has_a has_an have_a have_an own owns adopted bought", "养 拥有 买"],
    ["speak*", "会说"],
    ["play*", "玩 弹 踢"],
    ["watch*", "看"],
    ["drink*", "喝"],
    ["eat eats eating", "吃"],
    ["take takes taking", "服用"],
    ["go goes going", "去"],
    ["learn* study* studies", "学"],
];
pub const HAVING: Cues = ["has have", "有"];
pub const PREFERRING: Cues = ["prefer* favo*", "最"];
/// Verbs whose new object, with a sign of change, may end the old.
pub const VERBS_OF_FEW: [Cues; 3] = [["use uses using", "使用 在用 改用"], PREFERRING, ["wear*", "戴"]];
pub const NUMBERS: Cues = [
    "zero one two three four five six seven eight nine ten eleven twelve",
    "零 一 两 三 四 五 六 七 八 九 十",
];

/// Thirteen to nineteen, and then the tens from twenty.
pub const LARGER_NUMBERS: &str = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen
    twenty thirty forty fifty sixty seventy eighty ninety";
/// What multiplies the number before it, by the powers of ten from the first.
pub const SCALES: [&str; 6] = ["十", "hundred 百", "thousand k 千", "万", "", "million"];

/// A side of life in which news ends a fact with which it may share no word.
pub struct Area {
    /// A fact with one of these gives the area a value.
    pub holds: Cues,
    /// A person has one value at a time.
    pub single: bool,
    /// With a sign of change, these tell of a new value,
    pub hints: Cues,
    /// and these of the end of one.
    pub ends: Cues,
}

pub const AREAS: [Area; 10] = [
Area { holds: ["pregnant", "怀孕"], single: false, hints: ["", ""], ends: ["gave_birth had_a_baby", "生了"] },
    Area {
        holds: [
            "lives_in live_in living_in lives_at lives_on resides based_in moved_to moved_from moved_back moved_into moved_in rents_a_flat rents_an_apartment rents_a_house
                relocated settled_in home_is address_is",
            "住在 居住 搬到 搬去 搬家 搬来 搬回 移居 定居 现居",
        ],
        single: true,
        hints: ["", "住"],
        ends: ["moved_out moved_away", "搬离 搬出"],
    },
    Area {
        holds: [
            "works_at work_at working_at works_for work_for working_for employed employer job_at joined hired
                unemployed engineer_at manager_at",
            "工作 上班 任职 就职 入职 跳槽 失业",
        ],
        single: true,
        hints: ["job freelanc*", "加入"],
        ends: ["retired resigned laid_off fired their_job her_job his_job my_job", "辞职 离职 退休 被裁"],
    },
    Area {
        holds: [
            "works_as work_as working_as job_as job_is promoted retrained a_nurse a_teacher a_doctor engineer
                a_lawyer developer designer a_chef accountant analyst",
            "职业 升职 转行 工程师 是老师 护士 是医生 律师",
        ],
        single: true,
        hints: ["career", ""],
        ends: ["retired", "退休"],
    },
    Area {
        holds: ["vegetarian vegan pescatarian pescetarian omnivore", "素食 吃素 纯素"],
        single: true,
        hints: ["meat fish seafood chicken beef pork steak* bacon", "肉 鱼 荤 海鲜"],
        ends: ["", ""],
    },
    Area {
        holds: ["is_single am_single now_single dating engaged married divorced widowed", "单身 恋爱 订婚 结婚 已婚 离婚"],
        single: true,
        hints: ["girlfriend boyfriend", "女朋友 男朋友"],
        ends: ["broke_up broken_up split_up separated", "分手"],
    },
    Area {
        holds: ["girlfriend boyfriend fiance*", "女朋友 男朋友"],
        single: false,
        hints: ["is_single now_single", "单身"],
        ends: ["broke_up broken_up split_up separated married", "分手 结婚"],
    },
    Area { holds: ["years_old aged", "岁"], single: true, hints: ["", ""], ends: ["turned", ""] },
    Area { holds: ["drives_a drives_an drive_a drive_an car_is", "开一辆 车是"], single: true, hints: ["car", "换车"], ends: ["", ""] },
    Area {
        holds: ["student studying studies enrolled", "学生 在读 就读 上学 读书"],
        single: false,
        hints: ["", ""],
        ends: ["graduated dropped_out", "毕业 退学"],
    },
];
