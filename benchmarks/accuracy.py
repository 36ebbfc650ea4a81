"""Accuracy on unseen rows, with default settings. Run: python benchmarks/accuracy.py [--quick]

`--quick` leaves out SVC, which takes some minutes.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from common import DATA, fashion, header, keel, polarity, row, sms, timed
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

import rosenblatt as rb


def accuracies(X, y, unseen, truth):
    return [m.fit(X, y).score(unseen, truth) for m in (rb.Perceptron(), Perceptron(), LinearSVC())]


def show(name, *shares):
    row(name, *(share if isinstance(share, str) else f"{share:.2%}" for share in shares))


def small_tables():
    header("KEEL", "`rb.Perceptron`", "`LogisticRegression`", "`rb.KernelPerceptron`", "`SVC`")
    models = rb.Perceptron(), LogisticRegression(), rb.KernelPerceptron(), SVC()
    found = []
    for name, folds in keel():
        found.append([np.mean([m.fit(*x[:2]).score(*x[2:]) for x in folds]) for m in models])
        show(name, *found[-1])
    show(f"mean of {len(found)}", *np.mean(found, axis=0))


def main():
    small_tables()
    header("data", "`rb.train`", "`rb.Perceptron`", "scikit-learn's `Perceptron`", "`LinearSVC`")
    images, unseen = fashion(), fashion("t10k")
    show("Fashion-MNIST", "", *accuracies(*images, *unseen))

    paths = DATA / "adult.data.gz", DATA / "adult.test.gz"
    train, test = (pd.read_csv(path, header=None, comment="|") for path in paths)
    numeric = list(train.select_dtypes("number"))
    words = [column for column in train.columns[:-1] if column not in numeric]
    coder = make_column_transformer((StandardScaler(), numeric), (OneHotEncoder(), words)).fit(
        train
    )
    found = accuracies(coder.transform(train), train[14], coder.transform(test), test[14].str[:-1])
    show("adult", rb.train(paths[0], test=paths[1]).test_accuracy, *found)

    for name, (texts, y) in ("SMS spam", sms()), ("sentence polarity", polarity()):
        for terms, longest in ("words and pairs", 2), ("words alone", 1):
            found = []
            for seen, held in StratifiedKFold(5, shuffle=True, random_state=0).split(texts, y):
                coder = TfidfVectorizer(ngram_range=(1, longest), sublinear_tf=True).fit(
                    texts[seen]
                )
                A, B = ({"text": texts[rows], "y": y[rows]} for rows in (seen, held))
                own = rb.train(A, test=B).test_accuracy
                found.append(
                    [
                        own,
                        *accuracies(
                            coder.transform(A["text"]), A["y"], coder.transform(B["text"]), B["y"]
                        ),
                    ]
                )
            own, *others = np.mean(found, axis=0)
            show(f"{name}, {terms}", own if longest == 2 else "", *others)

    header("Fashion-MNIST, RBF kernel", "accuracy", "fit, s", "ratio")
    rb.KernelPerceptron().fit(images[0][:3000], images[1][:3000])  # This compiles.
    mine, model = timed(lambda: rb.KernelPerceptron().fit(*images))
    show("`rb.KernelPerceptron()`", model.score(*unseen), f"{mine:.1f}", "")
    if "--quick" not in sys.argv:
        theirs, model = timed(lambda: SVC(C=10).fit(*images))
        show("`SVC(C=10)`", model.score(*unseen), f"{theirs:.0f}", f"{theirs / mine:.1f}× as long")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
