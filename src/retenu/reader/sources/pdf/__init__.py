"""The steps from the characters placed on a PDF's pages to Markdown."""
