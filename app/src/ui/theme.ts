import { writeItem } from "./storage.ts";

export const themes = ["system", "light", "dark"] as const;
type Theme = (typeof themes)[number];

/** Runs before the first paint, so that a dark page never flashes white. */
export const THEME_SCRIPT = 'try{document.documentElement.dataset.theme=localStorage.theme||"system"}catch{}';

export const currentTheme = (): Theme =>
  themes.find((theme) => theme === document.documentElement.dataset.theme) ?? "system";

export function chooseTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  writeItem("theme", theme);
}
