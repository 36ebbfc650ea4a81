"""Results as pictures: plots, animations, pages and notebook cards."""
