//! English words for reading a fact's dates and numbers. `tables/facts.rs` says what each list means.

pub const PRESENT: &str = "is are";
pub const EVERY: &str = "every each usually always";
pub const DATING: &str = "on in";
pub const PAST_VERBS: &str =
    "got bought sold met took left made saw ran began came lost won ate flew broke found";
pub const NOT_PAST: &str = "am is are i'm we're it's have has need want be get getting starts ends";
pub const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
pub const TWO: &str = "";
pub const ONE: &str = "one a an";
pub const PAST_ENDINGS: &str = "ed";
pub const USER_TERMS: &str = "user users";
pub const USER_UNSPACED: &str = "";
pub const USER_ALIASES: &str = "user the_user i me myself";
pub const IDLE_OPENINGS: &str = "the user_also user_really";
pub const LARGER_NUMBERS: &str =
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty
    fifty sixty seventy eighty ninety";
pub const SCALES: [&str; 6] = ["", "hundred", "thousand k", "", "", "million"];
pub const USER_NAMES: &str = "The_user User";
