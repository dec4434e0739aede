"""A small result of every kind. ``python -m tests.hosting.every_kind FILE`` exports a workspace that holds them all."""

import io
import sys
import tempfile
from pathlib import Path

import causalprism_dash as cp
from causalprism_dash.app.page import all_pages, page_for
from causalprism_dash.data.examples import campaign, emergency, glucose, health
from causalprism_dash.workspace import datasets, subgroup_list, transfer
from causalprism_dash.workspace.kinds import title_of
from causalprism_dash.workspace.kinds.shared_report import SharedReport

OWN_RULE = "age > 50"


def results():
    """By the name of their kind."""
    table = campaign.simulate(rows=400)[["age", "income", "children", "voucher", "spend"]]
    study = cp.Study(table, treatment="voucher", outcome="spend")
    effects = study.individual_effects()
    graph = cp.CausalGraph([("age", "bmi"), ("bmi", "glucose"), ("age", "glucose")])
    model = cp.fit_model(graph, health.simulate(rows=150)[["age", "bmi", "glucose"]], outcome="glucose")
    readings = glucose.simulate(patients=1, days=3)
    return {
        "table": table,
        "study": study,
        "subgroups": study.mine(max_length=1),
        "individual_effects": effects,
        "policy": cp.allocate(effects, cost=5, budget=500),
        "graph": graph,
        "model": model,
        "publication": model.publish("Glucose"),
        "shared_report": SharedReport(graph, "<h1>A graph</h1>"),
        "log": cp.read_log(emergency.simulate(cases=30)),
        "causes": cp.find_temporal_causes(readings, series="patient", time="time", max_lag="1h"),
    }


def export():
    with tempfile.TemporaryDirectory() as folder:
        desk, made = cp.Workspace(folder).desk(), results()
        handles = {kind: desk.keep(result) for kind, result in made.items()}
        file = desk.keep_file("campaign.csv", io.BytesIO(made["table"].to_csv(index=False).encode()))
        sources = {
            "Campaign": (made["table"], file, ["subgroups", "policy"]),
            "Health": (made["model"].table, None, ["graph", "model"]),
            "Emergency": (made["log"].events, None, ["log"]),
            "Glucose": (made["causes"].recording.table, None, ["causes"]),
        }
        for name, (table, upload, kinds) in sources.items():
            dataset = datasets.use(desk, datasets.Dataset(name, desk.keep(table), upload))
            for kind in kinds:
                page = page_for(kind)
                title = title_of(made[kind])
                datasets.add_result(desk, dataset.id, all_pages()[page].opens[kind], handles[kind], page, title)
        subgroup_list.edit(desk, handles["subgroups"], {OWN_RULE: "Older"})
        with transfer.export(desk, desk.handles(), datasets.listed(desk)) as exported:
            return exported.read()


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(export())
