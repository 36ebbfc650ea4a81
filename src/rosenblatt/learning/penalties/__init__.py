"""The penalties, as kinds of rows. Their weights are in a ledger until a pass is settled."""
