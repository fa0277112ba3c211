"""What one wild cell costs."""

from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import main, nrmse, on_all_cores, parts, show
from rbfmo import RBFRegressor


def one_table(path: Path) -> dict[str, Any]:
    X, y, X_test, y_test = parts(pd.read_csv(path).astype(float), 0)
    wild_X, wild_y = X.copy(), y.copy()
    wild_X.iloc[0, X.corrwith(y).abs().argmax()], wild_y.iloc[0] = -999, 9999
    fits = [RBFRegressor(random_state=0).fit(*rows) for rows in ((X, y), (X, wild_y), (wild_X, y))]
    clean, target, cell = (nrmse(fit.predict(X_test), y_test) for fit in fits)
    return {
        "table": path.stem,
        "clean cells taken for wild": sum("far outside" in note for note in fits[0].notes_),
        "9999 as a target": target / clean,
        "-999 in an input": cell / clean,
    }


def wild(data: Path) -> None:
    show(on_all_cores(one_table, [(path,) for path in sorted(data.glob("*.csv"))]))


if __name__ == "__main__":
    main(__doc__, {"wild": wild}, data=True)
