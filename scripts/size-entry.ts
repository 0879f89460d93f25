// An app that uses all of the package: what size.ts bundles.
export * from "purrsist";
