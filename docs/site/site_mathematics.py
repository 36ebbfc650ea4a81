"""Formulas become MathML as the site is built, so a browser sets them with no script or network."""

from docutils import nodes
from latex2mathml.converter import convert


def mathml(node, display):
    """As operators, a norm's bars would each stretch to another height."""
    return convert(node.astext(), display=display).replace("<mo>&#x02016;</mo>", "<mi>‖</mi>")


def inline(writer, node):
    writer.body.append(mathml(node, "inline"))
    raise nodes.SkipNode


def block(writer, node):
    writer.body.append(mathml(node, "block"))
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (inline, None), (block, None))
