"""The shape of `count`. Airflow imports this whenever it parses a model, so it stays light."""

from pydantic import Field

from pagemodel.steps import ElementStep


class Count(ElementStep):
    """Sets a field to the number of matches, which may be 0."""

    command = "count"
    only_reads = True
    passes_page_on = True

    name: str = Field("count", alias="as")

    @property
    def sets_fields(self) -> dict[str, str]:
        return {self.name: "int"}
