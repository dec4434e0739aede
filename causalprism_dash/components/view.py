"""The base of every component: it names a React view, and gives it handles in place of results."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from dash import dcc
from dash.development.base_component import Component

from causalprism_dash.data.options import as_list
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.visitor import current_desk
from causalprism_dash.workspace.workspace import NotSignedIn


def part_id(part: str) -> Callable[[Any], dict[str, Any]]:
    """The id function for a part of the components that share an ``aio_id``, for use in an ``ids`` class."""
    return staticmethod(lambda aio_id: {"component": "CausalPrism", "subcomponent": part, "aio_id": aio_id})


def require_result(component: str, result: object, class_names: str | tuple[str, ...], source: str) -> None:
    """Refuse anything but a handle or an instance of a named class, and say where one comes from."""
    allowed = as_list(class_names)
    if not isinstance(result, str) and all(cls.__name__ not in allowed for cls in type(result).__mro__):
        raise CausalPrismError(f"{component} shows the result of {source}, not a {type(result).__name__}.")


class View(Component):
    """The React component that ``assets/views/NAME.js`` exports, in a Dash layout.

    Args:
        name: The view's file name, without ``.js``.
        aio_id: Views with the same one are linked. Without one, the view stands alone.
        results: Tables, results or handles, by prop name. The view gets handles. A result is kept when the component
            is sent to a browser, for the user it is sent to, since only then are the app and the user known.
        settings: Other props, as JSON.
        stores: The first data of each ``dcc.Store`` that this view creates, by part name.
        needs: The same, for stores that another component creates. If none on the page does, this one stands in.
    """

    _namespace, _type = "causalprism_dash", "View"
    _prop_names = available_properties = ["children", "id", "name", "aio_id", "data", "needs", "className", "style"]  # noqa: RUF012
    _valid_wildcard_attributes = available_wildcard_properties = []  # noqa: RUF012

    def __init__(
        self,
        name: str,
        aio_id: str | None = None,
        *,
        results: Mapping[str, object] | None = None,
        settings: Mapping[str, object] | None = None,
        stores: Mapping[str, object] | None = None,
        needs: Mapping[str, object] | None = None,
        className: str | None = None,
        style: Mapping[str, object] | None = None,
    ) -> None:
        props: dict[str, Any] = {"name": name, "data": dict(settings or {}), "className": className, "style": style}
        if aio_id is not None:
            props |= {
                "id": part_id(f"{name} view")(aio_id),
                "aio_id": aio_id,
                "needs": dict(needs or {}),
                "children": [dcc.Store(part_id(part)(aio_id), data=data) for part, data in (stores or {}).items()],  # type: ignore[arg-type]
            }
        super().__init__(**props)
        self._results = dict(results or {})
        self._handles: dict[str, str] = {}

    def to_plotly_json(self) -> dict[str, Any]:
        as_json = super().to_plotly_json()
        props = as_json["props"]
        props["stores"] = [store.id["subcomponent"] for store in props.get("children", [])]
        try:
            props["data"] = props["data"] | {name: self._handle(name) for name in self._results}
        except NotSignedIn as error:
            props |= {"name": "notice", "data": {"text": str(error)}}
            props |= {"children": [dcc.Store(store.id) for store in props.get("children", [])], "needs": {}}
        return as_json

    def _handle(self, name: str) -> object:
        result = self._results[name]
        if result is None or isinstance(result, str):
            return result
        desk = current_desk()
        if not desk.owns(self._handles.get(name)):
            self._handles[name] = desk.keep(result)
        return self._handles[name]
