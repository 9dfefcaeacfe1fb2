"""The Yelp adapter: its files as ordinary tables, and the features of its tips and totals."""
