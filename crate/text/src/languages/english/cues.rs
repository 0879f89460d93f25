//! English cues.

use crate::languages::cues::Cues;

pub const CUES: Cues = Cues {
    readings: "",
    breaks: "",
    false_matches: "need",
    assistant: "did_you didn't_you have_you had_you you_*ed you_said you_told you_gave you_wrote you_made
        you_sent you_came you_had you_were your_suggestion* your_recommendation* your_advice your_answer*
        your_repl* your_idea* your_list your_move we_discussed we_talked assistant",
    asker: "i my myself",
    next: "came_after come_after comes_after came_next followed what_next next_move say_after said_after",
    earliest: "first earliest initially initial originally original at_the_start",
    when: "when how_long what_date what_day which_day which_month what_month which_year what_year what_time",
    amount: "how_many how_much how_long how_old how_often how_far what_number total",
    frame: "name called mention say tell remember remind recall kind type sort ago conversation chat earlier
        previous previously discuss talk know currently",
    user: "user i me",
    own: "i my me mine myself we our",
    numbers:
        "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred
        thousand dozen twice couple second third",
};
