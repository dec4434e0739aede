"""The table of subgroups."""

from causalprism_dash.components.subgroup_view import SubgroupView


class SubgroupRanking(SubgroupView):
    """Subgroups as rows, to compare, rank by weighted metrics, edit, import and export.

    Args:
        found: What ``Study.mine`` returned, or its handle in the workspace.
        aio_id: Components with the same one are linked. A host reads and sets the selected subgroup through the
            ``data`` of ``ids.selection(aio_id)``, which is ``{"rule": text}``.
        className: Classes for the outer element.
        style: Styles for the outer element, such as its height.
    """

    _view_name = "subgroup-ranking"
    _creates_stores = True
