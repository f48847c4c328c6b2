"""Small paged sites, and the model that reads them."""

from shops import in_layout

INTRODUCTION = "They come in their usual order. " * 5
NEXT = "<a class=next HREF>Next</a>"


def model(pager, extra="", each="li"):
    steps = f"[{{goto: '${{input}}'}}, {{paginate: {{{pager}}}}}, {{each: {each}}}, {{extract: {{n: {{type: int}}}}}}]"
    return f"timeout: 2s\nretries: 0\n{extra}\nsteps: {steps}"


def rows(page):
    return "<ul>" + "".join(f"<li>{page * 3 + n}" for n in range(3)) + "</ul>"


def paged(control, shown=lambda page: page, instead=None):
    """Pages count from 0. `instead` has the answers that replace some of them."""

    def respond(visit):
        page = int(visit.query.get("p", 0))
        if instead and page in instead:
            return instead[page]
        after = control(page).replace("HREF", f'href="?p={page + 1}"')
        return in_layout(f"<h1>Numbers</h1><p>{INTRODUCTION}</p>{rows(shown(page))}{after}", "Numbers")

    return {"/": respond}
