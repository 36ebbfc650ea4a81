"""What a verdict means for a run or a fit that ended with rows still wrong."""

from rosenblatt.core.sample import Status


def advice(status: Status) -> str:
    if status == "separable":
        return "A hyperplane does separate these rows (proved), so more passes could help."
    if status == "inseparable":
        return "No hyperplane separates these rows (proved), so no number of passes gets all right."
    return "To learn whether more passes could get every row right, run `rosenblatt check`."
