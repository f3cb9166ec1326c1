"""tropism convert --format minari."""

from tropism.dataset import Dataset
from tropism.jobs import Reply


def run(dataset: str, out: str, overwrite: bool) -> Reply:
    data = Dataset.load(dataset)
    folder = data.save_minari(out, overwrite=overwrite)
    return {
        "dataset": str(folder),
        "transitions": data.transitions,
        "text": f"wrote {folder}: {data.transitions} transitions",
    }
