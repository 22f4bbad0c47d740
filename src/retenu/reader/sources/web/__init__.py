"""The steps of reading a web page; `sources/html.py` puts them in order."""
