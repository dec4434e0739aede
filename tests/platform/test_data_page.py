from playwright.sync_api import expect

CSV = "id;age;city;score\n007;34;Köln;1,5\n008;-1;<b>Bonn</b>;2,5\n009;51;Köln;\n"


def upload(page, name, text):
    page.get_by_label("Drop a file here").set_input_files({"name": name, "mimeType": "", "buffer": text.encode()})


def test_an_upload_is_previewed_and_survives_a_reload(dashboard, accessible):
    page = dashboard()
    upload(page, "people.csv", CSV)
    expect(page.get_by_text("3 rows, 4 columns")).to_be_visible()
    expect(page.get_by_role("cell", name="<b>Bonn</b>")).to_be_visible()
    accessible(page)
    page.reload()
    expect(page.get_by_role("heading", name="people.csv")).to_be_visible()
