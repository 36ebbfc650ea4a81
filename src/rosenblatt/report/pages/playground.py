"""The page on which a class moves the points. Its script does all the mathematics."""

from rosenblatt.core.files import Json
from rosenblatt.core.language import LANGUAGES, say, speaking
from rosenblatt.core.retelling import retold
from rosenblatt.io.spelling import AMONG_WORDS
from rosenblatt.report.pages import markup
from rosenblatt.teaching.playground import MAX_DIGITS, MAX_POINTS, Playground
from rosenblatt.teaching.tables import TABLES


def playground_page(playground: Playground) -> str:
    return markup.render("playground.html", playground=playground_data(playground))


def playground_card(playground: Playground) -> str:
    return markup.framed(playground_page(playground), say("Perceptron playground"))


def playground_data(playground: Playground) -> Json:
    """What the script reads from the page, by the id of its element."""
    return {
        "state": playground.to_dict(),
        "translations": {lang: _notes(playground, lang) for lang in LANGUAGES},
        "limits": {"points": MAX_POINTS, "digits": MAX_DIGITS},
        "missing": sorted(AMONG_WORDS.cells),
        "examples": {name: path.read_text(encoding="utf-8") for name, path in TABLES.items()},
    }


def _notes(playground: Playground, lang: str) -> dict[str, str]:
    """By their English, which is what the state and a link hold."""
    with speaking(lang, insist=True):
        notes = dict(zip(playground.to_dict()["notes"], playground.notes(), strict=True))
        return notes | {text: retold(text) for text in playground.warnings}
