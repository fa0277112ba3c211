import base64
import re
from pathlib import Path
from xml.etree import ElementTree

from surrogate import Real, Study
from surrogate.report import write_report


def test_names_in_any_script_reach_the_charts_as_text():
    study = Study({"x": Real(0, 1)}, budget=3, objectives={"学習率": "min", "$a$ <b>\x01": "min"})
    for trial in study.ask(3):
        study.tell(trial, {"学習率": trial.params["x"], "$a$ <b>\x01": -trial.params["x"]})
    write_report(study, study.result(), page := Path("tuning.html"))
    front = re.search('base64,([^"]*)', page.read_text(encoding="utf-8"))[1]
    texts = set(ElementTree.fromstring(base64.b64decode(front)).itertext())
    assert {"学習率", "$a$ <b>\ufffd"} <= texts
