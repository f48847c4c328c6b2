"""The queue of the scripts written by hand."""

import asyncio


async def crawl(start, visitors):
    """Has one of the visitors open each address once. A visitor gives the addresses that its page leads to."""
    queue = asyncio.Queue()
    queue.put_nowait(start)
    seen = {start}

    async def work(visit):
        while True:
            for link in await visit(await queue.get()):
                if link not in seen:
                    seen.add(link)
                    queue.put_nowait(link)
            queue.task_done()

    async with asyncio.TaskGroup() as group:
        workers = [group.create_task(work(visit)) for visit in visitors]
        await queue.join()
        for worker in workers:
            worker.cancel()
