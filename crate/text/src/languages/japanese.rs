//! Japanese.

use super::Language;

pub const JAPANESE: Language = Language {
    stop_words: "は が を に の で と も へ か た て だ る",
    question_phrases: "でしたか ましたか ですか ますか でした ました っけ です ます ている てい 私の 私は 私が 仆の 仆は どこ どんな どの どれ
        だれ いつ なぜ この その あの",
    question_ends: "ですか ますか したか っけ",
    ..Language::EMPTY
};
