import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    from playwright import sync_api

    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def show(project, browser):
    """Opens the project's HTML report. The test fails if the page has an error, opens an alert or asks for anything."""
    troubles = []
    page = browser.new_page()
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/r.html") or troubles.append(request.url))

    def open_report(content, *options, command="validate"):
        if content is not None:
            project.write("s.checks.json", content)
        project.command(command, "--report=r.html", *options)
        page.goto("about:blank")
        page.goto((project.path / "r.html").as_uri())
        return page

    yield open_report
    page.close()
    assert troubles == []
