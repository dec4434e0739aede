// Requests to the server. Each rejects with an Error whose message can be shown to the user.
import { storage } from "./storage.js";

const ROOT = new URL("../../../", import.meta.url);
const UNREACHABLE = "The server did not answer. Check that it is running, and try again.";
const SIGNED_OUT = "You are signed out. Reload the page to sign in.";

/** The address of a page of the app, whatever its URL prefix. */
export const appPath = (path = "") => new URL(`../${path}`, ROOT).pathname;

function browserId() {
  const random = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  storage["causalprism browser"] ??= random();
  return storage["causalprism browser"];
}

const headers = () => ({ "X-CausalPrism-Browser": browserId(), "X-CausalPrism-Page": location.pathname });

function unwrap(status, text) {
  if (!text.startsWith("{")) throw new Error(status === 401 ? SIGNED_OUT : `The server refused this (${status}).`);
  const { value, error } = JSON.parse(text);
  if (error) throw new Error(error);
  return value;
}

async function post(name, args) {
  const options = { method: "POST", headers: { ...headers(), "Content-Type": "application/json" } };
  try {
    return await fetch(new URL(`call/${name}`, ROOT), { ...options, body: JSON.stringify(args) });
  } catch {
    throw Object.assign(new Error(UNREACHABLE), { unreachable: true });
  }
}

/** Run the action "module.function", and give its value. */
export async function call(name, args = {}) {
  const response = await post(name, args);
  return unwrap(response.status, await response.text());
}

/** Run an action that returns a Download, and save the file. */
export async function download(name, args = {}) {
  const response = await post(name, args);
  const fileName = response.headers.get("X-File-Name");
  if (!fileName) return unwrap(response.status, await response.text());
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(fileName) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Stream a File to the store, and give its handle. onProgress gets the share that has been sent. */
export async function upload(file, onProgress = () => {}, signal = undefined) {
  await call("kit.check_upload", { size: file.size });
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.open("POST", new URL(`upload?name=${encodeURIComponent(file.name)}`, ROOT));
    for (const [header, value] of Object.entries(headers())) request.setRequestHeader(header, value);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = resolve;
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.onabort = () => reject(new Error("The upload was cancelled."));
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
  return unwrap(request.status, request.responseText);
}
