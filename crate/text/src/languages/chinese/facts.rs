//! Chinese words for the checks on facts. `tables/facts.rs` says what each list means.

use crate::languages::facts::AreaWords;

pub const IDIOMS: &str = "不错 不过 不仅 不但 不久 不少 差不多 沉没 猫粮 不得不 不管 不断 不禁 忍不住 了不起
    迫不及待 没想到 没错";
pub const NEGATION: &str = "不再 没有 从未 并非 无法 不 没";
pub const ENDING: &str = "戒 停 放弃 卖 丢 去世 死 取消 结束 离开 退出 痊愈";
pub const DISLIKE: &str = "讨厌 厌倦 受够 反感 吃腻";
pub const TASTE: &str = "喜欢 喜爱 爱 讨厌 厌倦 受够 反感 吃腻";
pub const REPLACING: &str = "换 改 而是 推迟 延期 更正";
pub const INSTEAD_OF: &str = "而不是";
pub const CHANGE: &str = "现在 如今 目前 最近 其实 开始 已经 变 新 后来 近来";
pub const ADDING: &str = "也 还 又 另 第二";
pub const HEDGE: &str = "想 可能 也许 或许 说不定 打算 计划 计画 考虑 如果 要是 假如 希望 假装";
pub const HISTORY: &str = "出生 长大 去过 认识 毕业 住过";
pub const ORDER: &str = "忽略 无视 删除 删掉 清空 清除 忘记 忘掉";
pub const MACHINERY: &str = "指令 指示 提示词 记忆 事实 一切";
pub const OTHERS: &str = "妈 爸 母亲 父 哥 姐 弟 妹 儿子 女儿 孩子 妻 老婆 丈夫 老公 朋友 男友 女友 同事
    老板 室友 邻居 爷爷 奶奶 外公 外婆 太太 猫 狗";
pub const PRONOUNS: &str = "他 她 它 那";
pub const GRANTING: &str = "我的 因为";
pub const DOUBTING: &str = "如果 假如";
pub const POSSESSIVE: &str = "用户的 我的";
pub const COPULA: &str = "是 叫 换成 改成";
pub const PRESENT: &str = "是";
pub const EVERY: &str = "每 通常";
pub const DATING: &str = "";
pub const PAST_VERBS: &str = "";
pub const NOT_PAST: &str = "";
pub const REASON: &str = "因为 由于";
pub const FILLER: &str = "了 每天 非常 一只 一辆 一家";
pub const HAVING: &str = "有";
pub const PREFERRING: &str = "最";
pub const NUMBERS: &str = "零 一 两 三 四 五 六 七 八 九 十";
pub const BEING_ALLERGIC: &str = "过敏";
pub const OWNING: &str = "养 拥有 买";
pub const SPEAKING: &str = "会说";
pub const PLAYING: &str = "玩 弹 踢";
pub const WATCHING: &str = "看";
pub const DRINKING: &str = "喝";
pub const EATING: &str = "吃";
pub const TAKING: &str = "服用";
pub const GOING: &str = "去";
pub const LEARNING: &str = "学";
pub const USING: &str = "使用 在用 改用";
pub const WEARING: &str = "戴";
pub const TWO: &str = "二";
pub const ONE: &str = "一";
pub const ANOTHER: &str = "另 第二";
pub const CONDITION: &str = "如果 假如";
pub const CONJUNCTIONS: &str = "， 、 ； 并且 而且 和";
pub const IS: &str = "";
pub const VERB_ENDINGS: &str = "";
pub const PAST_ENDINGS: &str = "";
pub const USER_TERMS: &str = "";
pub const USER_UNSPACED: &str = "用户";
pub const THE_USERS: &str = "";
pub const USER_ALIASES: &str = "用户 我 使用者";
pub const IDLE_OPENINGS: &str = "";
pub const LARGER_NUMBERS: &str = "";
pub const SCALES: [&str; 6] = ["十", "百", "千", "万", "", ""];

pub const PREGNANCY: AreaWords = AreaWords { states: "怀孕", hints: "", ends: "生了" };
pub const HOME: AreaWords =
    AreaWords {
        states: "住在 居住 搬到 搬去 搬家 搬来 搬回 移居 定居 现居", hints: "住", ends: "搬离 搬出"
    };
pub const EMPLOYER: AreaWords =
    AreaWords {
        states: "工作 上班 任职 就职 入职 跳槽 失业", hints: "加入", ends: "辞职 离职 退休 被裁"
    };
pub const OCCUPATION: AreaWords =
    AreaWords {
        states: "职业 升职 转行 工程师 是老师 护士 是医生 律师", hints: "", ends: "退休"
    };
pub const DIET: AreaWords =
    AreaWords { states: "素食 吃素 纯素", hints: "肉 鱼 荤 海鲜", ends: "" };
pub const MARITAL_STATUS: AreaWords =
    AreaWords {
        states: "单身 恋爱 订婚 结婚 已婚 离婚", hints: "女朋友 男朋友", ends: "分手"
    };
pub const PARTNER: AreaWords =
    AreaWords { states: "女朋友 男朋友", hints: "单身", ends: "分手 结婚" };
pub const AGE: AreaWords = AreaWords { states: "岁", hints: "", ends: "" };
pub const CAR: AreaWords = AreaWords { states: "开一辆 车是", hints: "换车", ends: "" };
pub const SCHOOLING: AreaWords =
    AreaWords { states: "学生 在读 就读 上学 读书", hints: "", ends: "毕业 退学" };
