//! Thai.

use super::Language;

pub const THAI: Language = Language {
    question_phrases: "อะไร ที่ไหน เมื่อไหร่ เมื่อไร อย่างไร ยังไง เท่าไหร่ ใคร ไหม ของฉัน ฉัน ครับ ค่ะ คือ",
    question_parts: "อะไร ที่ไหน เมื่อไหร่ อย่างไร เท่าไหร่",
    question_ends: "ไหม",
    ..Language::EMPTY
};
