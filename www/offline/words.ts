export const words = {
  name: "Inglenook",
  description: "An ebook reader with a cat who remembers what you thought.",
  updated: "A new version of Inglenook is ready.",
  reload: "Reload",
};
