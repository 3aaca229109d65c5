import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from nezaket.tables.labelled import read_labelled
from nezaket.tables.table import ReadOptions
from support import POLITE, RUDE, numbered, read_csv, serving, write_csv

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1"> şerefsiz'
QUIET = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser, url):
    page, errors = browser.new_page(locale="en-GB"), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or errors.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert not errors


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    target = download.value.path().with_suffix(".csv")
    download.value.save_as(target)
    return target


def test_typing_a_text_in_both_languages(page):
    page.get_by_label("Try a text").fill(f"😀 {RUDE}")
    expect(page.locator("#verdict mark")).to_have_text("Salak")
    page.get_by_role("button", name="Türkçe").click()
    expect(page.locator("#verdict")).to_contain_text("Saldırgan")
    expect(page.locator("html")).to_have_attribute("lang", "tr")


def test_reviewing_a_file_by_keyboard(page, tmp_path):
    rows = [["no", "Yorum"], ["01", POLITE], ["02", MARKUP], ["03", "=1+1"]]
    page.set_input_files("#file", write_csv(tmp_path / "a.csv", rows, delimiter=";"))
    expect(page.locator("#summary")).to_have_text("a.csv: 3 rows, 1 offensive, 0 corrected")
    expect(page.locator("#rows .text").first).to_have_text(MARKUP)
    assert (page.title(), page.locator("img").count()) == ("Nezaket", 0)

    page.keyboard.press("ArrowDown")
    page.keyboard.press("x")
    expect(page.locator("#summary")).to_contain_text("0 offensive, 1 corrected")
    page.get_by_label("Search").fill("YURUYUSE")
    expect(page.locator("#rows .text")).to_have_text([POLITE])

    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()

    corrections = read_labelled(downloaded(page, "Download corrections"), ReadOptions())
    assert (corrections.texts, corrections.offensive) == ([MARKUP], [False])
    results = [
        (row["no"], row["Yorum"], row["label"])
        for row in read_csv(downloaded(page, "Download results"))
    ]
    assert results == [("01", POLITE, "NOT"), ("02", MARKUP, "NOT"), ("03", "'=1+1", "NOT")]


def test_a_dropped_file_with_two_likely_columns(page):
    dropped = page.evaluate_handle(
        """(content) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([content], "b.csv"));
          return transfer;
        }""",
        f"soru,cevap\nne dersin,{RUDE}\n",
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    page.get_by_label("Which column").select_option(label="cevap")
    page.get_by_role("button", name="Use").click()
    expect(page.locator("#rows mark")).to_have_text("Salak")


def test_correcting_a_model_of_three_labels(page, topics_url, tmp_path):
    page.goto(topics_url)
    page.set_input_files("#file", write_csv(tmp_path / "a.csv", [["text"], ["hakem penaltı"]]))
    page.locator("#rows").get_by_role("button", name="spor").click()
    expect(page.locator("#threshold")).to_be_hidden()
    corrections = read_csv(downloaded(page, "Download corrections"))
    assert corrections == [{"text": "hakem penaltı", "label": "yemek"}]


def test_a_bad_file_shows_the_reason(page, tmp_path):
    page.set_input_files(
        "#file", write_csv(tmp_path / "a.csv", [["id", "text"], [1, "a"], [2, "b", "c"]])
    )
    expect(page.get_by_role("alert")).to_contain_text("line 3 has 3 cells")


def test_fifty_thousand_rows_on_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_input_files("#file", write_csv(tmp_path / "a.csv", numbered(50_000)))
    expect(page.locator("#progress")).to_be_visible()
    expect(page.locator("#summary")).to_contain_text("50,000 rows", timeout=240_000)
    page.locator("#threshold").fill("1")
    expect(page.locator("#summary")).to_contain_text(" 0 offensive")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#place")).to_have_text("51–100 / 50,000")
    assert page.locator("#rows li").count() == 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_asks_for_the_key(page):
    with serving("--api-key", "secret") as (_, url):
        page.goto(url)
        page.get_by_label("API key").fill("secret")
        page.keyboard.press("Enter")
        page.get_by_label("Try a text").fill(RUDE)
        expect(page.locator("#verdict")).to_contain_text("Offensive")


def test_the_api_docs_render_offline(page, url):
    page.goto(f"{url}/docs")
    expect(page.get_by_text("/v1/moderations")).to_be_visible(timeout=30_000)
