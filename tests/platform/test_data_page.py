import pandas as pd
from playwright.sync_api import expect

from causalprism_dash.app.page import all_pages
from causalprism_dash.workspace import datasets

CSV = "id;age;city;score\n007;34;Köln;1,5\n008;-1;<b>Bonn</b>;2,5\n009;51;Köln;\n"


def upload(page, name, text):
    page.get_by_label("Drop a file here").set_input_files({"name": name, "mimeType": "", "buffer": text.encode()})


def test_an_upload_is_previewed_and_can_be_read_in_another_way(dashboard, accessible, workspace):
    page = dashboard()
    upload(page, "people.csv", CSV)
    expect(page.get_by_text("3 rows, 4 columns")).to_be_visible()
    expect(page.get_by_role("cell", name="<b>Bonn</b>")).to_be_visible()
    accessible(page)
    page.get_by_role("button", name="change how age is read").click()
    page.get_by_role("textbox", name="Values that mean missing").fill("-1")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_text("34 to 51")).to_be_visible()
    page.reload()
    expect(page.get_by_text("34 to 51")).to_be_visible()
    assert workspace.desk().handles() == datasets.current(workspace.desk()).handles


def test_a_doubt_becomes_a_question_and_a_bad_file_a_message(dashboard):
    page = dashboard()
    upload(page, "empty.csv", "")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    upload(page, "days.csv", "day,sales\n01/02/2024,3\n03/04/2024,5\n")
    expect(page.get_by_text("How should days.csv be read?")).to_be_visible()
    expect(page.get_by_text("day_first")).to_have_count(0)
    page.get_by_role("button", name="The day comes first").click()
    expect(page.get_by_role("cell", name="2024-04-03")).to_be_visible()


def test_another_sheet_can_be_chosen_and_its_doubt_settled(dashboard, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"shop": ["a"], "staff": [3]}).to_excel(book, sheet_name="Shops", index=False)
        pd.DataFrame({"day": ["03/04/2024"], "sales": [5]}).to_excel(book, sheet_name="Sales", index=False)
    page = dashboard(tmp_path / "book.xlsx")
    page.get_by_role("combobox", name="Sheet").select_option("Sales")
    page.get_by_role("button", name="The month comes first").click()
    expect(page.get_by_role("cell", name="2024-03-04")).to_be_visible()
    expect(page.get_by_role("combobox", name="Sheet")).to_have_value("Sales")


def test_every_page_has_a_state_without_data_and_the_back_button_works(dashboard, accessible):
    page = dashboard(at="nowhere")
    page.get_by_role("link", name="Choose data").click()
    page.get_by_role("button", name="Use the dark theme").click()
    for about in all_pages().values():
        page.get_by_role("link", name=about.label, exact=True).click()
        expect(page.get_by_role("heading", name=about.question)).to_be_visible()
        expect(page.get_by_text("No data yet")).to_have_count(int(about.needs != "nothing"))
    accessible(page)
    page.go_back()
    expect(page.get_by_text("No data yet")).to_be_visible()
