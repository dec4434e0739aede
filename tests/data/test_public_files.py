import pandas as pd
import pytest

import causalprism_dash as cp

SHAPES = {
    "bank/bank-full.csv": (45_211, 17),
    "causalprism/bank_campaign.csv": (11_162, 21),
    "causalprism/default_of_credit_card_clients_20w.csv": (29_478, 27),
    "causalprism/dowhy_ihdp.csv": (747, 31),
    "causalprism/sys_data6.csv": (4_000, 106),
    "credit/UCI_Credit_Card.csv": (30_000, 25),
    "diabetes/diabetes.csv": (768, 9),
    "energy/ENB2012_data.xlsx": (768, 10),
    "eventlogs/running-example.csv": (42, 9),
    "eventlogs/sepsis.csv": (15_214, 34),
    "finance/manyinputs_returns30007000_header.csv": (4_000, 25),
    "hillstrom/hillstrom.csv": (64_000, 12),
    "housing/boston-housing.continuous.txt": (506, 14),
    "lalonde/lalonde.tab": (614, 9),
    "lalonde/nsw_dw.dta": (445, 11),
    "sachs/sachs.2005.continuous.txt": (7_466, 11),
    "twins/Twin_data.csv.gz": (11_400, 32),
    "twins/twins.csv": (11_984, 82),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape_and_numbers(public_data, name):
    table = cp.read_table(public_data / name)
    assert table.shape == SHAPES[name]
    assert "notes" not in table.attrs
    if name.endswith((".csv", ".txt", ".gz")):
        separator = "\t" if name.endswith(".txt") else ";" if "bank/" in name or "sepsis" in name else ","
        plain = pd.read_csv(public_data / name, sep=separator).set_axis(table.columns, axis=1).select_dtypes("number")
        pd.testing.assert_frame_equal(table[plain.columns], plain, check_dtype=False)


def test_row_names_are_no_column(public_data):
    table = cp.read_table(public_data / "lalonde/lalonde.tab")
    assert table.loc["NSW1", ["treat", "age", "race", "re78"]].tolist() == [1, 37, "black", 9930.046]


def test_a_case_called_na_stays_and_other_na_is_missing(public_data):
    table = cp.read_table(public_data / "eventlogs/sepsis.csv")
    assert table["case_id"].nunique() == 1_050
    assert table["crp"].dtype == float
    assert table["diagnose"].isna().mean() > 0.9


def test_names_lose_their_quotes(public_data):
    assert cp.read_table(public_data / "twins/Twin_data.csv.gz").columns[-1] == "outcome(t=1)"


def test_a_file_without_names_is_refused_until_told(public_data):
    with pytest.raises(cp.AmbiguousFile, match="header=False"):
        cp.read_table(public_data / "ihdp/ihdp_npci_1.csv")
    assert cp.read_table(public_data / "ihdp/ihdp_npci_1.csv", header=False).shape == (747, 30)
