import socket

import pytest
import urllib3

from pagemodel.stack.demo.first_run import install_model
from pagemodel.stack.demo.shop import demo_shop


@pytest.fixture
def shop():
    with demo_shop(0, clock=lambda: 1_800_000_000) as shop:
        yield shop


def get(shop, path):
    return urllib3.request("GET", shop.url + path)


def prices(shop):
    categories = get(shop, "api/shop").json()["categories"]
    pages = [get(shop, f"api/category/{each['slug']}?page={page}").json() for each in categories for page in (1, 2)]
    return {product["sku"]: product["cents"] for page in pages for product in page["products"]}


def test_two_of_the_sixty_prices_change_every_minute(shop):
    before = prices(shop)
    assert len(before) == 60
    for _ in range(31):
        urllib3.request("POST", shop.url + "api/clock?minutes=1")
        after = prices(shop)
        assert len(after.items() - before.items()) == 2
        before = after


def test_prices_depend_on_the_clock_alone(shop):
    shop.advance(10)
    with demo_shop(0, clock=lambda: 1_800_000_600) as later:
        assert prices(later) == prices(shop)


def test_a_page_is_empty_until_its_script_has_run(shop):
    page = get(shop, "product/LIG-101")
    assert page.status == 200
    assert b"Lamp" not in page.data


@pytest.mark.parametrize("path", ["product/nothing", "category/nothing", "api/category/decor?page=3"])
def test_what_is_not_there_is_not_found(shop, path):
    assert get(shop, path).status == 404


def test_the_model_follows_the_shop_to_another_port_and_keeps_edits(tmp_path):
    install_model(tmp_path, "http://127.0.0.1:8765/")
    model = tmp_path / "demo_shop.yaml"
    model.write_text(model.read_text() + "retries: 5\n")
    with socket.create_server(("127.0.0.1", 0)) as taken, demo_shop(taken.getsockname()[1]) as shop:
        install_model(tmp_path, shop.url)
        assert get(shop, "").status == 200
    assert f"input: {shop.url}\n" in model.read_text()
    assert "retries: 5" in model.read_text()
