//! Chinese words for reading a fact's dates and numbers. `tables/facts.rs` says what each list means.

pub const PRESENT: &str = "是";
pub const EVERY: &str = "每 通常";
pub const DATING: &str = "";
pub const PAST_VERBS: &str = "";
pub const NOT_PAST: &str = "";
pub const NUMBERS: &str = "零 一 两 三 四 五 六 七 八 九 十";
pub const TWO: &str = "二";
pub const ONE: &str = "一";
pub const PAST_ENDINGS: &str = "";
pub const USER_TERMS: &str = "";
pub const USER_UNSPACED: &str = "用户";
pub const USER_ALIASES: &str = "用户 我 使用者";
pub const IDLE_OPENINGS: &str = "";
pub const LARGER_NUMBERS: &str = "";
pub const SCALES: [&str; 6] = ["十", "百", "千", "万", "", ""];
pub const USER_NAMES: &str = "用户 用戶 使用者";
