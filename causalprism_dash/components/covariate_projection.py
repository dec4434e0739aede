"""The map of rows."""

from causalprism_dash.components.subgroup_view import SubgroupView


class CovariateProjection(SubgroupView):
    """Rows on a map where like rows lie close, with one or two subgroups marked, to merge or split.

    Args:
        found: What ``Study.mine`` returned, or its handle in the workspace.
        aio_id: Components with the same one are linked. A host reads and sets the selected subgroup through the
            ``data`` of ``ids.selection(aio_id)``, which is ``{"rule": text}``.
        className: Classes for the outer element.
        style: Styles for the outer element, such as its height.
    """

    _view_name = "covariate-projection"
