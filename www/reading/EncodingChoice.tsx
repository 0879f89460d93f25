// For a text file whose encoding was guessed wrong.
import { report } from "../app/report.ts";
import type { Book } from "../app/state.ts";
import { chooseEncoding } from "../books/shelf.ts";
import { locale } from "../languages/choice.ts";
import { reading as words } from "../languages/words.ts";

/** By their labels for `TextDecoder`, each with a language that is written in it. */
const ENCODINGS = {
  "UTF-8": "",
  "UTF-16LE": "",
  "UTF-16BE": "",
  GB18030: "zh-Hans",
  Big5: "zh-Hant",
  Shift_JIS: "ja",
  "EUC-JP": "ja",
  "EUC-KR": "ko",
  "Windows-1252": "en",
  Macintosh: "en",
  "Windows-1250": "pl",
  "ISO-8859-2": "pl",
  "Windows-1251": "ru",
  "KOI8-R": "ru",
  "Windows-1253": "el",
  "Windows-1254": "tr",
  "Windows-1255": "he",
  "Windows-1256": "ar",
  "Windows-1257": "lt",
  "Windows-1258": "vi",
  "Windows-874": "th",
};

export function EncodingChoice({ book }: { book: Book }) {
  const languages = new Intl.DisplayNames(locale.value, { type: "language" });
  return (
    <div class="field">
      <label for="encoding">{words.encoding}</label>
      <select
        id="encoding"
        value={book.encoding ?? ""}
        aria-describedby="encoding-hint"
        onChange={(event) => chooseEncoding(book.id, event.currentTarget.value || undefined).catch(report)}
      >
        <option value="">{words.detected}</option>
        {Object.entries(ENCODINGS).map(([name, tag]) => (
          <option key={name} value={name}>
            {tag ? `${name} · ${languages.of(tag)}` : name}
          </option>
        ))}
      </select>
      <small id="encoding-hint">{words.encodingHint}</small>
    </div>
  );
}
