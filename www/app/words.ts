export const words = {
  name: "Inglenook",
  navigation: "Main",
  screens: { library: "Library", memory: "What I remember", settings: "Settings" },
  dismiss: "Dismiss",
  close: "Close",
};
