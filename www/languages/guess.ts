// Tells Chinese, Japanese and Korean text by its characters. The same character is drawn differently in each.

/** Common characters that only one form of Chinese uses, in pairs. */
const SIMPLIFIED = /[这们个来说为时会对国过还没么样书读问见话开关谁吗让觉欢爱从现点长头东车门间发经写记气学]/gu;
const TRADITIONAL = /[這們個來說為時會對國過還沒麼樣書讀問見話開關誰嗎讓覺歡愛從現點長頭東車門間發經寫記氣學]/gu;

/** A language tag. Chinese that could be either form is "zh". */
export function guessLanguage(text: string): string | undefined {
  const count = (characters: RegExp) => text.match(characters)?.length ?? 0;
  if (count(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu) > 0.1 * text.length) return "ja";
  if (count(/\p{sc=Hangul}/gu) > 0.1 * text.length) return "ko";
  if (count(/\p{sc=Han}/gu) <= 0.2 * text.length) return undefined;
  const lead = count(TRADITIONAL) - count(SIMPLIFIED);
  return lead === 0 ? "zh" : lead > 0 ? "zh-Hant" : "zh-Hans";
}
