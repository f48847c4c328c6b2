"""`corpus pages` beside a warcio and BeautifulSoup script, and the memory that a large corpus takes."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from urllib.parse import urljoin

import psutil

sys.path[0] = str(Path(__file__).parents[1] / "tests/support")

PAGEMODEL = str(Path(sys.executable).with_name("pagemodel"))


def plain_script(archive: str, output: str) -> None:
    """With lxml, the fastest parser of BeautifulSoup, and the same language detection as ours."""
    from bs4 import BeautifulSoup
    from warcio.archiveiterator import ArchiveIterator

    from pagemodel.corpus.reading._language import language_of

    with Path(archive).open("rb") as stream, Path(output).open("w") as file:
        for record in ArchiveIterator(stream):
            if record.rec_type != "response" or "html" not in record.http_headers.get_header("Content-Type", ""):
                continue
            url = record.rec_headers["WARC-Target-URI"]
            soup = BeautifulSoup(record.content_stream().read(), "lxml", from_encoding="utf-8")
            text = " ".join((soup.body or soup).get_text(" ").split())
            page = {
                "url": url,
                "captured": record.rec_headers["WARC-Date"],
                "status": int(record.http_headers.get_statuscode()),
                "title": soup.title and soup.title.get_text(),
                "text": text,
                "language": language_of(text),
                "links": list(dict.fromkeys(urljoin(url, str(a["href"])) for a in soup.find_all("a", href=True))),
            }
            file.write(json.dumps(page, ensure_ascii=False) + "\n")


def cpu_seconds(*command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report_memory(*arguments: str) -> None:
    began, peak = time.monotonic(), 0
    process = psutil.Popen([PAGEMODEL, "corpus", *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"corpus {arguments[0]} failed")
    print(f"corpus {arguments[0]}: {time.monotonic() - began:.0f} s, {peak / 1e6:.0f} MB at most, in all processes")


def main() -> None:
    write_warc = import_module("corpora").write_warc
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timed", type=int, default=2000, help="pages of 60 sections to read")
    parser.add_argument("--loaded", type=int, default=100_000, help="pages of 3 sections to load and rank")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"PAGEMODEL_HOME": folder, "PAGEMODEL_CORPUS_URL": f"{folder}/corpora", "OMP_NUM_THREADS": "1"}
        if options.timed:
            archive, output = str(write_warc(Path(folder, "timed.gz"), range(options.timed), 60)), f"{folder}/out.jsonl"
            ours = cpu_seconds(PAGEMODEL, "corpus", "pages", archive, "--output", output)
            plain = cpu_seconds(sys.executable, __file__, "script", archive, output)
            print(f"corpus pages: {ours:.1f} CPU seconds; the script: {plain:.1f}; {plain / ours:.1f} times as fast")
        if options.loaded:
            for part in range(8):
                write_warc(Path(folder, f"{part}.warc.gz"), range(part, options.loaded, 8), 3)
            report_memory("load", "large", f"{folder}/*.warc.gz", "--workers", "2")
            report_memory("ranks", "large")
            report_memory("similar", "large", "https://www.site3.example/page/3")


if __name__ == "__main__":
    if sys.argv[1:2] == ["script"]:
        plain_script(*sys.argv[2:])
    else:
        main()
