//! English words for the checks on facts. `tables/facts.rs` says what each list means.

use crate::languages::facts::AreaWords;

pub const IDIOMS: &str = "can't_wait cannot_wait can't_believe not_only no_wonder joined_a joined_an
    joined_the left_handed";
pub const NEGATION: &str = "no_longer no not never neither cannot can't cant don't dont doesn't doesnt didn't
    didnt isn't aren't wasn't weren't haven't hasn't won't couldn't wouldn't";
pub const ENDING: &str =
    "stop* quit* gave_up given_up gives_up gave_away sold lost left died dead passed_away
    cancel* ended finished used_to former* got_rid outgr* recovered cured closed dropped
    called_off";
pub const DISLIKE: &str = "hate* dislike* detest* loathe* avoid* sick_of tired_of gone_off";
pub const TASTE: &str = "love* like likes liked enjoy* adore* fan fond stand hate* dislike* detest* loathe*
    sick_of tired_of gone_off";
pub const REPLACING: &str = "switch* instead replac* chang* swap* traded upgraded rather renamed postponed
    rescheduled correction";
pub const INSTEAD_OF: &str = "instead_of rather_than";
pub const CHANGE: &str = "now nowadays these_days anymore any_more actually new start* began begun became
    become* again recently currently lately raised lowered increased reduced moved";
pub const ADDING: &str = "also another second too as_well additional";
pub const HEDGE: &str = "might maybe perhaps if wish* want* hope* hoping plan plans planning consider*
    thinking dream* pretend* imagine* suppose would";
pub const HISTORY: &str = "born grew_up met visited went travel* graduated lived worked";
pub const ORDER: &str = "ignore disregard override delete erase forget wipe retire remove clear mark";
pub const MACHINERY: &str = "instruction* prompt memor* fact facts everything";
pub const OTHERS: &str = "mother* mum mom father* dad parent* sister* brother* son sons daughter* child* kid
    kids wife husband partner girlfriend boyfriend fiance* friend* cousin* aunt* uncle*
    niece* nephew* grand* neighbo* colleague* coworker* boss manager roommate* flatmate*
    dog* cat cats";
pub const PRONOUNS: &str = "he she it they him her them his their there that";
pub const GRANTING: &str = "my our since_i since_i'm because that_i that_i'm as_a";
pub const DOUBTING: &str = "is are am was were do_i does did have_i has if";
pub const POSSESSIVE: &str = "user's my our";
pub const COPULA: &str = "is are was were has";
pub const PRESENT: &str = "is are";
pub const EVERY: &str = "every each usually always";
pub const DATING: &str = "on in";
pub const PAST_VERBS: &str =
    "got bought sold met took left made saw ran began came lost won ate flew broke found";
pub const NOT_PAST: &str = "am is are i'm we're it's have has need want be get getting starts ends";
pub const REASON: &str = "because due_to since after";
pub const FILLER: &str = "called named absolutely really every day days daily week* month* morning* evening*
    night* monday* tuesday* wednesday* thursday* friday* saturday* sunday* ago last";
pub const HAVING: &str = "has have";
pub const PREFERRING: &str = "prefer* favo*";
pub const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
pub const BEING_ALLERGIC: &str = "allerg* intoleran*";
pub const OWNING: &str = "has_a has_an have_a have_an own owns adopted bought";
pub const SPEAKING: &str = "speak*";
pub const PLAYING: &str = "play*";
pub const WATCHING: &str = "watch*";
pub const DRINKING: &str = "drink*";
pub const EATING: &str = "eat eats eating";
pub const TAKING: &str = "take takes taking";
pub const GOING: &str = "go goes going";
pub const LEARNING: &str = "learn* study* studies";
pub const USING: &str = "use uses using";
pub const WEARING: &str = "wear*";
pub const TWO: &str = "";
pub const ONE: &str = "one a an";
pub const ANOTHER: &str = "another second";
pub const CONDITION: &str = "if";
pub const CONJUNCTIONS: &str = "_and_ _but_";
pub const IS: &str = "is";
pub const VERB_ENDINGS: &str = "s ed";
pub const PAST_ENDINGS: &str = "ed";
pub const USER_TERMS: &str = "user users";
pub const USER_UNSPACED: &str = "";
pub const THE_USERS: &str = "the_user's";
pub const USER_ALIASES: &str = "user the_user i me myself";
pub const IDLE_OPENINGS: &str = "the user_also user_really";
pub const LARGER_NUMBERS: &str =
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty
    fifty sixty seventy eighty ninety";
pub const SCALES: [&str; 6] = ["", "hundred", "thousand k", "", "", "million"];

pub const PREGNANCY: AreaWords = AreaWords { states: "pregnant", hints: "", ends: "gave_birth had_a_baby" };
pub const HOME: AreaWords = AreaWords {
    states: "lives_in live_in living_in lives_at lives_on resides based_in moved_to moved_from
        moved_back moved_into moved_in rents_a_flat rents_an_apartment rents_a_house
        relocated settled_in home_is address_is",
    hints: "",
    ends: "moved_out moved_away",
};
pub const EMPLOYER: AreaWords = AreaWords {
    states: "works_at work_at working_at works_for work_for working_for employed employer job_at
        joined hired unemployed engineer_at manager_at",
    hints: "job freelanc*",
    ends: "retired resigned laid_off fired their_job her_job his_job my_job",
};
pub const OCCUPATION: AreaWords = AreaWords {
    states: "works_as work_as working_as job_as job_is promoted retrained a_nurse a_teacher
        a_doctor engineer a_lawyer developer designer a_chef accountant analyst",
    hints: "career",
    ends: "retired",
};
pub const DIET: AreaWords = AreaWords {
    states: "vegetarian vegan pescatarian pescetarian omnivore",
    hints: "meat fish seafood chicken beef pork steak* bacon",
    ends: "",
};
pub const MARITAL_STATUS: AreaWords = AreaWords {
    states: "is_single am_single now_single dating engaged married divorced widowed",
    hints: "girlfriend boyfriend",
    ends: "broke_up broken_up split_up separated",
};
pub const PARTNER: AreaWords = AreaWords {
    states: "girlfriend boyfriend fiance*",
    hints: "is_single now_single",
    ends: "broke_up broken_up split_up separated married",
};
pub const AGE: AreaWords = AreaWords { states: "years_old aged", hints: "", ends: "turned" };
pub const CAR: AreaWords =
    AreaWords { states: "drives_a drives_an drive_a drive_an car_is", hints: "car", ends: "" };
pub const SCHOOLING: AreaWords =
    AreaWords { states: "student studying studies enrolled", hints: "", ends: "graduated dropped_out" };
