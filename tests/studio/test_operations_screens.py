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
    browser.click("Publish")
    browser.sees("29 removed")
    browser.sees("Not delivered, and still owed")
    browser.find(".badge", "undelivered")
    browser.click("shop")
    browser.click("Pause")
    browser.find(".badge", "paused")
    browser.click("More")
    browser.click("Delete…")
    browser.click("Delete", "dialog button")
    browser.sees("Deleted, with their history")
    assert (history.keys, list(studio.host.folder.iterdir())) == ("1", [])


def test_a_run_that_never_began_leads_to_the_log(studio, browser):
    studio.host.dag_runs["first"] = "failed"
    browser.open("/dags/pagemodel.shop/runs/first")
    assert browser.find("a", "log of plan").get_attribute("href").endswith("/runs/first/tasks/plan")
