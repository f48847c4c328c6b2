"""From Airflow's own pages, with a mouse and a keyboard only."""

import csv
from urllib.parse import quote

import pytest
from selenium.webdriver import Keys

from editing import Person
from newsrooms import Blog
from pagemodel.stack._ports import free_port
from pagemodel.stack.demo._catalogue import PRODUCTS
from pagemodel.stack.demo.shop import demo_shop
from scheduler import until
from studios import opened_browser


@pytest.fixture
def person(airflow, webdriver, tmp_path):
    with opened_browser(webdriver, airflow.stack.url) as browser, opened_browser(webdriver, "") as twin:
        cookie = {"name": "_token", "value": airflow.api.token(), "url": browser.url, "path": "/"}
        browser.driver.execute_cdp_cmd("Network.setCookie", cookie)
        browser.download_to(tmp_path)
        yield Person(browser, twin.driver)


@pytest.mark.long
def test_a_model_of_the_demo_shop_takes_twelve_clicks_at_most(airflow, person, tmp_path):
    browser = person.browser
    with demo_shop(free_port(), clock=lambda: 0) as shop:
        browser.open("/")
        person.click("Studio")
        browser.driver.switch_to.frame(browser.find("iframe"))
        person.click("New model")
        browser.find(".start input")
        person.type(shop.url, Keys.ENTER)
        person.pick("nav a")
        person.click("Open each of 4 links")
        person.sees_page("/category/")
        person.pick("button.next")
        person.takes("This leads to the next page")
        person.pick(".grid h3", 5)
        person.click("Open each of 8 links")
        person.sees_page("/product/")
        for thing in ("h1", "article .price"):
            person.pick(thing)
            person.takes("Extract")
        person.click("Run now")
        browser.find("dialog")
        person.type("clicked_shop", Keys.ENTER)
        browser.until(lambda: browser.all("[data-status=success]"), 300)
        person.click("Download CSV")
        [file] = until(lambda: list(tmp_path.glob("*.csv")))
        prices = {product.sku: product.cents_at(0) / 100 for product in PRODUCTS}

    assert person.clicks <= 12
    rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    assert sorted((row["url"], row["title"], float(row["price"])) for row in rows) == sorted(
        (f"{shop.url}product/{product.sku}", product.name, prices[product.sku]) for product in PRODUCTS
    )
    assert "key: [url]" in (airflow.stack.models / "clicked_shop.yaml").read_text()


@pytest.mark.long
def test_a_news_robot_is_made_from_an_address_with_its_progress_in_view(airflow, person):
    browser = person.browser
    with Blog(stories=8) as blog:
        browser.open("/")
        person.click("Studio")
        browser.driver.switch_to.frame(browser.find("iframe"))
        person.click("New news robot")
        browser.find(".address input").send_keys(blog.url, Keys.ENTER)
        browser.find(".job", "Reading page")  # so none of Airflow's middleware holds the events back
        if "/robots/new" in browser.driver.current_url:  # an older Airflow keeps no address of its frame
            browser.driver.refresh()
            browser.driver.switch_to.frame(browser.find("iframe"))
            browser.sees("“Looking for articles…” was stopped")
            person.click("Find its articles")  # at the address that was kept
        browser.until(lambda: browser.all(".keeping"), 120)
        person.click("Save and run")
        browser.until(lambda: browser.all("[data-status=success]"), 300)
    browser.sees("8 added")  # and not an empty run behind the schedule's first
    assert len(airflow.records("127_0_0_1")) == 8


@pytest.mark.long
def test_from_a_red_task_to_its_screenshot_and_on_to_a_green_run(airflow, person, serve):
    site = serve({"/": '<h1>Lamp</h1><p>Only <b class="cost">19.50</b></p>'})
    airflow.add(
        redesigned=f"""
        engine: browser
        timeout: 1s
        retries: 0
        steps:
          - goto: {site.url}
          - extract:
              price: {{css: .price, type: number}}  # with VAT
        """
    )
    run, browser = airflow.trigger("redesigned"), person.browser
    assert run.wait() == "failed"
    [task] = run.tasks("replay_1", "failed")

    browser.open(f"/dags/{run.dag_id}/runs/{quote(run.id)}/tasks/replay_1/mapped/{task['map_index']}")
    person.click("/failures", "a")  # in the task's log
    browser.until(lambda: browser.driver.window_handles[1:])
    browser.driver.switch_to.window(browser.driver.window_handles[1])
    browser.sees("nothing matches")
    browser.until(lambda: browser.find("img[src$=screenshot]").get_property("naturalWidth"))
    person.click("editor")
    browser.find(".steps .trouble", "nothing matches what was pointed at")
    person.pick(".cost")
    person.takes("Use for price")
    person.click("Run now")
    browser.until(lambda: browser.all("[data-status=success]"), 300)

    assert airflow.records("redesigned") == [{"price": 19.5}]
    assert "{css: .cost, type: number}  # with VAT" in (airflow.stack.models / "redesigned.yaml").read_text()


@pytest.mark.long
def test_the_studio_shares_airflows_login_and_ends_with_it(person):
    browser = person.browser
    browser.open("/")
    browser.sees("Studio")
    browser.open("/pagemodel/")
    browser.find("h1", "Models")

    browser.driver.execute_cdp_cmd("Network.deleteCookies", {"name": "_token", "url": browser.url})
    browser.driver.execute_script("localStorage.clear()")  # where Airflow 3.1.0 keeps it
    browser.open("/pagemodel/")
    browser.until(lambda: "/auth/login" in browser.driver.current_url)
