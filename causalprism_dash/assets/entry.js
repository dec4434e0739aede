// The one Dash component, View. It loads its React view on first use, and sees that each linked store exists once.
(() => {
  const { Component, createContext, createElement: h, lazy, Suspense, useLayoutEffect, useRef } = window.React;
  const root = new URL(".", document.currentScript.src);
  const Link = createContext(null);
  const loaded = new Map();
  const mounted = new Set();

  const storeId = (part, aio_id) => ({ component: "CausalPrism", subcomponent: part, aio_id });

  // Dash throws for an id that is not on the page.
  function propsOf(id) {
    try {
      return window.dash_component_api.getLayout(id)?.props;
    } catch {
      return undefined;
    }
  }

  function viewNamed(name) {
    if (!loaded.has(name))
      loaded.set(
        name,
        lazy(() => import(new URL(`views/${name}.js`, root))),
      );
    return loaded.get(name);
  }

  const storesIn = (view) => propsOf(view.id)?.children ?? [];
  const holds = (view, part) => storesIn(view).some((store) => store.props.id.subcomponent === part);

  // A store belongs in the view that creates it. Where the page has none, the first view that needs it stands in.
  function placeStore(part, linked) {
    const { set_props } = window.dash_clientside;
    const id = storeId(part, linked[0].aio_id);
    const needing = linked.filter((view) => part in view.needs);
    const holder =
      linked.find((view) => view.stores.includes(part)) ?? needing.find((view) => holds(view, part)) ?? needing[0];
    for (const view of needing.filter((other) => other !== holder && holds(other, part))) {
      set_props(view.id, { children: storesIn(view).filter((store) => store.props.id.subcomponent !== part) });
    }
    if (!holds(holder, part)) {
      const data = holder.needs[part];
      const store = { namespace: "dash_core_components", type: "Store", props: { id, data } };
      set_props(holder.id, { children: [...storesIn(holder), store] });
      set_props(id, { data });
    } else if (!propsOf(id)) {
      // Dash forgets an id when one of two copies goes, until it looks through the holder again.
      set_props(holder.id, {});
    }
  }

  function placeStores() {
    const present = [...mounted].filter((view) => propsOf(view.id));
    for (const view of present) {
      const linked = present.filter((other) => other.aio_id === view.aio_id);
      for (const part of Object.keys(view.needs)) placeStore(part, linked);
    }
  }

  class Boundary extends Component {
    state = { failed: false };
    static getDerivedStateFromError = () => ({ failed: true });
    render() {
      const text = "This view could not be shown. Reload the page.";
      return this.state.failed
        ? h("div", { className: "cp-notice cp-error", role: "alert" }, text)
        : this.props.children;
    }
  }

  // Themes such as Darkly are dark without saying so. Their light text gives them away.
  function markDark(element) {
    const channels =
      getComputedStyle(element)
        .color.match(/[\d.]+/g)
        ?.slice(0, 3) ?? [];
    element.dataset.dark = channels.reduce((sum, channel) => sum + Number(channel), 0) > 3 * 160;
  }

  function View({ id, name, aio_id, data, needs, stores, className, style, children }) {
    const ref = useRef();
    useLayoutEffect(() => markDark(ref.current), []);
    // tokens.css makes a change of theme end in a transition.
    const onTransitionEnd = ({ target }) => target === ref.current && markDark(target);
    useLayoutEffect(() => {
      if (!id) return undefined;
      const view = { id: JSON.parse(id), aio_id, needs, stores };
      mounted.add(view);
      queueMicrotask(placeStores);
      return () => {
        mounted.delete(view);
        queueMicrotask(placeStores);
      };
    }, [aio_id, needs, stores]);
    const view = h(Suspense, { fallback: null }, h(viewNamed(name), { ...data, aio_id }));
    return h(
      "div",
      { ref, className: `cp cp-view ${className ?? ""}`, style, "data-view": name, onTransitionEnd },
      // New results start the view afresh.
      h(Link.Provider, { value: aio_id }, h(Boundary, { key: name + JSON.stringify(data) }, view)),
      children,
    );
  }

  window.causalprism_dash = { View, Link, storeId, propsOf };
})();
