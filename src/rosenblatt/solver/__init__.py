"""The exact decision behind every proof. Floats propose, and exact arithmetic decides.

Start with `decision.py`.
"""
