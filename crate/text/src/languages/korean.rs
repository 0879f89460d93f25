//! Korean.

use super::Language;

pub const KOREAN: Language = Language {
    stop_words: "은 는 이 가 을 를 에 의 도 요 나 내 저 제 그",
    question_phrases: "무엇 무슨 뭐 어디 언제 누구 어떤 어떻게 입니까 습니까 습니다 입니다 인가요 나요 예요 에요 에서",
    question_ends: "습니까 입니까 나요 가요",
    ..Language::EMPTY
};
