import shutil

import pytest
from judging import answers, record, rubric_suite
from playwright import sync_api
from support import check, example, mutation, rule, shipped
from test_reports import nasty_suite

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture
def show(project):
    """Opens a suite's report. The test fails if the page has an error, opens an alert or asks for anything."""
    troubles = []
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.endswith("/r.html") or troubles.append(request.url))

        def open_report(content, *options):
            project.write("s.checks.json", content)
            project.command("validate", "--report=r.html", *options)
            page.goto((project.path / "r.html").as_uri())
            return page

        yield open_report
        browser.close()
    assert troubles == []


def test_cells_open_by_mouse_and_keyboard_and_filters_narrow(show):
    page = show(shipped("worked-example.json"), "--pressure")
    assert [text.split()[0] for text in page.locator("h3").all_inner_texts()] == [
        "Verdicts",
        "Matrix",
        "Pressure",
        "Coverage",
        "Findings",
    ]
    page.get_by_label("https-only on plain-http@good-arxiv: kills").click()
    shown = page.locator("dialog").inner_text()
    assert all(
        part in shown
        for part in ("has no text that matches", '-> "http://rss', '+   "url": "http://rss', '"access_method": "rss"')
    )
    for key in ("Escape", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.locator("dialog h2").inner_text() == "access-method-known on unknown-access@good-releases"
    page.keyboard.press("Escape")
    page.select_option("[name=verdict]", "revise")
    page.select_option("[name=show]", "problems")
    assert page.locator(".grid td button").all_inner_texts() == ["○"]


def test_themes(show):
    page = show(shipped("worked-example.json"))
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.select_option("#theme", "light")
    assert page.evaluate(background) == light


def test_markup_is_shown_as_text(show):
    page = show(nasty_suite())
    page.locator(".grid td button").last.click()
    assert "<img src=x onerror=alert(1)>" in page.locator("dialog").inner_text()
    assert page.locator("img").count() == 0


def test_judges_and_review_are_shown(project, show):
    record(project, answers("one", "m1") + answers("two", "m2"))
    page = show(rubric_suite(), "--require-review")
    assert [text.split()[0] for text in page.locator("h3").all_inner_texts()][2:4] == ["Judges", "Review"]


def test_164_000_cells_are_paged(show):
    page = show(
        {
            "checks": [check(f"c{at}", rule("present", f"f{at}")) for at in range(40)],
            "known_good": [example(f"g{at}", {f"f{field}": at for field in range(40)}) for at in range(50)],
            "known_bad": [example(f"b{at}", {"n": at}) for at in range(50)],
            "mutations": [
                mutation(f"m{at}", {"op": "clear", "path": f"f{at % 40}"}, [f"c{at % 40}"]) for at in range(80)
            ],
        }
    )
    assert page.locator("output").inner_text() == "1 to 100 of 4100 cases"
    assert page.locator(".grid td").count() == 4000
    page.fill("[name=case]", "m79@g49")
    page.get_by_label("c39 on m79@g49: kills").click()
    assert "f39: is empty" in page.locator("dialog").inner_text()
