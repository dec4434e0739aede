import { h, Notice } from "../kit/index.js";

export default ({ text }) => h(Notice, { tone: "info" }, text);
