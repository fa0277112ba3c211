"""Types rows into an exported workbook in LibreOffice, and prints the results as JSON.

Run it with a Python that has LibreOffice's `uno`, the workbook as its argument, and the rows as
JSON on its input.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import uno


def connected(pipe: str) -> Any:
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(600):
        try:
            remote = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return remote.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except uno.getClass("com.sun.star.connection.NoConnectException"):
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


def results(book: Any, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    sheet = book.Sheets.getByName("Model")
    labels = [cell for (cell,) in sheet.getCellRangeByName("A1:A2000").getDataArray()]
    first, second = labels.index("Result") + 1, labels.index("Input") + 1
    inputs = [label for label in labels[second:] if label]
    outputs = sheet.getCellRangeByPosition(0, first, 1, second - 3)
    found = []
    for row in rows:
        book.enableAutomaticCalculation(False)  # until the whole row is typed
        for place, name in enumerate(inputs, start=second):
            cell = sheet.getCellByPosition(1, place)
            if row[name] is None:
                cell.clearContents(7)  # numbers, dates and text
            else:
                (cell.setString if isinstance(row[name], str) else cell.setValue)(row[name])
        book.enableAutomaticCalculation(True)
        found.append(dict(outputs.getDataArray()))
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        profile, name = Path(scratch).as_uri(), Path(scratch).name
        options = [f"-env:UserInstallation={profile}", f"--accept=pipe,name={name};urp;"]
        with subprocess.Popen(["soffice", "--headless", *options], stdout=subprocess.DEVNULL):
            desktop = connected(name)
            try:
                book = desktop.loadComponentFromURL(Path(sys.argv[1]).as_uri(), "_blank", 0, ())
                print(json.dumps(results(book, json.load(sys.stdin))))
                book.close(True)
            finally:
                desktop.terminate()
