"""Results as HTML. A page is one file, under 2 MB, that works offline."""
