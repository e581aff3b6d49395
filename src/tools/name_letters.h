/* What SSJOIN_FOLD_NAMES replaces. Capitals follow their small letters. */
#ifndef SSJOIN_TOOLS_NAME_LETTERS_H
#define SSJOIN_TOOLS_NAME_LETTERS_H

struct respelling {
    const char *plain;
    const char *letters;
};

/* clang-format off */

/* Those that Unicode names as a Latin letter with a stroke, bar, hook, tail or the like. */
static const struct respelling marked_letters[] = {
    {"a", "ᶏⱥ"}, {"b", "ƀƃɓᵬᶀꞗ"}, {"c", "ƈȼɕꞓꞔ"}, {"d", "đƌȡɖɗᵭᶁᶑꟈ"}, {"e", "ɇᶒⱸꬳꬴ"},
    {"f", "ƒᵮᶂꞙ"}, {"g", "ǥɠᶃꞡ"}, {"h", "ħɦⱨꞕ"}, {"i", "ıɨᶖ"}, {"j", "ȷɉɟʄʝ"},
    {"k", "ƙᶄⱪꝁꝃꝅꞣ"}, {"l", "łƚȴɫɬɭᶅⱡꝉꞎꬷꬸꬹ"}, {"m", "ɱᵯᶆꬺ"}, {"n", "ƞȵɲɳᵰᶇꞑꞥꬻ"},
    {"o", "øɵⱺꝋꝍ"}, {"p", "ƥᵱᵽᶈꝑꝓꝕ"}, {"q", "ɋʠꝗꝙ"}, {"r", "ɍɼɽɾᵲᵳᶉꞧꭉ"}, {"s", "ȿʂᵴᶊꞩꟊ"},
    {"t", "ŧƫƭȶʈᵵⱦ"}, {"u", "ʉᶙꞹꭎꭒ"}, {"v", "ʋᶌⱱⱴꝟ"}, {"w", "ⱳ"}, {"x", "ᶍꭖꭗꭘꭙ"},
    {"y", "ƴɏỿꭚ"}, {"z", "ƶȥɀʐʑᵶᶎⱬ"}, {0},
};

/* Ligatures, and letters of their own in some alphabet. */
static const struct respelling other_letters[] = {
    {"a", "ɑ"}, {"aa", "ꜳ"}, {"ae", "æ"}, {"d", "ð"}, {"e", "ǝəɛ"}, {"g", "ɡɣ"}, {"hv", "ƕ"},
    {"i", "ɩɪ"}, {"ll", "ỻ"}, {"n", "ŋ"}, {"o", "ɔ"}, {"oe", "œ"}, {"ou", "ȣ"}, {"q", "ĸ"},
    {"sh", "ʃ"}, {"ss", "ß"}, {"th", "þ"}, {"u", "ʊ"}, {"w", "ƿ"}, {"y", "ȝ"}, {"z", "ʒ"}, {0},
};

/* clang-format on */

/* Dots, apostrophes, and the primes, accents and glottal stops that people type for those. */
static const char name_joiners[] = ".·'`´ʹʻʼʽʾʿˊˋ\u0384\u055A\u05F3\u1FBD\u1FBF\u1FFD‘’‛′‵Ꞌꞌ";

#endif
