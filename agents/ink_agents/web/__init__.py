"""The page of `ink play`. The server keeps no games: the page sends its record with each request."""
