"""`pagemodel demo`."""

import time

from pagemodel.cli._up import DEFAULT_PORT, Port, Workers, plain_console, show_access, started_stack, until_interrupted
from pagemodel.errors import UsageError
from pagemodel.settings import settings


def demo(port: Port = DEFAULT_PORT, workers: Workers = None) -> None:
    """Start everything, crawl a bundled shop through Airflow and show the records. Runs until interrupted."""
    from pagemodel.stack.demo.first_run import DAG_ID, MODEL, follow_run, install_model, show_records
    from pagemodel.stack.demo.later_runs import show_changed_prices, show_held_run
    from pagemodel.stack.demo.shop import demo_shop
    from pagemodel.stack.stack_lock import refuse_if_up

    console = plain_console()
    models = settings.home / "demo-models"
    refuse_if_up(settings.home)  # before the model of a running demo is pointed at another port
    with until_interrupted(), demo_shop() as shop:
        install_model(models, shop.url)
        with started_stack(console, models, port, workers) as stack:
            if DAG_ID not in [dag["dag_id"] for dag in stack.api.dags()]:
                raise UsageError(f"{models / MODEL}.yaml gave no DAG. Mend it, or delete it to get the original back.")
            console.print(f"\nCrawling the demo shop at {shop.url} as the DAG {DAG_ID}", style="bold")
            console.print(f"Watch it at {stack.url}, as {stack.username} with the password {stack.password}")
            began = time.monotonic()
            stack.api.unpause(DAG_ID)
            if follow_run(console, stack.api, stack.api.trigger(DAG_ID)):
                console.print(f"The run succeeded in {time.monotonic() - began:.0f} s.")
                show_records(console, stack.database_url)
                show_held_run(console, stack, shop)
                show_changed_prices(console, stack, shop)
            else:
                console.print(f"The run failed. Its tasks' logs are at {stack.url}/dags/{DAG_ID}", style="red")
            show_access(console, stack)
            stack.serve_forever()
