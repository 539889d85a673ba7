"""Fits the weights of retrieval/subgraph.py on every third photo of cmp-train, and prints them.

python -m training.subgraph --data DIR
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.find_in import break_even, tasks
from retrieval.subgraph import WEIGHTS, propose
from training.sets import read_set


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds cmp-train")
    rows, answers, wanted = [], [], 0
    for task in tasks(read_set(parser.parse_args().data / "cmp-train")[::3]):
        boxes, evidence = propose(task.picture, task.crop, task.size)
        counted, right = task.judge(boxes)
        rows.append(evidence[counted])
        answers.append(right)
        wanted += len(task.others)
    evidence, right = np.concatenate(rows), np.concatenate(answers)
    model = LogisticRegression(C=3, max_iter=1000).fit(evidence, right)
    share, least = break_even(model.predict_proba(evidence)[:, 1], right, wanted)
    print("WEIGHTS =", dict(zip(WEIGHTS, model.coef_[0].round(2).tolist(), strict=True)))
    print(f"BIAS = {model.intercept_[0]:.2f}")
    print(f"LEAST_SCORE = {least:.2f}  # precision and recall {share:.0%}")


if __name__ == "__main__":
    main()
