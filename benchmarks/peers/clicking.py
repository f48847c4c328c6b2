"""Item, Back, item, by hand. Each of the pages in flight takes its share of the list's pages."""

APPS = ("app", "button")


async def click_through(page, kind, share, shares, read):
    items = page.locator("button.item")
    number = 0
    await items.first.wait_for()
    while True:
        for position in range(await items.count() if number % shares == share else 0):
            await items.nth(position).click()
            await page.wait_for_selector(".stock")
            yield await page.evaluate(read)
            if kind == "button":
                await page.click("button.back")
            else:
                await page.go_back()
            await items.first.wait_for()
        if not await page.locator("button.next").count():
            return
        first = await items.first.get_attribute("value")
        await page.click("button.next")
        await page.wait_for_selector(f'button.item[value="{first}"]', state="detached")
        number += 1
