export const words = {
  empty: "The file is empty. Download or copy it again.",
  damaged: "The book is damaged or incomplete. Download or copy it again.",
  notEpub: "This archive is not an EPUB. If it holds a book, unpack it and open that.",
  unsupported: "This is neither an EPUB nor plain text. Convert it to EPUB first.",
  encrypted: "The book is encrypted with DRM or a password. Open a copy that is not locked.",
  tooLarge: (megabytes: number) => `The file is too large: the limit is ${megabytes} MB. Try a smaller edition.`,
  unpacksTooLarge: (megabytes: number) =>
    `The book would unpack to more than ${megabytes} MB, which is too large. Try another edition.`,
  tooManyFiles: (count: number) => `The book holds more than ${count.toLocaleString()} files. Try another edition.`,
  chapterTooLarge: (megabytes: number) =>
    `A chapter is larger than ${megabytes} MB. Try an edition that is split into chapters.`,
  full: "This browser has no room for the book. Remove another book, or free some disk space.",
  noStorage: "This browser will not let the library be stored. Allow site data for this page, then reload.",
  missing: "This book is not in the library. Add its file again to go on reading.",
};
