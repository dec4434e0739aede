// Gives the sign-in pages, which have no React, the theme that the dashboard's header keeps.
import { storage } from "../kit/storage.js";

const dark = JSON.parse(storage["causalprism dark"] ?? "null") ?? matchMedia("(prefers-color-scheme: dark)").matches;
document.documentElement.dataset.bsTheme = dark ? "dark" : "light";
