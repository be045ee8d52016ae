"""The pages in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from study.folder.links import study_links
from study.records import Layout
from study.store.judgments import answer_table
from study.tasks.sentiment import SENTIMENT

AWKWARD = '<script>alert(1)</script> {{7*7}} ${word} &amp; a, "b"\nありがとー😀 ' + "x" * 90


def press(page, *keys):
    """Press keys, of which the last leads to another page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def click(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def test_a_whole_session_by_keyboard(designed_study, hosted, page):
    study = designed_study(texts=[AWKWARD] * 3, checks=0, practice=0, layout=Layout.POOLED, words=5)
    sizes, errors = [], []
    page.on("response", lambda response: sizes.append(int(response.headers["content-length"])))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(hosted(study))
    assert sum(sizes) < 50_000
    press(page, "Tab", "Enter")
    press(page, "Enter")
    assert page.locator("blockquote").text_content() == AWKWARD
    press(page, "n", "1", "3", "9", "3", "Enter")
    assert page.reload().request.method == "GET"
    press(page, "2", "n", "Enter")
    press(page, "Tab", "Tab", "Space", "Enter")
    assert page.locator(".code").is_visible()
    assert answer_table(study.database)["ticks"].tolist() == ["100000001", "000000000", "010000000"]
    assert errors == []


def test_without_javascript(designed_study, hosted, browser):
    study = designed_study(texts=1, task=SENTIMENT, practice=0)
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(hosted(study))
        click(page, "I agree")
        click(page, "Start")
        page.get_by_label("neutral").check()
        click(page, "Next")
        assert page.locator(".code").is_visible()
    assert study.ledger().votes["vote"].tolist() == ["neutral"]


@pytest.mark.parametrize(("language", "scheme", "width"), [("en", "light", 1200), ("ja", "dark", 360)])
def test_every_page_fits_and_passes_axe(designed_study, hosted, page, language, scheme, width):
    study = designed_study(texts=[AWKWARD] * 2, checks=0, practice=1, language=language, model_written=True)
    page.set_viewport_size({"width": width, "height": 740})
    page.emulate_media(color_scheme=scheme)

    def check():
        violations = Axe().run(page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.goto(address := hosted(study))
    check()
    press(page, "Tab", "Enter")
    check()
    press(page, "Enter")
    press(page, *"1234567890", "Enter")
    press(page, "Enter")
    check()  # the practice item's answer
    press(page, "Enter")
    press(page, "1", "Enter")
    press(page, "Enter")
    page.keyboard.press("2")
    check()  # an item, with a warning and a tick
    with page.expect_navigation():
        page.locator("[value=report]").click()
    check()
    page.goto(study_links(study, address).owner)
    check()


def test_back_button_two_tabs_and_a_closed_tab(designed_study, hosted, page):
    study = designed_study(checks=0, practice=0)
    page.goto(address := hosted(study))
    click(page, "I agree")
    press(page, "Enter")
    press(page, "1", "Enter")
    press(page, "2", "Enter")
    page.go_back()
    assert page.title() == "Text 3 of 6"
    other = page.context.new_page()
    other.goto(address)
    press(other, "3", "Enter")
    press(page, "3", "Enter")
    assert page.title() == other.title() == "Text 4 of 6"
    assert [ticks.index("1") for ticks in answer_table(study.database)["ticks"]] == [0, 1, 2]


def test_a_double_click_on_skip_leaves_the_next_text_alone(designed_study, hosted, page):
    study = designed_study(checks=0, practice=0)
    page.goto(hosted(study))
    click(page, "I agree")
    click(page, "Start")
    skip = page.get_by_role("button", name="Skip").bounding_box()
    click(page, "Skip")
    # On a slow machine the guard would be over before the second click.
    page.evaluate("""() => document.querySelectorAll(".minor, main").forEach((part) => {
        part.style.animationPlayState = "paused";
        part.style.animationDuration = "100s";
    })""")
    page.mouse.click(skip["x"] + 5, skip["y"] + 5, click_count=2)
    page.keyboard.press("1")
    press(page, "Enter")
    assert answer_table(study.database)["status"].tolist() == ["skipped", "counted"]


def test_a_phone_shows_every_code_and_flag_on_the_dashboard(designed_study, hosted, visit, page):
    study = designed_study(report={"min_seconds": 600})
    code = visit(study, "?PROLIFIC_PID=" + "5f" * 12).begin().finish().code
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(study_links(study, hosted(study)).owner)
    assert page.locator(".workers").get_by_text(code).is_visible()
    assert page.locator(".workers").get_by_text("too fast").is_visible()
    cut = (
        "[...document.querySelectorAll('html, .scrolling')].filter(e => e.scrollWidth > e.clientWidth).length"
    )
    assert page.evaluate(cut) == 0


def test_ticks_outlive_a_network_cut_and_a_look_at_the_previous_answer(
    designed_study, hosted, page, monkeypatch
):
    monkeypatch.setattr("annotate.judge.pages._RETURN_SECONDS", 0)
    study = designed_study(texts=2, checks=0, practice=0)
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(body="A stand-in for Prolific"))
    page.goto(hosted(study) + "?PROLIFIC_PID=p1&SESSION_ID=s1")
    click(page, "I agree")
    click(page, "Start")
    page.keyboard.press("2")
    failures = [lambda route: route.abort(), lambda route: route.fulfill(status=502, body="Bad gateway")]
    page.route("**/judge/*", lambda route: failures.pop()(route) if failures else route.continue_())
    while failures:
        page.keyboard.press("Enter")
        page.get_by_text("your choices are still here").wait_for()
    press(page, "Enter")
    # What the N key sends on an Arabic keyboard.
    page.dispatch_event("body", "keydown", {"key": "ى", "code": "KeyN"})
    for link in ("Change previous answer", "Keep it as it was"):
        with page.expect_navigation():
            page.get_by_text(link).click()
    assert page.get_by_label("None of these").is_checked()
    page.keyboard.press("Enter")
    page.wait_for_url("**/submissions/complete?cc=*")
    assert answer_table(study.database)["ticks"].tolist() == ["0100000000", "0000000000"]


def test_a_long_word_is_not_broken_on_a_phone(designed_study, hosted, page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(hosted(designed_study(checks=0, practice=0)))
    click(page, "I agree")
    click(page, "Start")
    word = page.locator(".words span").first
    one_line = word.bounding_box()["height"]
    word.evaluate("span => span.textContent = 'electrodomésticos'")
    assert word.bounding_box()["height"] == one_line
    assert word.evaluate("span => span.scrollWidth <= span.clientWidth")
    word.evaluate("span => span.textContent = 'x'.repeat(90)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
