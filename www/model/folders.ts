/** Where the site keeps each model, beside its page. */
export const FOLDERS = { english: "model/", multilingual: "multilingual/" };

/** The file that describes a model which `purrsist model` wrote. */
export const MANIFEST = "purrsist-model.json";
