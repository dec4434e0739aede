// Everything that views share. Each file documents its own exports.
export { createContext, Fragment, h, memo, useCallback, useContext, useEffect, useId } from "./react.js";
export { useLayoutEffect, useMemo, useRef, useState } from "./react.js";
export { call, download, upload } from "./server.js";
export { useAction, useCall, useDebounced, useLinked, useLocal, useSaved, useSize } from "./hooks.js";
export { JobProgress, Progress, useJob } from "./jobs.js";
export { Await, Badge, Card, Empty, Help, Icon, Loading, Notes, Notice, Stat, Table } from "./pieces.js";
export { Button, Checkbox, Chips, Field, FileDrop, NumberInput, Segmented, Select, TextInput } from "./controls.js";
export { Dialog, Menu } from "./overlays.js";
export { colour, Plot, useTheme } from "./plot.js";
export * as format from "./format.js";
