"""A student's perceptron, with one usual mistake for `rosenblatt debug` to find."""

import numpy as np


def train(X, y):
    w, b = np.zeros(X.shape[1]), 0
    for _ in range(100):
        for x, label in zip(X, y, strict=True):
            if label * (w @ x + b) < 0:
                w, b = w + label * x, b + label
    return w, b
