// The CLI and the panel do not import adapters/, so they get the table of every setting from here.

export { type ProviderSettings, settings } from "../adapters/settings.ts";
