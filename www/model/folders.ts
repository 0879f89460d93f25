/** Where the site keeps each model, beside its page. */
export const FOLDERS = { english: "model/", multilingual: "multilingual/" };
