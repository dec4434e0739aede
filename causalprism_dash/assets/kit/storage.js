function browserStorage() {
  try {
    return localStorage;
  } catch {
    // A browser may deny storage to a frame from another site, such as an app in a notebook.
    return {};
  }
}

/** Text by key, kept in this browser where it may be, and otherwise until the page closes. */
export const storage = browserStorage();
