export { Help as default } from "../kit/index.js";
