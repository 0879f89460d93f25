// On the shelf: the books that another device has, and whose marks wait here for the same file.
import { devices as words, library } from "../languages/words.ts";
import { waitingBooks } from "./places.ts";
import "./devices.css";

export function WaitingBooks() {
  if (waitingBooks.value.length === 0) return null;
  return (
    <section class="card waiting-books">
      <h2>{words.waiting}</h2>
      <p>{words.waitingHint}</p>
      <ul>
        {waitingBooks.value.map(({ id, title, fraction }) => (
          <li key={id}>
            <bdi>{title}</bdi> <small>{library.read(Math.floor(fraction * 100))}</small>
          </li>
        ))}
      </ul>
    </section>
  );
}
