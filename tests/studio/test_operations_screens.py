from selenium.webdriver.support.select import Select

from databases import History, items

MODEL = "description: <img src=x>\nsteps: [{goto: '%s'}, {each: li}, {extract: {name: '.'}}]"


def test_from_the_list_to_a_csv(studio, browser, serve, tmp_path):
    studio.write("shop", MODEL % serve({"/": "<ul><li>&lt;b&gt;one</li><li>two</li></ul>"}).url)
    studio.write("other", "steps: 1")
    browser.download_to(tmp_path)
    browser.open("/")
    browser.sees("other.yaml:1")
    browser.find("input").send_keys("sho")
    assert [row.text.split("\n")[:2] for row in browser.all("tbody tr")] == [["shop", "<img src=x>"]]

    browser.click("Run")
    browser.sees("Waiting for Airflow")
    plan = studio.run("shop", dag_run_id=next(iter(studio.host.dag_runs)))
    browser.find("td", "<b>one")
    browser.click("Download CSV")
    file = tmp_path / f"shop-{plan.run}.csv"
    browser.until(file.exists)
    assert file.read_text("utf-8-sig").split() == ["name", "<b>one", "two"]


def test_a_held_run_is_accepted_and_its_model_deleted(studio, browser, database):
    studio.write("shop", MODEL % "https://shop.example/")
    history = History(database, "shop")
    history.run(items(*range(30)))
    history.run(items(1), top="key: id\ndeliver: {folder: lake}")
    for path, shown in ((f"/runs/{history.plan.run}", "Held back"), ("/models/shop", "Search records")):
        browser.open(path, "viewer")
        browser.sees(shown)
        assert not [button.text for button in browser.all("button")]

    browser.open(f"/runs/{history.plan.run}")
    browser.click("Accept")
    browser.find("dialog", "has 30 records now, and will have 1.")
    assert len(browser.all("dialog tbody tr")) == 10
    browser.click("Store its records")
    browser.sees("29 removed")
    browser.sees("Not delivered, and still owed")
    browser.find(".badge", "undelivered")
    browser.click("shop")
    browser.sees("Only when started")
    assert "Pause" not in [button.text for button in browser.all("button")]
    browser.click("Change…")
    Select(browser.find("select[name=preset]")).select_by_visible_text("Every day")
    browser.click("Save", "dialog button")
    browser.sees("At 06:00, every day (UTC)")
    browser.click("Pause")
    browser.find(".badge", "paused")
    browser.click("More")
    browser.click("Delete…")
    browser.click("Delete", "dialog button")
    browser.sees("Deleted, with their history")
    assert (history.keys, list(studio.host.folder.iterdir())) == ("1", [])


def test_from_a_model_that_needs_somebody_to_its_lists_and_its_changes(studio, browser, serve, tmp_path):
    def page(price, *more):
        return "".join(f"<li><b>{name}</b><i>now {price} €</i></li>" for name in range(60)) + "".join(more)

    site = serve({"/": page(5)})
    text = f"key: id\nretries: 0\nsteps:\n- goto: {site.url}\n- each: li\n- extract: {{id: b, price: i}}"
    studio.run("calm", text)
    studio.run("shop", text)
    site.routes["/"] = page(7, "<li><b>no price</b></li>")
    plan = studio.run("shop")
    browser.download_to(tmp_path)
    browser.open("/")
    browser.sees("1 model needs you")
    assert "could not be read" in browser.find(".concern", "shop").text
    assert browser.find(".concern .button").get_attribute("href").endswith(f"{plan.run}/failures")

    browser.open(f"/runs/{plan.run}")
    browser.find(".lists", "Read 61 items")
    browser.click("See the changes")
    browser.click("Next")
    browser.sees("51 to 60 of 60")
    assert (browser.find("tbody tr").text, browser.find("del").text) == ("50 price now 5 € now 7 €", "5")
    browser.click("Download CSV")
    browser.until((tmp_path / f"shop-{plan.run}-changes-partial.csv").exists)


def test_a_run_that_never_began_leads_to_the_log(studio, browser):
    studio.host.dag_runs["first"] = "failed"
    browser.open("/dags/pagemodel.shop/runs/first")
    assert browser.find("a", "log of plan").get_attribute("href").endswith("/runs/first/tasks/plan")
